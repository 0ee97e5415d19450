"""Finds the live threads, posts and comments whose fate is worth asking a site about."""

from collections.abc import Collection
from typing import NamedTuple

from hackles.schemas.events import Label
from hackles.storage.database import Database
from hackles.storage.sql import COMMENT, KEY, LIVE, POST

WARM = 2.0  # heat: a thread is known to be closed before it would alert
_NAMED = f"{KEY} IN {{names:Array(String)}} AND {LIVE}"


class ActiveThread(NamedTuple):
    id: str
    subreddit: str
    warm: bool


class LiveThreads(Database):
    """Communities are named by their keys."""

    def communities(self, since: int) -> list[str]:
        sql = f"SELECT DISTINCT {KEY} FROM journal WHERE at >= {{since:UInt32}} AND {LIVE}"
        return [name for (name,) in self._query(sql, since=max(0, since))]

    def active(self, names: Collection[str], since: int, most: int) -> list[ActiveThread]:
        """Those that have alerted, then the hottest."""
        rows = self._query(
            f"""
            WITH thread_id IN (SELECT thread_id FROM alerts) AS raised
            SELECT thread_id, {KEY}, raised OR attacks > 0 OR peak_heat >= {WARM}
            FROM thread_summaries FINAL
            WHERE thread_id IN (
                SELECT thread_id FROM journal WHERE at >= {{since:UInt32}} AND {_NAMED}
            ) ORDER BY raised DESC, heat DESC LIMIT {{most:UInt32}}""",
            names=list(names),
            since=since,
            most=most,
        )
        return [ActiveThread(*row) for row in rows]

    def latest_comments(self, thread_ids: Collection[str], most: int) -> list[Label]:
        """So many of each thread."""
        rows = self._query(
            f"""
            SELECT DISTINCT id, thread_id, {KEY}, created_utc, 0, NULL FROM journal
            WHERE thread_id IN {{threads:Array(String)}} AND {COMMENT}
            ORDER BY thread_id, created_utc DESC LIMIT {{most:UInt32}} BY thread_id""",
            threads=list(thread_ids),
            most=most,
        )
        return [Label(*row) for row in rows]

    def posts(self, names: Collection[str], start: int, end: int) -> list[tuple[str, str, int]]:
        """The id, community and time of those that came after `start` and by `end`, in order."""
        return self._query(
            f"SELECT DISTINCT id, {KEY}, at FROM journal WHERE {POST} AND {_NAMED} "
            "AND at > {start:UInt32} AND at <= {end:UInt32} ORDER BY at",
            names=list(names),
            start=start,
            end=end,
        )
