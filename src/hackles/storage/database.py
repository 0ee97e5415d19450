"""Queries and inserts that outlast an outage."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import DatabaseError, OperationalError
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray
from tenacity import RetryCallState, retry, retry_if_exception, wait_exponential

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas.events import Item
from hackles.schemas.records import Identity, identity
from hackles.schemas.tables import Rows
from hackles.storage.sql import CLOCK, VALUES

log = logging.getLogger(__name__)
Columns = Mapping[str, list[Any] | NDArray[Any]]
# Timeout, too many queries, network errors, read-only table, too many parts.
_PASSING_TROUBLE = {159, 202, 209, 210, 242, 252}
_PART_BYTES = 100_000  # a server refuses a parameter of over 128 KiB
Value = TypeVar("Value")


def _is_outage(error: BaseException) -> bool:
    if not isinstance(error, DatabaseError):
        return False
    if error.code is None:  # no reply, or one from a proxy
        return type(error) in (OperationalError, DatabaseError) and "status 4" not in str(error)
    return error.code in _PASSING_TROUBLE


def _waits(state: RetryCallState) -> bool:
    return bool(state.args[0].retry_on_outage and retry_if_exception(_is_outage)(state))


_retrying = retry(
    retry=_waits,
    wait=wait_exponential(0.25, max=10),
    before_sleep=lambda state: log.warning(
        "ClickHouse is not answering; trying again in %.1f s", state.upcoming_sleep
    ),
)


class Database:
    """With `retry_on_outage`, its methods block, and retry until the server is back."""

    def __init__(
        self, client: Client, clock: Clock = SYSTEM_CLOCK, retry_on_outage: bool = True
    ) -> None:
        self.client, self.clock, self.retry_on_outage = client, clock, retry_on_outage
        self._types: dict[str, dict[str, str]] = {}

    def event_time(self) -> int:
        """The latest time that the store has reached, which for a replay is long past."""
        return int(self._query(f"SELECT {CLOCK}")[0][0])

    def _add(self, table: str, records: Sequence[Struct]) -> None:
        if records:
            self._insert(table, records[0].__struct_fields__, list(map(astuple, records)))

    @_retrying
    def _insert(
        self, table: str, names: Sequence[str], rows: list[tuple[Any, ...]], **settings: Any
    ) -> None:
        if rows:
            if table not in self._types:  # the client would ask again for each insert
                described = self.client.query(f"DESCRIBE {table}").result_rows
                self._types[table] = {name: kind for name, kind, *_ in described}
            types = [self._types[table][name] for name in names]
            self.client.insert(table, rows, names, column_type_names=types, settings=settings)

    @_retrying
    def _insert_columns(self, table: str, columns: Columns) -> None:
        arrays = {name: _arrow(values) for name, values in columns.items()}
        self.client.insert_arrow(table, pa.table(arrays))

    @_retrying
    def _query(self, sql: str, **parameters: Any) -> list[Any]:
        return list(self.client.query(sql, with_now(sql, parameters, self.clock)).result_rows)

    def _named_rows(self, sql: str, **parameters: Any) -> Rows:
        """An outage is not waited out: somebody is looking at the page."""
        return list(self.client.query(sql, with_now(sql, parameters, self.clock)).named_results())

    def _query_each(self, sql: str, values: Iterable[str], **parameters: Any) -> list[Any]:
        """For any number of `values`, which the query names as `VALUES`."""
        return [r for part in parts(values) for r in self._query(sql, values=part, **parameters)]

    def _rows_of(
        self, items: Sequence[Item], table: str, columns: Sequence[str] = ()
    ) -> Iterator[tuple[Identity, Sequence[Any]]]:
        """The identity and these columns of each item that has a row in `table`."""
        sql = f"""SELECT {", ".join(("thread_id", "kind", "id", *columns))} FROM {table}
            WHERE thread_id IN {{threads:Array(String)}} AND id IN {VALUES}"""
        for part in parts(items, lambda item: max(item.id, item.thread_id, key=len)):
            wanted, threads = set(map(identity, part)), list({item.thread_id for item in part})
            for row in self._query(sql, threads=threads, values=[item.id for item in part]):
                if (key := tuple(row[:3])) in wanted:
                    yield key, row[3:]

    @_retrying
    def _command(self, sql: str, **parameters: Any) -> None:
        self.client.command(sql, with_now(sql, parameters, self.clock))

    @_retrying
    def _query_arrow(self, sql: str, **parameters: Any) -> Any:
        return self.client.query_arrow(sql, parameters)


def with_now(sql: str, parameters: dict[str, Any], clock: Clock) -> dict[str, Any]:
    """A query reads the time as `{now:UInt32}`, and never from the server's own clock."""
    return {"now": clock.now()} | parameters if "{now:" in sql else parameters


def parts(
    values: Iterable[Value], text: Callable[[Value], str] = str, most: float = math.inf
) -> Iterator[list[Value]]:
    """Lists that each fit in one parameter. `text` gives what is sent for a value."""
    part: list[Value] = []
    size = 0
    for value in values:
        own = len(repr(text(value)).encode()) + 2  # quoted and escaped, with a comma and a space
        if len(part) >= most or (part and size + own > _PART_BYTES):
            yield part
            part, size = [], 0
        part.append(value)
        size += own
    if part:
        yield part


def _arrow(values: list[Any] | NDArray[Any]) -> Any:
    if isinstance(values, np.ndarray) and values.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
    return pa.array(values)
