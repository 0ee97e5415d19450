"""What every page needs to know."""

from typing import Any

from hackles.console.context import ConsoleContext
from hackles.models.text.card import SHIPPED, read_card
from hackles.schemas.emotions import EMOTIONS
from hackles.threads.fights import RUDE
from hackles.threads.hostility import ATTACK
from hackles.web.api import Injected, reads

_ABUSE = read_card(SHIPPED).thresholds.get("abuse", 1.0)
_FEED_TROUBLE = {"late": "The feed is late", "refused": "Records are refused"}


@reads("/overview")
def overview(console: Injected[ConsoleContext], login: Injected[str]) -> dict[str, Any]:
    """The time, the state of the feed, and the communities."""
    found, feed = console.health.overview(), console.feed.state()
    console.thresholds.refresh(now=True)
    trouble = [_FEED_TROUBLE[feed["feed"]]] if feed["feed"] in _FEED_TROUBLE else []
    trouble += [
        f"{job['job'].capitalize()} is {job['state']}"
        for job in console.jobs.latest()
        if job["critical"] and job["state"] in ("failing", "stuck")
    ]
    trouble += [
        f"{poll['display']} is not being read"
        for poll in console.with_display(console.polls.latest())
        if poll["state"] in ("down", "refused")
    ]
    return found | {
        "subreddits": [_community(console, name) for name in found["subreddits"]],
        "feed": feed["feed"],
        "lag_seconds": feed["lag_seconds"],
        "trouble": trouble,
        "clock": console.clock.now(),
        "shadow": console.policies.default.shadow,
        "screening": console.screening_in_use(),
        "user": login,
        "emotions": EMOTIONS,
        "levels": {"attack": ATTACK, "rudeness": RUDE, "abuse": _ABUSE},
    }


def _community(console: ConsoleContext, name: str) -> dict[str, Any]:
    return console.describe(name).fields() | {
        "name": name,
        "threshold": console.thresholds.of(name, "angry"),
        "fight_threshold": console.thresholds.of(name, "fight"),
        "shadow": console.policies.of(name).shadow,
    }


HANDLERS = [overview]
