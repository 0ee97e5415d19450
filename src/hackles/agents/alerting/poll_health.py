"""Reads how the polling of each community is going."""

from hackles.schemas.events import PollStatus
from hackles.schemas.tables import Rows
from hackles.storage.database import Database

FRESH_SECONDS = 300
"""A community that has not been reported on for this long is no longer being watched."""

REPORTS = {
    "polls": f"""
        SELECT subreddit, toString(p.state) AS state, problem, since,
            nullIf(p.polled_at, 0) AS polled_at, threads_waiting, labels_waiting
        FROM polls AS p FINAL WHERE subreddit != '' AND at + {FRESH_SECONDS} > {{now:UInt32}}
        ORDER BY state = 'live', subreddit""",
    "last-push": "SELECT max(polled_at) AS at FROM polls WHERE subreddit = ''",
}


class PollHealth(Database):
    def last_push(self) -> int:
        """0 if there has been none."""
        return int(self._query(REPORTS["last-push"])[0][0])

    def latest(self) -> Rows:
        """Those with a problem first."""
        rows = self._query(REPORTS["polls"], now=self.clock.now())
        return [dict(zip(PollStatus.__struct_fields__, row, strict=True)) for row in rows]
