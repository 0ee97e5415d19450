"""What people do about an alert, and what they are told."""

from collections.abc import Collection, Iterable
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field

from hackles.schemas.communities import community_key

Verb = Literal["claim", "release", "useful", "false_alarm", "snooze", "resolve", "reopen"]
"""What a person can do. A site adds locked, unlocked, removed, restored and removed_comment."""
NoticeKind = Literal["stall", "recovered", "late", "refused", "outage", "down"]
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


class Handling(Struct):
    """Where a thread stands with the team."""

    claimed_by: str = ""
    verdict: str = ""
    snoozed_until: int = 0
    resolved: bool = False
    locked: bool = False
    removed: bool = False

    def silenced(self, now: int) -> bool:
        return self.resolved or self.locked or self.removed or now < self.snoozed_until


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


def handling(actions: Iterable[Action]) -> Handling:
    """From one thread's actions, oldest first."""
    state: dict[str, Any] = {}
    for one in actions:
        own: dict[str, Any] = {
            "claim": {"claimed_by": one.who},
            "snooze": {"snoozed_until": one.until},
        }
        state |= (_EFFECTS | own).get(one.action, {})
    return Handling(**state)


class Incident(Struct):
    """A thread's alert, and the thread as it stands."""

    thread_id: str
    subreddit: str
    title: str
    at: int
    alert_heat: float
    reasons: list[str]
    link: str
    heat: float
    peak_heat: float
    last_comment_at: int
    comments_since: int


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


class Delivery(Struct):
    message_id: str
    route: str
    attempts: int = 0
    state: Literal["waiting", "sent", "dropped"] = "waiting"
    next_at: int = 0
    problem: str = ""
