"""Reads from the store how the live feed is doing."""

from collections.abc import Sequence
from typing import Any

from hackles.schemas.events import Gap
from hackles.schemas.records import STALE_SECONDS
from hackles.storage.database import Database

STALL_SECONDS = 600
FEWEST_REFUSED = 5
_MINE = "({shard:String} = '' OR shard = {shard:String})"

REPORTS = {
    "gap-reasons": "SELECT subreddit, start, end, reason FROM gaps FINAL ORDER BY start, subreddit",
    # Refusals are counted over ten minutes or, if that is longer, since a comment was last stored.
    "feed": f"""
        WITH toInt64({{now:UInt32}}) AS present,
            (SELECT max(clock) FROM checkpoints FINAL WHERE live AND {_MINE}) AS polled,
            (SELECT max(at) FROM progress WHERE live AND comments > 0 AND {_MINE}) AS stored,
            least(present - {STALL_SECONDS}, greatest(toInt64(stored) + 1, present - 86400))
                AS since,
            (SELECT sum(comments) FROM progress WHERE live AND at >= since AND {_MINE}) AS taken,
            (
                SELECT max(latest) FROM (
                    SELECT argMax(lag, (at, clock)) AS latest FROM progress
                    WHERE lag IS NOT NULL AND at BETWEEN present - 3600 AND present + 60 AND {_MINE}
                    GROUP BY shard
                )
            ) AS written
        SELECT multiIf(
                polled = 0, 'none',
                present - polled >= {STALL_SECONDS}, 'stalled',
                refused >= {FEWEST_REFUSED} AND refused > taken, 'refused',
                ifNull(written, 0) > {STALE_SECONDS}, 'late',
                'live'
            ) AS feed,
            if(polled = 0, NULL, greatest(present - polled, toInt64(ifNull(written, 0))))
                AS lag_seconds,
            count() AS refused, topK(3)(reason) AS refusal_reasons
        FROM dead_letters FINAL WHERE shard != '' AND {_MINE} AND stored_at >= since""",
}


class FeedHealth(Database):
    def state(self, shard: str = "") -> dict[str, Any]:
        """The report `feed`, for this shard or for all."""
        names = "feed", "lag_seconds", "refused", "refusal_reasons"
        (row,) = self._query(REPORTS["feed"], shard=shard)
        return dict(zip(names, row, strict=True))

    def feed_clock(self, shard: str) -> int:
        """How far this shard has got or, with none, the newest topic's slowest partition; or 0."""
        rows = self._query(
            """
            SELECT max(slowest) FROM (
                SELECT min(clock) AS slowest FROM checkpoints FINAL
                WHERE live AND clock > 0
                    AND if({shard:String} = '', position(shard, ':') > 0, shard = {shard:String})
                GROUP BY splitByChar(':', shard)[1]
            )""",
            shard=shard,
        )
        return int(rows[0][0])

    def check_in(self, shard: str, now: int) -> int:
        """Notes that this shard's alerts are being sent, and returns when they last were; or 0."""
        rows = self._query("SELECT at FROM check_ins FINAL WHERE shard = {s:String}", s=shard)
        self._insert("check_ins", ("shard", "at"), [(shard, now)])
        return int(rows[0][0]) if rows else 0

    def gaps(self, since: int) -> list[Gap]:
        sql = "SELECT subreddit, start, end, reason FROM gaps FINAL WHERE end >= {since:UInt32}"
        return [Gap(*row) for row in self._query(f"{sql} ORDER BY end DESC", since=since)]

    def add_gaps(self, gaps: Sequence[Gap]) -> None:
        self._add("gaps", gaps)
