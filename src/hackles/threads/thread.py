"""One discussion: its two tables, its heat, its fights and its alerts."""

from collections.abc import Sequence
from operator import attrgetter

from hackles.schemas.events import Kind, Order
from hackles.schemas.records import Alert, Entry, ThreadSummary
from hackles.threads.alerts import SILENT, ThreadAlerts
from hackles.threads.context import Context
from hackles.threads.features import Snapshot
from hackles.threads.positions import Positions
from hackles.threads.tone import FEATURES_SHIFT, means, size, tone_of
from hackles.threads.tree import Tree

START: Order = (0, 0, 0, "")
MODELLED = ("heat", "peak_heat", "incident_ids", "fight", "attacks")
"""The fields of a summary that it takes the forecast and fight models to derive."""


class Thread:
    """A function of its entries alone, applied in `Entry.order`."""

    __slots__ = (
        "alerts",
        "applied",
        "context",
        "entries",
        "id",
        "last",
        "positions",
        "scheduled",
        "subreddit",
        "tree",
    )

    def __init__(self, thread_id: str, alerts: ThreadAlerts) -> None:
        self.id, self.subreddit = thread_id, ""
        self.positions, self.tree, self.alerts = Positions(), Tree(), alerts
        self.context = Context()
        self.last = START
        self.applied = 0
        self.entries = 0  # applied or not
        self.scheduled = 0  # its entries and timers in the engine's queue

    def apply(self, entry: Entry) -> Snapshot | None:
        """To all but its alerts. Returns a comment's snapshot on arrival."""
        self.last, self.subreddit = entry.order, entry.subreddit
        self.applied += 1
        if entry.revision:  # forecasts rest on what was first written
            return None
        if entry.kind == Kind.POST:
            text_features = self.context.add_post(entry)
            self.tree.add_post(entry.created_utc, tone_of(entry.emotions, text_features))
            return None
        text_features = self.context.text_features_of(entry)
        tone = tone_of(entry.emotions, text_features)
        self.positions.append(entry.author, entry.created_utc, tone)
        self.tree.add(entry.id, entry.parent_id, entry.created_utc, tone)
        siblings = size(self.tree.nodes[entry.parent_id].below[0]) - 1
        self.context.add(entry, text_features, tone >> FEATURES_SHIFT, siblings, self.positions)
        return self.snapshot(entry.id, len(self.positions) - 1, 0, entry.at)

    def stamped(self, alert: Alert) -> Alert:
        alert.entries = self.entries
        return alert

    def snapshot(self, comment_id: str, position: int, horizon: int, at: int) -> Snapshot:
        before, tone_before = self.positions.predecessors(position)
        after, tone_after = self.positions.successors(position, horizon)
        node = self.tree.nodes[comment_id]
        ancestors = self.tree.ancestors(node)
        parent, replies, descendants = ancestors[0], node.below[0], sum(node.below)
        delay = node.created_utc - parent.created_utc
        above = sum([ancestor.tone for ancestor in ancestors])
        context, seat = self.context, self.context.seats[comment_id]
        return Snapshot(
            self.id,
            self.subreddit,
            comment_id,
            seat.created_utc,
            seat.arrived,
            horizon,
            at,
            self.entries,
            (*before, *after, node.depth, delay, size(replies), size(descendants)),
            (tone_before, tone_after, parent.tone, above, replies, descendants),
            (
                *seat.on_arrival,
                horizon,
                size(parent.below[0]) - 1,
                *context.changing(seat, self.positions),
            ),
            (
                parent.tone >> FEATURES_SHIFT,
                self.positions.total >> FEATURES_SHIFT,
                *context.sums(seat),
                descendants >> FEATURES_SHIFT,
                tone_after >> FEATURES_SHIFT,
            ),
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
            thread.alerts.heat.value,
            thread.alerts.heat.peak,
            sorted(thread.alerts.raised),
            tone,
            thread.entries,
            thread.alerts.fights.peak,
            thread.alerts.fights.attacks,
        )
        for thread, tone in zip(threads, tones, strict=True)
    ]


def count_thread(entries: Sequence[Entry]) -> ThreadSummary:
    """The summary of one thread's entries, without what is `MODELLED`."""
    thread = Thread(entries[0].thread_id, ThreadAlerts(SILENT))
    thread.entries = len(entries)
    for entry in sorted(entries, key=attrgetter("order")):
        thread.apply(entry)
    return summarise([thread])[0]
