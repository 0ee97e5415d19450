"""Reads threads and their comments."""

from typing import Any

from hackles.schemas.emotions import UNIT
from hackles.schemas.incidents import Action
from hackles.schemas.tables import Rows
from hackles.storage.database import Database
from hackles.storage.sql import CLOCK, COMMENT, POST, SUBREDDIT, score
from hackles.web.api import Page

SPARK_POINTS = 40
MOST_COMMENTS = 50_000
LIKELY_FIGHT = 0.5
_THREAD = "thread_id = {thread:String}"
_CHOSEN = "thread_id IN {ids:Array(String)}"
_HOSTILITY = ", ".join(f"round({score(n)}, 3) AS {n}" for n in ("attack", "rudeness", "abuse"))


class ThreadQueries(Database):
    def hottest(self, subreddit: str, since: int, page: Page) -> tuple[list[str], int]:
        """A page of thread ids, and how many there are in all."""
        (found,) = self._query(
            f"""
            SELECT arraySlice(
                arraySort((id, rank) -> rank, groupArray(thread_id), groupArray(rank)),
                {{offset:UInt32}} + 1, {{limit:UInt32}}
            ), count()
            FROM (
                SELECT thread_id, (if(fight >= {LIKELY_FIGHT}, -fight, 0), -heat, thread_id) AS rank
                FROM thread_summaries FINAL
                WHERE {SUBREDDIT} AND last_comment_utc >= {{since:UInt32}} AND comments > 0
            )""",
            subreddit=subreddit,
            since=since,
            **page._asdict(),
        )
        return list(found[0]), found[1]

    def alerted(self, subreddit: str) -> list[str]:
        """Thread ids, newest alert first."""
        rows = self._query(
            f"SELECT thread_id FROM standing_alerts WHERE {SUBREDDIT} "
            "GROUP BY thread_id ORDER BY max(at) DESC, thread_id",
            subreddit=subreddit,
        )
        return [thread_id for (thread_id,) in rows]

    def summaries(self, ids: list[str]) -> Rows:
        """In this order, each with the course of its heat."""
        found = self._named_rows(
            f"""
            SELECT thread_id, subreddit, comments, participants, last_comment_utc, heat, peak_heat,
                fight, attacks, course
            FROM (SELECT * FROM thread_summaries FINAL WHERE {_CHOSEN}) AS summary
            LEFT JOIN (
                SELECT thread_id,
                    arraySort((h, p) -> p, groupArray(heat), groupArray(predecessors)) AS heats,
                    least(length(heats), {SPARK_POINTS}) AS points,
                    arrayMap(
                        i -> round(toFloat64(heats[intDiv(i * length(heats), points)]), 2),
                        range(1, points + 1)
                    ) AS course
                FROM snapshots WHERE {_CHOSEN} AND horizon = 0 GROUP BY thread_id
            ) AS courses USING thread_id""",
            ids=ids,
        )
        return sorted(found, key=lambda row: ids.index(row["thread_id"]))

    def texts(self, thread_id: str) -> dict[str, Any]:
        """The post's own text, and a digest that changes with any text of the thread."""
        (row,) = self._named_rows(
            f"""
            SELECT anyIf(t.selftext, {POST}) AS selftext, sum(cityHash64(id, text, state)) AS digest
            FROM texts AS t FINAL WHERE {_THREAD}""",
            thread=thread_id,
        )
        return row

    def comments(self, thread_id: str) -> Rows:
        """In order of arrival. `person` tells the thread's authors apart, and names none."""
        found = self._named_rows(
            f"""
            WITH chosen AS (SELECT * FROM journal FINAL WHERE {_THREAD} AND {COMMENT})
            SELECT id, subreddit, parent_id, created_utc, author AS person, poster, bot, moderator,
                body, removed, edited, emotions, {_HOSTILITY},
                round(usual_anger, 3) AS usual_anger, forecast, heat, controversial
            FROM chosen
            LEFT JOIN (
                SELECT id, text AS body, toBool(state = 'removed') AS removed,
                    toBool(edited_at > 0) AS edited
                FROM texts FINAL WHERE {_THREAD} AND {COMMENT}
            ) AS words USING id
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
            row["emotions"] = [value / UNIT for value in row["emotions"]]
        return found

    def forecasts(self, thread_id: str, comment_id: str) -> Rows:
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

    def spelling(self, who: str) -> str:
        """A name as it was first written, so that letter case does not make two moderators."""
        rows = self._query(
            "SELECT who FROM actions WHERE lowerUTF8(who) = lowerUTF8({who:String}) "
            "ORDER BY at_ms LIMIT 1",
            who=who,
        )
        return str(rows[0][0]) if rows else who

    def delete_action(self, action: Action) -> None:
        self._command(
            f"ALTER TABLE actions DELETE WHERE {_THREAD} AND at_ms = {{at_ms:UInt64}} "
            "AND who = {who:String} SETTINGS mutations_sync = 1",
            thread=action.thread_id,
            at_ms=action.at_ms,
            who=action.who,
        )
