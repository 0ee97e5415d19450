"""When a subreddit's threads alert, and who is told."""

import re
from collections.abc import Mapping
from datetime import datetime, time
from difflib import get_close_matches
from typing import Annotated, Literal, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Meta, Struct, field

from hackles.schemas.communities import community_key
from hackles.schemas.records import AlertKind

Sensitivity = Literal["low", "normal", "high"]
SENSITIVITIES = {"low": 1.3, "normal": 1.0, "high": 0.8}
"""What each multiplies `alert_heat` by."""
FIGHT_THRESHOLDS = {"low": 0.75, "normal": 0.55, "high": 0.35}
"""The probability of a fight at which each alerts."""
_CLOCK = r" *([01]?\d|2[0-3])(:[0-5]\d)? *"
Exemption = Literal["stickied", "bots", "moderators"]


class Post(NamedTuple):
    """What a policy needs to know of a thread's post."""

    title: str = ""
    flair: str = ""
    stickied: bool = False
    bot: bool = False
    moderator: bool = False


class Policy(Struct, frozen=True, kw_only=True):
    alert_heat: Annotated[float, Meta(gt=0)] = 3.5
    sensitivity: Sensitivity = "normal"
    fight_sensitivity: Sensitivity | None = None
    send_shared_anger: bool = False
    exempt: list[Exemption] = field(default_factory=lambda: ["stickied", "bots", "moderators"])
    exempt_flairs: list[str] = field(default_factory=list)
    daily_alerts: Annotated[int, Meta(ge=0)] = 5
    quiet_hours: Annotated[str, Meta(pattern=rf"^({_CLOCK}[-–]{_CLOCK})?$")] = ""
    timezone: str = "UTC"
    digest_hour: Annotated[int, Meta(ge=0, le=23)] = 9
    shadow: bool = False
    notify: list[str] = field(default_factory=list)
    mention: Annotated[str, Meta(pattern=r"^(\d{15,21}|S[A-Z0-9]{6,20})?$")] = ""
    modmail: bool = False
    webhook: Annotated[str, Meta(pattern=r"^(https?://[^/\s]\S*)?$")] = ""
    webhook_secret: str = ""
    screen_model: str = ""
    screen_practice: bool = False

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (KeyError, ValueError, OSError):
            zones = {zone.lower(): zone for zone in available_timezones()}
            typed = self.timezone.strip().lower().replace(" ", "_")
            near = [z for z in zones if z.endswith(f"/{typed}")] or get_close_matches(typed, zones)
            example = zones[min(near, key=lambda z: z != typed)] if near else "Europe/Paris"
            raise ValueError(f"`timezone` should be a name like {example}") from None

    def threshold(self, kind: AlertKind) -> float:
        if kind == "fight":
            return FIGHT_THRESHOLDS[self.fight_sensitivity or self.sensitivity]
        return self.alert_heat * SENSITIVITIES[self.sensitivity]

    def exempts(self, post: Post) -> bool:
        marks = {"stickied": post.stickied, "bots": post.bot, "moderators": post.moderator}
        flairs = {flair.strip().casefold() for flair in self.exempt_flairs} - {""}
        return any(marks[name] for name in self.exempt) or post.flair.strip().casefold() in flairs

    def local(self, now: int) -> datetime:
        return datetime.fromtimestamp(now, ZoneInfo(self.timezone))

    def is_quiet(self, now: int) -> bool:
        if not self.quiet_hours:
            return False
        start, end = (
            time(int(hour), int(minute or 0))
            for hour, _, minute in (
                part.partition(":") for part in re.split("[-–]", self.quiet_hours)
            )
        )
        clock = self.local(now).time()
        return start <= clock < end if start <= end else not end <= clock < start


class Policies:
    """Every subreddit's policy. Ask it each time: it changes when the settings are reloaded."""

    def __init__(self, default: Policy, own: Mapping[str, Policy]) -> None:
        """`own` is by subreddit, in lower case."""
        self._both = default, own  # one value, so that no thread sees half of a change

    @property
    def default(self) -> Policy:
        return self._both[0]

    @property
    def own(self) -> Mapping[str, Policy]:
        return self._both[1]

    def of(self, subreddit: str) -> Policy:
        default, own = self._both
        return own.get(community_key(subreddit), default)

    def follow(self, newer: "Policies") -> None:
        self._both = newer._both

    def copy(self) -> "Policies":
        """One that no reload changes."""
        return Policies(*self._both)
