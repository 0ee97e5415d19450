"""What sources hand to a shard."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from typing import Literal

from msgspec import Struct, field

BATCH_EVENTS = 2048
"""As many as are worth storing at once."""


class Kind(IntEnum):
    POST = 1
    COMMENT = 2


Order = tuple[int, int, int, str]
"""Where an item stands in its thread. The id only settles ties within one second."""


class Item(Struct, array_like=True, gc=False):
    """What is known of a post or comment on arrival, less its text.

    It has no score and no controversial flag: a live stream lacks them, so nothing may use them.
    """

    kind: Kind
    id: str
    thread_id: str
    subreddit: str
    parent_id: str
    """The comment replied to. Empty for a post, and for a reply to the post."""
    created_utc: int
    at: int
    """When it became known. For replays and backfill, `created_utc`."""
    backfilled_at: int
    """When it was fetched, if too late to be more than context. Otherwise 0."""
    author: int
    """A keyed hash of the thread and the user name."""
    bot: bool
    moderator: bool
    poster: bool

    @property
    def order(self) -> Order:
        return self.at, self.created_utc, self.kind, self.id


TextState = Literal["present", "deleted", "removed"]


class Event(Item):
    """A post or comment as it was when it was read. An edit is the whole event again."""

    text: str
    """A comment's body or a post's title. Unless it is present, what the site shows instead."""
    selftext: str
    flair: str = ""
    stickied: bool = False
    image: str = ""
    """The address of a post's first image."""
    state: TextState = "present"
    edited_at: int = 0
    """When the site says that it was last edited; 0 if never, or unknown."""
    pushed: bool = False

    @property
    def words(self) -> str | None:
        """What its author wrote; None if that is gone."""
        return self.text if self.state == "present" else None


class DeadLetter(Struct):
    """Where a bad record is. The record itself is not kept, since it holds a user name."""

    source: str
    reason: str
    digest: str
    """The same whenever this record is read from this place."""
    subreddit: str = ""
    """That which was being polled, if any."""


GapReason = Literal[
    "missed",  # the site no longer lists the comments of that time
    "late",  # they arrived too late for a timely alert
    "stalled",  # nothing arrived
    "down",  # Hackles was not running, or could not reach its store
]


class Gap(Struct):
    """A time in which comments or alerts may have been missed. With no subreddit, in all."""

    subreddit: str
    start: int
    end: int
    reason: GapReason = "missed"


class Label(Struct, array_like=True, gc=False):
    """Whether a comment split the votes, once they are in. It never travels with its comment."""

    id: str
    thread_id: str
    subreddit: str
    created_utc: int
    at: int
    """When it became known. Nothing may learn from it earlier."""
    controversial: bool | None
    """None if the comment was deleted or missing by then."""


Change = Literal[
    "deleted",  # by its author
    "anonymous",  # its author is no longer shown
    "removed",  # by the community's moderators
    "withheld",  # by the site, or by a filter until a moderator has looked
    "up",
    "locked",
    "unlocked",
    "controversial",
    "uncontroversial",
]

VOTES: dict[Change, bool] = {"controversial": True, "uncontroversial": False}


class ItemUpdate(Struct, array_like=True, gc=False):
    """What became of a post or comment."""

    kind: Kind
    id: str
    thread_id: str
    """Empty if the source does not say."""
    what: Change
    at: int
    """When it was seen to be so."""


PollState = Literal["live", "down", "refused"]


class PollStatus(Struct):
    """How the polling of one community is going. With no community, it is about pushes."""

    subreddit: str
    state: PollState
    problem: str
    since: int
    """When it came into this state, or the process started."""
    polled_at: int
    """When it was last read; 0 if never."""
    threads_waiting: int
    """For their earlier comments."""
    labels_waiting: int


class Batch(Struct):
    events: list[Event]
    tick: int
    """The source has sent everything that it knew before this time."""
    dead_letters: list[DeadLetter] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    cursor: str = ""
    """Where a live source should resume once this batch is stored."""
    labels: list[Label] = field(default_factory=list)
    updates: list[ItemUpdate] = field(default_factory=list)
    watermarks: dict[str, int] = field(default_factory=dict)
    """By community: its own source has sent everything from before this time, which may be
    earlier than `tick`. The key "" is for those that are not polled, and 0 withdraws a watermark.
    """
    statuses: list[PollStatus] = field(default_factory=list)

    def take(self, later: "Batch") -> None:
        """Adds all that it holds. The events may then be out of order."""
        self.events += later.events
        self.dead_letters += later.dead_letters
        self.gaps += later.gaps
        self.labels += later.labels
        self.updates += later.updates
        self.watermarks |= later.watermarks
        self.statuses += later.statuses
        self.tick, self.cursor = max(self.tick, later.tick), later.cursor or self.cursor


def count_kinds(events: Iterable[Event]) -> Counter[str]:
    return Counter("posts" if event.kind is Kind.POST else "comments" for event in events)
