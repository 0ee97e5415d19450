"""The journal's entries, and what the engine derives from them."""

from typing import Final, Literal

from msgspec import Struct, field

from hackles.schemas.emotions import EMOTIONS, UNIT
from hackles.schemas.events import Item

HORIZONS: Final = (5, 15, 60)
"""Minutes after posting at which a comment is looked at again. Arrival is horizon 0."""
LABEL_HOURS: Final = 24
"""By now most votes are in. A flag read earlier is too often 0."""
TEXT_HOURS: Final = 48
"""Reddit asks that its users' content be erased within this time."""
STALE_SECONDS: Final = 30 * 60
"""Live, a comment older than this is context only, and raises no angry alert."""
STALE_FIGHT_SECONDS: Final = 6 * 3600
"""A fight is worth hearing of for longer: its attacks stay up."""
AlertKind = Literal["fight", "angry"]


Identity = tuple[str, int, str]


def identity(item: Item) -> Identity:
    """What makes two copies the same item. An id that recurs in another thread is another item."""
    return item.thread_id, item.kind, item.id


class Entry(Item):
    """An item with every number that the engine needs, so that no text is needed again."""

    emotions: list[int]
    """In `UNIT`s. Empty if the text was deleted or removed."""
    emotion_model: str
    usual_anger: float
    anger_spread: float
    """The subreddit's baseline at `at`: a mean and a standard deviation."""
    text_features: list[int] = field(default_factory=list, name="cues")
    """In `UNIT`s, for each of `TEXT_FEATURES`. Empty if the text was gone, or in format 1."""
    usual_topic: float = 0.0
    """The subreddit's mean of the topic feature at `at`; 0 where there are no text features."""
    scores: dict[str, int] = field(default_factory=dict)
    """In `UNIT`s, by name: the text model's outputs that are not emotions."""
    revision: int = 0
    """How often it has been edited. To the engine, an entry with a revision is an edit."""

    def score(self, name: str) -> float | None:
        """From 0 to 1. None if the text was gone, or was stored before this score existed."""
        if name in self.scores:
            return self.scores[name] / UNIT
        return (
            self.emotions[EMOTIONS.index(name)] / UNIT
            if self.emotions and name in EMOTIONS
            else None
        )


class ThreadSummary(Struct, gc=False):
    thread_id: str
    subreddit: str
    comments: int
    participants: int
    last_comment_utc: int
    heat: float
    peak_heat: float
    incident_ids: list[str]
    tone: list[float]
    """The mean of each emotion; NaN if no comment has any."""
    entries: int
    """How many of the thread's journal entries were known. More replaces fewer."""
    fight: float = 0.0
    """The highest probability of a fight that it has had."""
    attacks: int = 0


class Alert(Struct):
    thread_id: str
    subreddit: str
    at: int
    heat: float
    reasons: list[str]
    comment_id: str
    """The one that the link opens: a fight's most hostile, or the worst of the recent ones."""
    link: str
    entries: int
    incident_id: str
    kind: AlertKind
    probability: float = 0.0
    """That it is a fight."""
    comment_ids: list[str] = field(default_factory=list)
    """Those that it rests on, oldest first. The last raised it."""
    attack_ids: list[str] = field(default_factory=list)
    """Those among them that are attacks, and not merely rude."""
    last_attack_at: int = 0
    shared: bool = False
    """The anger is not at each other."""
    thread_link: str = ""
    """It takes the place of `link` if that comment is forgotten."""
    live: bool = False
    """Known once it is stored. A live alert stands, whatever is learnt of its thread later."""


FIGHT_STATE: Final = ("reasons", "probability", "comment_ids", "attack_ids", "last_attack_at")
"""The fields of an alert that change as its fight goes on."""


def incident_id(thread_id: str, kind: AlertKind, number: int) -> str:
    """A thread's first angry alert bears the thread's own id, as stored messages expect."""
    return thread_id if (kind, number) == ("angry", 1) else f"{thread_id}-{kind}-{number}"


class Checkpoint(Struct):
    shard: str
    live: bool
    batch: int = 0
    """Everything derived from this batch and those before it is stored."""
    clock: int = 0
    cursor: str = ""
    finished: bool = False
    held_from: int = 0
    """The time of the earliest snapshot that is held back for a watermark; 0 if none is."""
