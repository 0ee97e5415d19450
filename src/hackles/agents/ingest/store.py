"""Gives each community one name, however its records spell it."""

from collections.abc import Sequence

from clickhouse_connect.driver import Client

from hackles.clock import Clock
from hackles.schemas.communities import community_key
from hackles.schemas.events import Event, Label
from hackles.storage.database import Database
from hackles.storage.sql import VALUES


class CanonicalNames(Database):
    def __init__(self, client: Client, clock: Clock) -> None:
        super().__init__(client, clock)
        self._names: dict[str, str] = {}

    def apply(self, records: Sequence[Event | Label]) -> None:
        """Changes them in place."""
        if new := {record.subreddit for record in records} - self._names.keys():
            # Of several spellings, the one with capitals is likeliest to be the site's own.
            proposed = {community_key(name): name for name in sorted(new, reverse=True)}
            stored = self._settle(proposed)
            self._names |= {name: stored[community_key(name)] for name in new}
        for record in records:
            record.subreddit = self._names[record.subreddit]

    def _settle(self, proposed: dict[str, str]) -> dict[str, str]:
        """Written and then read, so that shards which propose at the same time agree."""
        precedence = 2**63 - 1 - self.clock.nanoseconds()
        sql = f"SELECT key, name FROM communities FINAL WHERE key IN {VALUES}"
        stored = dict(self._query_each(sql, proposed))
        if rows := [(key, proposed[key], precedence) for key in proposed.keys() - stored.keys()]:
            self._insert("communities", ("key", "name", "precedence"), rows)
            stored = dict(self._query_each(sql, proposed))
        return stored
