"""Everything that a shard reads and writes. Every write is safe to repeat."""

import logging
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import DatabaseError, OperationalError
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray
from tenacity import retry, retry_if_exception, wait_exponential

from hackles.schemas.emotions import ANGER
from hackles.schemas.events import DeadLetter, Event, Gap, Kind
from hackles.schemas.records import HORIZONS, Alert, Checkpoint, Entry, ThreadSummary

log = logging.getLogger(__name__)
_ENTRY = ", ".join(Entry.__struct_fields__)
_THREADS_AT_ONCE = 500
# Timeout, too many queries, network errors, read-only table, too many parts.
_PASSING_TROUBLE = {159, 202, 209, 210, 242, 252}


def _is_outage(error: BaseException) -> bool:
    if not isinstance(error, DatabaseError):
        return False
    if error.code is None:  # no reply, or one from a proxy
        return type(error) in (OperationalError, DatabaseError) and "status 4" not in str(error)
    return error.code in _PASSING_TROUBLE


_patiently = retry(
    retry=retry_if_exception(_is_outage),
    wait=wait_exponential(0.25, max=30),
    before_sleep=lambda state: log.warning(
        "ClickHouse is not answering; trying again in %.1f s", state.upcoming_sleep
    ),
)


class Store:
    """Its methods block through an outage, retrying until the server is back."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def known(self, events: Sequence[Event]) -> set[tuple[int, str]]:
        """The kind and id of those that the journal already has."""
        if not events:
            return set()
        rows = self._query(
            "SELECT kind, id FROM journal "
            "WHERE thread_id IN {threads:Array(String)} AND id IN {ids:Array(String)}",
            threads=list({event.thread_id for event in events}),
            ids=[event.id for event in events],
        )
        return set(rows)

    def entries(self, thread_ids: Collection[str]) -> Iterator[tuple[str, list[Entry]]]:
        """Each thread's entries, in no order."""
        ordered = sorted(thread_ids)
        for start in range(0, len(ordered), _THREADS_AT_ONCE):
            part = ordered[start : start + _THREADS_AT_ONCE]
            rows = self._query(
                f"SELECT {_ENTRY} FROM journal FINAL "
                "WHERE thread_id IN {threads:Array(String)} ORDER BY thread_id",
                threads=part,
            )
            grouped = groupby((Entry(*row) for row in rows), attrgetter("thread_id"))
            found = {thread_id: list(entries) for thread_id, entries in grouped}
            yield from ((thread_id, found.get(thread_id, [])) for thread_id in part)

    def anger_sums(self, model: str, start: int, end: int, bucket: int) -> list[Any]:
        """By subreddit and `bucket` seconds: people's comments, their anger, and its squares."""
        return self._query(
            f"""
            SELECT lower(subreddit) AS name, intDiv(at, {{bucket:UInt32}}) AS period, count(),
                sum(emotions[{ANGER + 1}] AS anger), sum(anger * anger)
            FROM journal FINAL
            WHERE at BETWEEN {{start:UInt32}} AND {{end:UInt32}} AND kind = {Kind.COMMENT.value}
                AND emotion_model = {{model:String}}
                AND notEmpty(emotions) AND NOT bot AND NOT moderator
            GROUP BY name, period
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

    def alerted(self, thread_ids: Collection[str]) -> dict[str, int]:
        """The time of each thread's alert; 0 for a live one, which nothing can come before."""
        if not thread_ids:
            return {}
        rows = self._query(
            "SELECT thread_id, if(live, 0, at) FROM standing_alerts "
            "WHERE thread_id IN {threads:Array(String)}",
            threads=list(thread_ids),
        )
        return dict(rows)

    def titles(self, thread_ids: Collection[str]) -> dict[str, str]:
        rows = self._query(
            "SELECT thread_id, text FROM texts "
            "WHERE thread_id IN {threads:Array(String)} AND kind = {kind:UInt8}",
            threads=list(thread_ids),
            kind=Kind.POST.value,
        )
        return dict(rows)

    def add_texts(self, events: Sequence[Event]) -> None:
        names = ("thread_id", "kind", "id", "text", "selftext")
        self._insert("texts", names, list(map(attrgetter(*names), events)))

    def add_entries(self, entries: Sequence[Entry], shard: str, batch: int) -> None:
        """As one block: all of them are stored, or none."""
        rows = [(*astuple(entry), shard, batch) for entry in entries]
        self._insert("journal", (*Entry.__struct_fields__, "shard", "batch"), rows)

    @_patiently
    def add_snapshots(self, columns: Mapping[str, list[Any] | NDArray[Any]]) -> None:
        table = pa.table({name: _arrow(values) for name, values in columns.items()})
        self.client.insert_arrow("snapshots", table)

    def add_summaries(self, threads: Sequence[ThreadSummary]) -> None:
        self._add("thread_summaries", threads)

    def add_alerts(self, alerts: Sequence[Alert], live: bool) -> None:
        rows = [(*astuple(alert), live, precedence(alert.entries, live)) for alert in alerts]
        self._insert("alerts", (*Alert.__struct_fields__, "live", "precedence"), rows)

    def add_dead_letters(self, letters: Sequence[DeadLetter]) -> None:
        self._add("dead_letters", letters)

    def add_gaps(self, gaps: Sequence[Gap]) -> None:
        self._add("gaps", gaps)

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        self._add("checkpoints", [checkpoint])

    def _add(self, table: str, records: Sequence[Struct]) -> None:
        if records:
            self._insert(table, records[0].__struct_fields__, list(map(astuple, records)))

    @_patiently
    def _insert(self, table: str, names: Sequence[str], rows: list[tuple[Any, ...]]) -> None:
        if rows:
            self.client.insert(table, rows, names)

    @_patiently
    def _query(self, sql: str, **parameters: Any) -> list[Any]:
        return list(self.client.query(sql, parameters).result_rows)


def precedence(entries: Any, live: bool) -> Any:
    """Which of two rows with one key stands: the higher. `entries` is a number or an array.

    Live, the first one written stands, as a moderator may have acted on it. Among replayed rows,
    the one derived from more of the thread's entries does.
    """
    return 0 * entries + (2**63 - 1 - time.time_ns()) if live else entries


def _arrow(values: list[Any] | NDArray[Any]) -> Any:
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
    return pa.array(values)
