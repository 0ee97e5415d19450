"""How many messages a day each sensitivity sends."""

from collections import Counter

from msgspec import Struct

from hackles.analysis.preview import store
from hackles.analysis.preview.simulation import Simulation
from hackles.schemas.tables import Reader


class Volume(Struct):
    """One community at one sensitivity."""

    subreddit: str
    sensitivity: str
    days: float
    fights: int
    angry_threads: int
    messages: int
    """Those that count against the budget. Digests come on top."""
    digests: int
    messages_a_day: float


def volumes(read: Reader, simulations: list[Simulation]) -> list[Volume]:
    communities, found = store.days(read), []
    for one in simulations:
        raised = Counter((story.first.subreddit, story.first.kind) for story in one.stories)
        sent = Counter((message.subreddit, message.kind) for message in one.messages)
        for name, days in communities.items():
            messages = sent[name, "alert"] + sent[name, "worse"]
            counts = raised[name, "fight"], raised[name, "angry"], messages, sent[name, "digest"]
            found.append(Volume(name, one.sensitivity, days, *counts, messages / days))
    return found


def totals(found: list[Volume]) -> list[tuple[str, str, int, int, int]]:
    """A row for each sensitivity, under `HEADINGS`."""
    levels: dict[str, list[Volume]] = {}
    for one in found:
        levels.setdefault(one.sensitivity, []).append(one)
    return [
        (
            level,
            f"{sum(one.messages_a_day for one in own):.1f}",
            sum(one.messages for one in own),
            sum(one.fights for one in own),
            sum(one.angry_threads for one in own),
        )
        for level, own in levels.items()
    ]


HEADINGS = "Sensitivity", "Messages a day", "Messages in all", "Fights found", "Angry threads"
