"""The console's queries. Each gives rows as the API sends them."""

from typing import Any

from hackles.schemas.emotions import ANGER, UNIT
from hackles.schemas.tables import Rows
from hackles.storage.database import Database
from hackles.storage.sql import CLOCK, COMMENT, PEOPLE, POST, SUBREDDIT

SPARK_POINTS = 40
MOST_COMMENTS = 50_000
LIKELY_FIGHT = 0.5
_THREAD = "thread_id = {thread:String}"
_ANGER = f"emotions[{ANGER + 1}] / {UNIT}"
_CHOSEN = "thread_id IN (SELECT thread_id FROM chosen)"


class Views(Database):
    def overview(self) -> dict[str, Any]:
        (row,) = self._named_rows(
            f"""
            SELECT {CLOCK} AS now, (SELECT maxIf(clock, live) FROM checkpoints) AS last_poll,
                (SELECT arraySort(name -> lower(name), groupUniqArray(toString(subreddit)))
                    FROM thread_summaries) AS subreddits"""
        )
        return row

    def hottest(self, subreddit: str, since: int, most: int) -> Rows:
        where = f"{SUBREDDIT} AND last_comment_utc >= {{since:UInt32}} AND comments > 0"
        return self._threads(where, subreddit=subreddit, since=since, most=most)

    def threads(self, thread_ids: list[str]) -> Rows:
        where = "thread_id IN {threads:Array(String)}"
        return self._threads(where, threads=thread_ids, most=len(thread_ids))

    def _threads(self, where: str, **parameters: Any) -> Rows:
        found = self._named_rows(
            f"""
            SELECT thread_id, subreddit, comments, participants, last_comment_utc, heat, peak_heat,
                fight, attacks
            FROM thread_summaries FINAL WHERE {where}
            ORDER BY if(fight >= {LIKELY_FIGHT}, fight, 0) DESC, heat DESC LIMIT {{most:UInt32}}""",
            **parameters,
        )
        chosen, ids = "thread_id IN {ids:Array(String)}", [row["thread_id"] for row in found]
        titles = dict(
            self._query(f"SELECT thread_id, text FROM texts WHERE {chosen} AND {POST}", ids=ids)
        )
        sparks = self._query(
            f"""
            SELECT thread_id, arrayMap(
                i -> round(toFloat64(course[intDiv(i * length(course), points)]), 2),
                range(1, least(length(course), {SPARK_POINTS}) + 1)
            ) FROM (
                SELECT thread_id, arraySort((h, p) -> p, groupArray(heat), groupArray(predecessors))
                    AS course, least(length(course), {SPARK_POINTS}) AS points
                FROM snapshots WHERE {chosen} AND horizon = 0 GROUP BY thread_id
            )""",
            ids=ids,
        )
        courses = dict(sparks)
        return [
            row | {"title": titles.get(id_, ""), "course": courses.get(id_, [])}
            for id_, row in zip(ids, found, strict=True)
        ]

    def alerted(self, subreddit: str, most: int) -> list[str]:
        """Thread ids, newest alert first."""
        rows = self._query(
            f"SELECT thread_id FROM standing_alerts WHERE {SUBREDDIT} "
            "GROUP BY thread_id ORDER BY max(at) DESC LIMIT {most:UInt32}",
            subreddit=subreddit,
            most=most,
        )
        return [thread_id for (thread_id,) in rows]

    def comments(self, thread_id: str) -> Rows:
        """In order of arrival. `person` tells the thread's authors apart, and names none."""
        found = self._named_rows(
            f"""
            WITH chosen AS (SELECT * FROM journal FINAL WHERE {_THREAD} AND {COMMENT})
            SELECT id, subreddit, parent_id, created_utc, author AS person, poster, bot, moderator,
                body, emotions, round(usual_anger, 3) AS usual_anger, forecast, heat, controversial
            FROM chosen
            LEFT JOIN (SELECT id, text AS body FROM texts FINAL WHERE {_THREAD} AND {COMMENT})
                AS words USING id
            LEFT JOIN (
                SELECT id, toNullable(round(toFloat64(argMax(probability, horizon)), 4)) AS forecast
                FROM forecasts FINAL WHERE {_THREAD} GROUP BY id
            ) AS latest USING id
            LEFT JOIN (
                SELECT id, toNullable(round(toFloat64(s.heat), 2)) AS heat FROM snapshots AS s FINAL
                WHERE {_THREAD} AND horizon = 0
            ) AS course USING id
            LEFT JOIN (
                SELECT id, controversial FROM labels FINAL
                WHERE (created_utc, id) IN (SELECT created_utc, id FROM chosen) AND at <= {CLOCK}
            ) AS votes USING id
            ORDER BY at, created_utc, id LIMIT {MOST_COMMENTS}""",
            thread=thread_id,
        )
        people: dict[int, int] = {}
        for row in found:
            row["person"] = people.setdefault(row["person"], len(people) + 1)
            row["emotions"] = [score / UNIT for score in row["emotions"]]
        return found

    def horizons(self, thread_id: str, comment_id: str) -> Rows:
        """A comment's forecasts so far, each with the tone before and after it at that time."""
        one = f"FINAL WHERE {_THREAD} AND id = {{comment:String}}"
        return self._named_rows(
            f"""
            SELECT horizon, round(toFloat64(f.probability), 6) AS probability, successors,
                predecessor_tone AS before, successor_tone AS after
            FROM (SELECT horizon, probability FROM forecasts {one}) AS f
            JOIN (SELECT horizon, successors, predecessor_tone, successor_tone FROM snapshots {one})
                AS s USING horizon
            ORDER BY horizon""",
            thread=thread_id,
            comment=comment_id,
        )

    def tone(self, subreddit: str, start: int, end: int, step: int) -> Rows:
        """Only the periods that have comments."""
        return self._named_rows(
            f"""
            SELECT intDiv(at, {{step:UInt32}}) * {{step:UInt32}} AS time, count() AS comments,
                arrayMap(total -> round(total / comments / {UNIT}, 4), sumForEach(emotions)) AS tone
            FROM journal
            WHERE {SUBREDDIT} AND at BETWEEN {{start:UInt32}} AND {{end:UInt32}} AND {PEOPLE}
            GROUP BY time ORDER BY time""",
            subreddit=subreddit,
            start=max(0, start),
            end=end,
            step=step,
        )

    def gaps(self, subreddit: str, start: int) -> Rows:
        return self._named_rows(
            f"SELECT subreddit, start, end FROM gaps FINAL WHERE {SUBREDDIT} "
            "AND end >= {since:UInt32} ORDER BY start DESC LIMIT 200",
            subreddit=subreddit,
            since=max(0, start),
        )

    def lags(self, start: int, step: int) -> Rows:
        return self._named_rows(
            """
            SELECT intDiv(at, {step:UInt32}) * {step:UInt32} AS time, max(at - clock) AS seconds
            FROM progress WHERE live AND at >= {start:UInt32} GROUP BY time ORDER BY time""",
            start=max(0, start),
            step=step,
        )

    def dead_letters(self) -> int:
        return int(self._query("SELECT count() FROM dead_letters FINAL")[0][0])

    def messages(self, subreddit: str) -> Rows:
        """The latest, each with how it fared on each route."""
        return self._named_rows(
            f"""
            SELECT id, at, subject, text, thread_ids, routes, tried FROM messages FINAL
            LEFT JOIN (
                SELECT message_id AS id,
                    groupArray(map('route', route, 'state', toString(state), 'problem', problem))
                        AS tried
                FROM deliveries FINAL GROUP BY id
            ) AS attempts USING id
            WHERE subreddit = '' OR {SUBREDDIT} ORDER BY at DESC LIMIT 30""",
            subreddit=subreddit,
        )

    def sequels(self, thread_ids: list[str]) -> dict[str, Any]:
        """The 20 comments after each of these threads' alerts, against their subreddits' usual."""
        (row,) = self._named_rows(
            f"""
            WITH chosen AS (
                SELECT thread_id, min(at) AS alerted FROM standing_alerts
                WHERE thread_id IN {{threads:Array(String)}} GROUP BY thread_id
            ), following AS (
                SELECT id, created_utc, subreddit, {_ANGER} AS anger, usual_anger
                FROM (SELECT * FROM journal WHERE {_CHOSEN} AND {PEOPLE}) AS entry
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
