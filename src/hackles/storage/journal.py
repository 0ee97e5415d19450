"""Everything that a shard reads and writes. Every write is safe to repeat."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from clickhouse_connect.driver import Client
from msgspec.structs import astuple, replace

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas import erasure
from hackles.schemas.emotions import ANGER, UNIT
from hackles.schemas.events import DeadLetter, Event, Gap, ItemUpdate, Kind, Label, PollStatus
from hackles.schemas.inputs import TOPIC
from hackles.schemas.policy import Post
from hackles.schemas.records import (
    FIGHT_STATE,
    HORIZONS,
    Alert,
    Checkpoint,
    Entry,
    Identity,
    ThreadSummary,
    identity,
)
from hackles.storage.database import Columns, Database, parts
from hackles.storage.folder import Folder
from hackles.storage.revisions import Revisions
from hackles.storage.sql import ALERT, COMMENT, PEOPLE, POST, VALUES

_ENTRY = ", ".join(Entry.__struct_encode_fields__)
_TEXT = (
    "thread_id",
    "kind",
    "id",
    "text",
    "selftext",
    "flair",
    "stickied",
    "image",
    "state",
    "edited_at",
)
_THREADS_AT_ONCE = 500
_FORGOTTEN = "(SELECT name FROM erasures WHERE whole AND thread_id IN {threads:Array(String)})"
_REMEMBERED = f"""concat('{erasure.THREAD}', thread_id) NOT IN {_FORGOTTEN}
    AND ({POST} OR concat('{erasure.COMMENT}', id) NOT IN {_FORGOTTEN})"""


class Place(NamedTuple):
    thread_id: str
    subreddit: str
    created_utc: int


class Store(Database):
    def __init__(
        self, client: Client, clock: Clock = SYSTEM_CLOCK, folder: Folder | None = None
    ) -> None:
        """`folder` is that of an embedded store."""
        super().__init__(client, clock)
        self.folder = folder

    def require_room(self) -> None:
        if self.folder:
            self.folder.require_room()

    def known(self, events: Sequence[Event]) -> set[Identity]:
        """Those that the journal already has."""
        return {key for key, _ in self._rows_of(events, "journal")}

    def expiring_texts(self, events: Sequence[Event]) -> list[Event]:
        """Those whose stored text will expire, or is gone, and has not been edited."""
        rows = self._rows_of(events, "texts FINAL", ["(expires > 0 OR erased) AND revision = 0"])
        found = {key for key, (expiring,) in rows if expiring}
        return [event for event in events if identity(event) in found]

    def early_updates(self, events: Sequence[Event]) -> list[ItemUpdate]:
        """Those that came before these items did. A comment stands for its post, as in `places`."""
        sql = f"SELECT kind, id, thread_id, what, at FROM early_updates FINAL WHERE id IN {VALUES}"
        wanted = {key for e in events for key in ((e.kind, e.id), (Kind.POST, e.thread_id))}
        rows = self._query_each(sql, {id_ for _, id_ in wanted})
        return [ItemUpdate(Kind(kind), *row) for kind, *row in rows if (kind, row[0]) in wanted]

    def keep_early_updates(self, updates: Sequence[ItemUpdate]) -> None:
        rows = [(*astuple(update), self.clock.now()) for update in updates]
        self._insert("early_updates", (*ItemUpdate.__struct_fields__, "stored_at"), rows)

    def places(self, updates: Sequence[ItemUpdate]) -> dict[tuple[int, str], Place]:
        """By kind and id. A thread that has only comments stored stands for its post."""
        found = {}
        for kind, key, where in ((Kind.POST, "thread_id", "1"), (Kind.COMMENT, "id", COMMENT)):
            sql = f"""SELECT {key}, any(thread_id), any(subreddit), min(created_utc) FROM journal
                WHERE {where} AND {key} IN {VALUES} GROUP BY {key}"""
            for id_, *place in self._query_each(
                sql, {one.id for one in updates if one.kind is kind}
            ):
                found[int(kind), id_] = Place(*place)
        return found

    def entries(self, thread_ids: Collection[str]) -> Iterator[tuple[str, list[Entry]]]:
        """Each thread's entries, in no order, except that an edit follows its original."""
        revisions = Revisions(self.client, self.clock)
        for part in parts(sorted(thread_ids), most=_THREADS_AT_ONCE):
            rows = self._query(
                f"SELECT {_ENTRY} FROM journal FINAL "
                f"WHERE thread_id IN {{threads:Array(String)}} AND {_REMEMBERED} "
                "ORDER BY thread_id",
                threads=part,
            )
            grouped = groupby(
                revisions.as_they_came([Entry(*row) for row in rows]), attrgetter("thread_id")
            )
            found = {thread_id: list(entries) for thread_id, entries in grouped}
            yield from ((thread_id, found.get(thread_id, [])) for thread_id in part)

    def anger_sums(self, model: str, start: int, end: int, bucket: int) -> list[Any]:
        """By subreddit and `bucket` seconds: the sums that a baseline takes."""
        return self._query(
            f"""
            SELECT subreddit, intDiv(at, {{bucket:UInt32}}) AS period, count(),
                sum(emotions[{ANGER + 1}] AS anger), sum(anger * anger),
                sum(if(empty(cues), {UNIT // 2}, cues[{TOPIC + 1}]))
            FROM journal FINAL
            WHERE at BETWEEN {{start:UInt32}} AND {{end:UInt32}} AND {PEOPLE}
                AND emotion_model = {{model:String}}
            GROUP BY subreddit, period
            """,
            model=model,
            start=start,
            end=end,
            bucket=bucket,
        )

    def checkpoints(self) -> list[Checkpoint]:
        """Those of shards that have not finished."""
        names = ", ".join(Checkpoint.__struct_fields__)
        rows = self._query(f"SELECT {names} FROM checkpoints FINAL WHERE NOT finished")
        return [Checkpoint(*row) for row in rows]

    def half_begun(self) -> list[tuple[str, int]]:
        """The replays that only some partitions of a topic have come to, and how many have."""
        return self._query(
            """
            WITH splitByChar('/', shard) AS place
            SELECT cursor, uniqExact(place[1]) AS begun FROM checkpoints FINAL
            WHERE NOT live AND length(place) = 3
            GROUP BY cursor HAVING begun < max(toUInt32OrZero(place[2]))"""
        )

    def unsettled(self, checkpoint: Checkpoint) -> dict[str, int]:
        """The threads that a shard still owed rows for, and from what time."""
        rows = self._query(
            """
            WITH shard = {shard:String} AND batch > {batch:UInt64} AS unemitted
            SELECT thread_id, min(if(unemitted, at, {clock:UInt32})) FROM journal
            WHERE thread_id IN (SELECT thread_id FROM journal WHERE shard = {shard:String})
                AND (unemitted OR greatest(at, created_utc) >= {recent:Int64})
            GROUP BY thread_id
            """,
            shard=checkpoint.shard,
            batch=checkpoint.batch,
            clock=checkpoint.clock,
            recent=checkpoint.clock - 60 * max(HORIZONS),
        )
        return dict(rows)

    def alerts(self, thread_ids: Collection[str]) -> dict[str, list[Alert]]:
        """By thread, oldest first."""
        found = defaultdict(list)
        sql = f"SELECT {ALERT} FROM standing_alerts WHERE thread_id IN {VALUES} ORDER BY at"
        for row in self._query_each(sql, thread_ids):
            found[row[0]].append(Alert(*row))
        return found

    def posts(self, thread_ids: Collection[str]) -> dict[str, Post]:
        chosen = f"thread_id IN {VALUES} AND {POST}"
        rows = self._query_each(
            f"""
            SELECT thread_id, text, flair, stickied, bot, moderator
            FROM (SELECT * FROM texts FINAL WHERE {chosen}) AS words
            LEFT JOIN (SELECT thread_id, bot, moderator FROM journal FINAL WHERE {chosen}) AS marks
                USING thread_id
            """,
            thread_ids,
        )
        return {thread_id: Post(*fields) for thread_id, *fields in rows}

    def add_texts(
        self, events: Sequence[Event], seconds: int, revisions: Mapping[Identity, int] | None = None
    ) -> None:
        """Each is erased at most this many `seconds` after it came; with 0, it is kept."""
        # Texts that expire together are erased in one rewrite.
        step, fields = max(1, min(600, seconds // 20)), attrgetter(*_TEXT)
        rows = [
            (
                *fields(e),
                seconds and (max(e.at, e.backfilled_at) + seconds) // step * step,
                revisions[identity(e)] if revisions else 0,
            )
            for e in events
        ]
        self._insert("texts", (*_TEXT, "expires", "revision"), rows)

    def add_entries(self, entries: Sequence[Entry], shard: str, batch: int) -> None:
        """As one block: all of them are stored, or none."""
        rows = [(*astuple(entry), shard, batch) for entry in entries]
        self._insert("journal", (*Entry.__struct_encode_fields__, "shard", "batch"), rows)

    def add_snapshots(self, columns: Columns) -> None:
        self._insert_columns("snapshots", columns)

    def add_inputs(self, columns: Columns) -> None:
        self._insert_columns("inputs", columns)

    def add_forecasts(self, columns: Columns) -> None:
        self._insert_columns("forecasts", columns)

    def add_labels(self, labels: Sequence[Label]) -> None:
        self._add("labels", labels)

    def removed(self, thread_ids: Collection[str]) -> set[str]:
        sql = f"SELECT thread_id FROM fates FINAL WHERE removed AND thread_id IN {VALUES}"
        return {thread_id for (thread_id,) in self._query_each(sql, thread_ids)}

    def add_post_outcomes(self, outcomes: list[tuple[str, int, bool]]) -> None:
        self._insert("fates", ("thread_id", "at", "removed"), outcomes)

    def add_summaries(self, threads: Sequence[ThreadSummary]) -> None:
        self._add("thread_summaries", threads)

    def add_alerts(self, alerts: Sequence[Alert], live: bool) -> None:
        rows = [
            (*astuple(replace(alert, live=live)), self.precedence(alert.entries, live))
            for alert in alerts
        ]
        self._insert("alerts", (*Alert.__struct_fields__, "precedence"), rows)

    def add_fight_updates(self, updates: Sequence[Alert]) -> None:
        names = ("thread_id", "incident_id", "at", "entries", *FIGHT_STATE)
        rows = [(*attrgetter(*names)(update), len(update.comment_ids)) for update in updates]
        self._insert("fight_updates", (*names, "size"), rows)

    def add_dead_letters(self, letters: Sequence[DeadLetter], shard: str = "") -> None:
        """`shard` names a live one that refused them."""
        rows = [(*astuple(letter), self.clock.now(), shard) for letter in letters]
        self._insert("dead_letters", (*DeadLetter.__struct_fields__, "stored_at", "shard"), rows)

    def add_statuses(self, statuses: Sequence[PollStatus]) -> None:
        rows = [(*astuple(status), self.clock.now()) for status in statuses]
        self._insert("polls", (*PollStatus.__struct_fields__, "at"), rows)

    def add_gaps(self, gaps: Sequence[Gap]) -> None:
        self._add("gaps", gaps)

    def note_progress(self, checkpoint: Checkpoint, comments: int, lag: int | None) -> None:
        """For the dashboards: how many comments the shard has stored since it last said."""
        row = self.clock.now(), checkpoint.shard, checkpoint.live, checkpoint.clock, comments
        self._insert("progress", ("at", "shard", "live", "clock", "comments", "lag"), [(*row, lag)])

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        self._add("checkpoints", [checkpoint])

    def precedence(self, entries: Any, live: bool) -> Any:
        """Which of two rows with one key stands: the higher. `entries` is a number or an array.

        Live, the first one written stands, as a moderator may have acted on it. Among replayed
        rows, the one derived from more of the thread's entries does.
        """
        return 0 * entries + (2**63 - 1 - self.clock.nanoseconds()) if live else entries
