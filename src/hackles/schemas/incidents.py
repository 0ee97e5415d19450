"""What people do about an alert, and what they are told."""

from collections.abc import Collection, Container, Iterable
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from hackles.schemas.communities import community_key
from hackles.schemas.records import Alert

Verb = Literal["claim", "release", "useful", "false_alarm", "snooze", "resolve", "reopen"]
"""What a person can do. A site adds locked, unlocked, removed, restored and removed_comment."""
NoticeKind = Literal[
    "stall", "recovered", "late", "refused", "outage", "down", "unreadable", "readable"
]
"""The messages that are about Hackles itself."""


class Scope(NamedTuple):
    """What one process alerts for. Several may share a server, each with its own subreddits."""

    subreddits: Collection[str] = ()
    """By `community_key`; none means all."""
    shard: str = ""
    """That of its feed; none means a cluster's."""
    live: bool = True

    def covers(self, subreddit: str) -> bool:
        return not self.subreddits or community_key(subreddit) in self.subreddits


class Action(Struct):
    thread_id: str
    subreddit: str
    at_ms: int
    who: str
    action: str
    until: int = 0
    """When a snooze ends."""
    comment_id: str = ""
    incident_id: str = ""
    """With none, it is about the whole thread."""


class Handling(Struct):
    """Where an incident or a thread stands with the team."""

    claimed_by: str = ""
    verdict: str = ""
    snoozed_until: int = 0
    resolved: bool = False
    locked: bool = False
    removed: bool = False
    cleared: bool = False
    """All of a fight's attacks have been removed or deleted."""
    closed_at: int | None = None
    """The time of the latest verdict or resolution that still holds, or else of its clearing."""

    def silenced(self, now: int) -> bool:
        ended = self.resolved or self.locked or self.removed or self.cleared
        return ended or now < self.snoozed_until


_EFFECTS: dict[str, dict[str, Any]] = {
    "release": {"claimed_by": ""},
    "useful": {"verdict": "useful"},
    "false_alarm": {"verdict": "false_alarm", "resolved": True},
    "resolve": {"resolved": True},
    "reopen": {"resolved": False, "snoozed_until": 0},
    "locked": {"locked": True},
    "unlocked": {"locked": False},
    "removed": {"removed": True},
    "restored": {"removed": False},
}
CLOSING = ("useful", "false_alarm", "resolve")


def handling(
    actions: Iterable[Action], alert: Alert | None = None, deleted: Container[str] = ()
) -> Handling:
    """From one thread's actions, oldest first: the state of this alert, or else of the thread.

    Comments that their authors have `deleted` need no removal.
    """
    state, removed = Handling(), {}
    for one in actions:
        if one.action == "removed_comment":
            removed[one.comment_id] = one.at_ms // 1000
        elif one.action == "restored_comment":
            removed.pop(one.comment_id, None)
        elif _concerns(one, alert):
            state = _after(state, one)
    if alert and alert.kind == "fight":
        hostile = hostile_ids(alert)
        state.cleared = all(id_ in removed or id_ in deleted for id_ in hostile)
        if state.cleared and state.closed_at is None:
            state.closed_at = max((removed[id_] for id_ in hostile if id_ in removed), default=None)
    return state


def hostile_ids(alert: Alert) -> list[str]:
    """A fight's attacks or, if it has none yet, its rude comments."""
    return alert.attack_ids or alert.comment_ids if alert.kind == "fight" else []


def _concerns(action: Action, alert: Alert | None) -> bool:
    """Closing a whole thread closes the incidents that it has by then, and no later one."""
    if action.incident_id or not alert:
        return action.incident_id == (alert.incident_id if alert else "")
    return action.action not in CLOSING or action.at_ms // 1000 >= alert.at


def _after(state: Handling, action: Action) -> Handling:
    changes = dict(_EFFECTS.get(action.action, {}))
    if action.action == "claim":
        changes["claimed_by"] = action.who
    elif action.action == "snooze":
        changes["snoozed_until"] = action.until
    elif action.action == "reopen" and state.verdict == "false_alarm":
        changes["verdict"] = ""
    state = replace(state, **changes)
    if action.action in CLOSING:
        state.closed_at = action.at_ms // 1000
    elif not (state.verdict or state.resolved):
        state.closed_at = None
    return state


class Incident(Alert, kw_only=True):
    """An alert as it stands. A fight's reasons, probability and comments are its latest."""

    handling: Handling = field(default_factory=Handling)
    title: str = ""
    last_at: int = 0
    """When a fight's latest attack was written, or an angry thread's latest comment came."""
    heat_now: float = 0.0
    peak_heat: float = 0.0
    comments_since: int = 0

    @property
    def peak(self) -> float:
        """In the unit of its kind's threshold."""
        return self.probability if self.kind == "fight" else self.peak_heat

    @property
    def urgency(self) -> tuple[bool, float]:
        """Fights first, and then the worse."""
        return self.kind == "fight", self.probability or self.heat_now


class Message(Struct):
    id: str
    """The same however often it is derived or sent."""
    kind: Literal["alert", "worse", "digest", "tone", "test", NoticeKind]
    subreddit: str
    at: int
    subject: str
    text: str
    """These two are safe to show in any chat service."""
    thread_ids: list[str] = field(default_factory=list)
    heat: float = 0
    link: str = ""
    console_link: str = ""
    routes: list[str] = field(default_factory=list)
    """The names of those that it is owed to; none in shadow mode."""
    incident_ids: list[str] = field(default_factory=list)
    alert_kind: str = ""
    attacks: int = 0
    """These two are those of the one incident that it is about, if it is about one."""
    template: str = ""
    """If `text` has titles: the same with fields in their place. Only this is stored."""


class Delivery(Struct):
    message_id: str
    route: str
    attempts: int = 0
    state: Literal["waiting", "sent", "dropped"] = "waiting"
    next_at: int = 0
    problem: str = ""
