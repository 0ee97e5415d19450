"""One discussion: its two tables and its heat."""

from hackles.schemas.events import Kind, Order
from hackles.schemas.records import Alert, Entry, ThreadSummary
from hackles.threads.features import Snapshot
from hackles.threads.heat import Heat
from hackles.threads.positions import Positions
from hackles.threads.tone import means, size, tone_of
from hackles.threads.tree import Tree

START: Order = (0, 0, 0, "")


class Thread:
    """A function of its entries alone, applied in `Entry.order`."""

    __slots__ = (
        "alerted",
        "applied",
        "entries",
        "heat",
        "id",
        "last",
        "positions",
        "scheduled",
        "subreddit",
        "tree",
    )

    def __init__(self, thread_id: str) -> None:
        self.id, self.subreddit = thread_id, ""
        self.positions, self.tree, self.heat = Positions(), Tree(), Heat()
        self.last = START
        self.alerted = False
        self.applied = 0
        self.entries = 0  # applied or not
        self.scheduled = 0  # its entries and timers in the engine's queue

    def apply(self, entry: Entry, alert_heat: float) -> Alert | None:
        """Returns the thread's one alert, if this is the entry that raises it."""
        self.last, self.subreddit = entry.order, entry.subreddit
        self.applied += 1
        tone = tone_of(entry.emotions)
        if entry.kind == Kind.POST:
            self.tree.add_post(entry.created_utc, tone)
            return None
        self.positions.append(entry.author, entry.created_utc, tone)
        self.tree.add(entry.id, entry.parent_id, entry.created_utc, tone)
        angry = self.heat.add(entry)
        if not angry or self.heat.value < alert_heat or self.alerted or entry.backfilled_at:
            return None
        explanation = self.heat.explain(entry)
        if not explanation:
            return None
        self.alerted = True
        reasons, angriest = explanation
        link = (
            f"https://www.reddit.com/r/{self.subreddit}/comments/{self.id}/_/{angriest}/?context=3"
        )
        return Alert(
            self.id,
            self.subreddit,
            entry.at,
            self.heat.value,
            reasons,
            angriest,
            link,
            self.entries,
        )

    def snapshot(self, comment_id: str, position: int, horizon: int, at: int) -> Snapshot:
        before, tone_before = self.positions.predecessors(position)
        after, tone_after = self.positions.successors(position, horizon)
        node = self.tree.nodes[comment_id]
        ancestors = self.tree.ancestors(node)
        parent, replies, descendants = ancestors[0], node.below[0], sum(node.below)
        delay = node.created_utc - parent.created_utc
        above = sum([ancestor.tone for ancestor in ancestors])
        return Snapshot(
            self.id,
            comment_id,
            horizon,
            at,
            self.entries,
            (*before, *after, node.depth, delay, size(replies), size(descendants), self.heat.value),
            (tone_before, tone_after, parent.tone, above, replies, descendants),
        )


def summarise(threads: list[Thread]) -> list[ThreadSummary]:
    tones = means([thread.positions.total for thread in threads]).tolist()
    return [
        ThreadSummary(
            thread.id,
            thread.subreddit,
            len(thread.positions),
            thread.positions.authors,
            thread.positions.last_time,
            thread.heat.value,
            thread.heat.peak,
            thread.alerted,
            tone,
            thread.entries,
        )
        for thread, tone in zip(threads, tones, strict=True)
    ]
