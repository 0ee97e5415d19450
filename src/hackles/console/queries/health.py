"""Reads how the feed has done, what was sent, and what followed the alerts."""

from typing import Any

from hackles.schemas.tables import Rows
from hackles.storage.database import Database
from hackles.storage.sql import CLOCK, PEOPLE, SUBREDDIT, score
from hackles.web.api import Page

_CHOSEN = "thread_id IN (SELECT thread_id FROM chosen)"


class HealthQueries(Database):
    def _page(self, sql: str, page: Page, **parameters: Any) -> tuple[Rows, int]:
        """And the number of rows in all."""
        limited = f"{sql} LIMIT {{limit:UInt32}} OFFSET {{offset:UInt32}}"
        rows = self._named_rows(limited, **page._asdict(), **parameters)
        if len(rows) < page.limit and not page.offset:
            return rows, len(rows)
        return rows, self._query(f"SELECT count() FROM ({sql})", **parameters)[0][0]

    def overview(self) -> dict[str, Any]:
        (row,) = self._named_rows(
            f"""
            SELECT {CLOCK} AS now, (SELECT maxIf(clock, live) FROM checkpoints FINAL) AS last_poll,
                (SELECT arraySort(name -> lower(name), groupUniqArray(toString(subreddit)))
                    FROM thread_summaries) AS subreddits"""
        )
        return row

    def gaps(self, subreddit: str, since: int, page: Page) -> tuple[Rows, int]:
        return self._page(
            "SELECT subreddit, start, end, reason FROM gaps FINAL "
            f"WHERE (subreddit = '' OR {SUBREDDIT}) AND end >= {{since:Int64}} "
            "ORDER BY start DESC, subreddit",
            page,
            subreddit=subreddit,
            since=since,
        )

    def lags(self, start: int, step: int) -> Rows:
        """The longest that it took in each period, from a comment's writing to its storage."""
        return self._named_rows(
            """
            SELECT intDiv(at, {step:UInt32}) * {step:UInt32} AS time,
                max(at - clock + ifNull(lag, 0)) AS seconds
            FROM progress WHERE live AND at >= {start:UInt32} GROUP BY time ORDER BY time""",
            start=start,
            step=step,
        )

    def dead_letters(self) -> int:
        return int(self._query("SELECT count() FROM dead_letters FINAL")[0][0])

    def bad_records(self, page: Page) -> tuple[Rows, int]:
        return self._page(
            "SELECT reason, count() AS records, nullIf(max(stored_at), 0) AS latest "
            "FROM dead_letters FINAL GROUP BY reason ORDER BY records DESC, reason",
            page,
        )

    def messages(self, subreddit: str, undelivered: bool, page: Page) -> tuple[Rows, int]:
        """Newest first, each with how it has fared on the routes that have been tried."""
        rows, total = self._page(
            f"""
            SELECT id, at, kind, subreddit, subject, text, thread_ids, routes, tried
            FROM messages FINAL
            LEFT JOIN (
                SELECT message_id AS id, countIf(state = 'sent') AS sent,
                    groupArray((route, toString(state), problem, attempts, next_at)) AS tried
                FROM deliveries FINAL GROUP BY id
            ) AS outcomes USING id
            WHERE (subreddit = '' OR {SUBREDDIT})
                AND (NOT {{undelivered:Bool}} OR sent < length(routes))
            ORDER BY at DESC, id""",
            page,
            subreddit=subreddit,
            undelivered=undelivered,
        )
        names = "route", "state", "problem", "attempts", "next_at"
        for row in rows:
            row["tried"] = [dict(zip(names, one, strict=True)) for one in row["tried"]]
        return rows, total

    def sequels(self, thread_ids: list[str]) -> dict[str, Any]:
        """The 20 comments after each of these threads' alerts, against their communities' usual."""
        (row,) = self._named_rows(
            f"""
            WITH chosen AS (
                SELECT thread_id, min(at) AS alerted FROM standing_alerts
                WHERE thread_id IN {{threads:Array(String)}} GROUP BY thread_id
            ), following AS (
                SELECT id, created_utc, subreddit, {score("anger")} AS anger, usual_anger
                FROM (SELECT * FROM journal FINAL WHERE {_CHOSEN} AND {PEOPLE}) AS entry
                JOIN chosen USING thread_id
                WHERE at > alerted ORDER BY at, id LIMIT 20 BY thread_id
            )
            SELECT count() AS comments, sum(anger) / sum(usual_anger) AS times_as_angry,
                count(flag) AS labelled, sum(flag) / sumIf(rate, flag IS NOT NULL)
                    AS times_as_controversial
            FROM following
            LEFT JOIN (
                SELECT id, toUInt8(controversial) AS flag FROM labels FINAL
                WHERE (created_utc, id) IN (SELECT created_utc, id FROM following) AND at <= {CLOCK}
            ) AS votes USING id
            LEFT JOIN (
                SELECT subreddit, sum(controversial) / sum(labels) AS rate FROM accuracy FINAL
                WHERE horizon = 0 AND model = 'starter' GROUP BY subreddit
            ) AS usual USING subreddit""",
            threads=thread_ids,
        )
        return row
