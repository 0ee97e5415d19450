"""Changes and deletes rows by rewriting their files, so that nothing of them stays on disk.

A rewrite names its rows by their ids. With a subquery in it, it may fail on the embedded engine,
and then holds up every later one. No text is ever part of a statement, which a server may log.
"""

from collections.abc import Collection, Iterable
from typing import Any

from clickhouse_connect.driver import Client

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.storage.database import Database, parts
from hackles.storage.folder import Folder
from hackles.storage.sql import VALUES


class Rewriter(Database):
    def __init__(
        self, client: Client, clock: Clock = SYSTEM_CLOCK, folder: Folder | None = None
    ) -> None:
        """`folder` is that of an embedded store."""
        super().__init__(client, clock)
        self._folder = folder
        self._rewritten: set[str] = set()
        self._leftovers = {"texts", "cases", "journal", "messages"}
        """Where a process that was killed just after a rewrite may have left the old parts."""

    def _delete(self, tables: Iterable[str], column: str, values: Collection[str]) -> None:
        for table in tables:
            self._each(table, "DELETE", f"{column} IN {VALUES}", values)

    def _each(self, table: str, change: str, where: str, values: Collection[str]) -> None:
        """ClickHouse carries out the rewrites that are waiting in one pass."""
        found = [part for part in parts(values) if self._has(table, where, values=part)]
        for part in found:
            self._alter(table, change, where, wait=part is found[-1], values=part)

    def _rewrite(self, table: str, change: str, where: str, **parameters: Any) -> None:
        if self._has(table, where, **parameters):
            self._alter(table, change, where, wait=True, **parameters)

    def _has(self, table: str, where: str, **parameters: Any) -> bool:
        return bool(self._query(f"SELECT 1 FROM {table} WHERE {where} LIMIT 1", **parameters))

    def _alter(self, table: str, change: str, where: str, wait: bool, **parameters: Any) -> None:
        if self._folder:  # without room for a copy, ClickHouse would wait for ever
            largest = (
                "SELECT max(bytes_on_disk) FROM system.parts WHERE active AND table = {t:String}"
            )
            self._folder.require_room(2**21 + self._query(largest, t=table)[0][0] * 5 // 4)
        sql = f"ALTER TABLE {table} {change} WHERE {where} SETTINGS mutations_sync = {2 * wait}"
        self._command(sql, **parameters)
        self._rewritten.add(table)

    def _drop_old_parts(self) -> None:
        """Dropping a partition, even one that is not there, makes ClickHouse delete them now.

        Left alone it takes minutes, which a short command does not have.
        """
        if self._rewritten:
            # A rewrite reports that it is done before it lets go of its parts.
            self.clock.sleep(0.05)
        self._rewritten, self._leftovers = self._rewritten | self._leftovers, set()
        while self._rewritten:
            self._command(f"ALTER TABLE {self._rewritten.pop()} DROP PARTITION ID 'none'")
