"""Incidents, what the team did about them, and the outbox."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import astuple

from hackles.schemas.emotions import ANGER, UNIT
from hackles.schemas.incidents import Action, Delivery, Incident, Message
from hackles.storage.database import Database
from hackles.storage.sql import LIVE, PEOPLE, POST, VALUES

_MESSAGE = ", ".join(Message.__struct_fields__)


class Incidents(Database):
    def alert_times(self) -> tuple[int, int]:
        """The number of live alerts, and the time of the latest: a quick way to see a new one."""
        count, latest = self._query("SELECT count(), max(at) FROM alerts WHERE live")[0]
        return count, latest

    def incidents(self, start: int, now: int, live: bool) -> list[Incident]:
        """Those raised in this time, with their threads as they stood at `now`."""
        rows = self._query(
            f"""
            WITH raised AS (
                SELECT * FROM standing_alerts
                WHERE live = {{live:Bool}} AND at BETWEEN {{start:UInt32}} AND {{now:UInt32}}
            )
            SELECT thread_id, subreddit, title, at, heat, reasons, link, if(last > 0, latest, heat),
                greatest(peak, heat), greatest(last, at), arrayCount(t -> t > at, times)
            FROM raised
            LEFT JOIN (
                SELECT thread_id, argMax(heat, (at, predecessors)) AS latest, max(heat) AS peak,
                    max(at) AS last, groupArray(at) AS times
                FROM snapshots FINAL WHERE thread_id IN (SELECT thread_id FROM raised)
                    AND horizon = 0 AND at <= {{now:UInt32}}
                GROUP BY thread_id
            ) AS course USING thread_id
            LEFT JOIN (
                SELECT thread_id, text AS title FROM texts FINAL
                WHERE {POST} AND thread_id IN (SELECT thread_id FROM raised)
            ) AS titles USING thread_id
            """,
            start=max(0, start),
            now=now,
            live=live,
        )
        return [Incident(*row) for row in rows]

    def warm_threads(self, since: int, heat: float, most: int) -> dict[str, str]:
        """The subreddit of each of the hottest threads that were active since then."""
        rows = self._query(
            "SELECT thread_id, subreddit FROM thread_summaries FINAL "
            "WHERE last_comment_utc >= {since:UInt32} AND peak_heat >= {heat:Float64} "
            "ORDER BY heat DESC LIMIT {most:UInt32}",
            since=since,
            heat=heat,
            most=most,
        )
        return dict(rows)

    def live_posts(self, start: int, end: int) -> list[tuple[str, str, int]]:
        """The id, subreddit and time of those that came after `start` and by `end`, in order."""
        return self._query(
            f"SELECT DISTINCT id, subreddit, at FROM journal WHERE {POST} AND {LIVE} "
            "AND at > {start:UInt32} AND at <= {end:UInt32} ORDER BY at",
            start=start,
            end=end,
        )

    def recent_anger(self, start: int, end: int) -> list[Any]:
        """By subreddit: comments, threads with angry ones, mean anger, the usual, its spread."""
        return self._query(
            f"""
            WITH emotions[{ANGER + 1}] / {UNIT} AS anger
            SELECT subreddit, count(), uniqExactIf(thread_id, anger >= usual_anger + anger_spread),
                avg(anger), avg(usual_anger), avg(anger_spread)
            FROM journal FINAL
            WHERE at BETWEEN {{start:UInt32}} AND {{end:UInt32}} AND {PEOPLE}
            GROUP BY subreddit
            """,
            start=start,
            end=end,
        )

    def replayed_alerts(self) -> list[tuple[str, str, int]]:
        return self._query("SELECT thread_id, subreddit, at FROM standing_alerts WHERE NOT live")

    def actions(self, thread_ids: Collection[str]) -> dict[str, list[Action]]:
        """By thread, oldest first."""
        found = defaultdict(list)
        for row in self._query_each(
            f"SELECT {', '.join(Action.__struct_fields__)} FROM actions FINAL "
            f"WHERE thread_id IN {VALUES} ORDER BY at_ms",
            set(thread_ids),
        ):
            found[row[0]].append(Action(*row))
        return found

    def add_actions(self, actions: Sequence[Action]) -> None:
        self._add("actions", actions)

    def verdicts(self, most: int) -> dict[str, tuple[int, int]]:
        """Useful alerts and false alarms among each subreddit's latest verdicts, one a thread."""
        rows = self._query(
            """
            SELECT name, countIf(verdict = 'useful'), countIf(verdict = 'false_alarm') FROM (
                SELECT subreddit AS name, argMax(action, at_ms) AS verdict FROM actions
                WHERE action IN ('useful', 'false_alarm') GROUP BY name, thread_id
                ORDER BY max(at_ms) DESC LIMIT {most:UInt32} BY name
            ) GROUP BY name
            """,
            most=most,
        )
        return {name: (useful, false) for name, useful, false in rows}

    def messages(self, start: int, end: int) -> list[Message]:
        rows = self._query(
            f"SELECT {_MESSAGE} FROM messages FINAL "
            "WHERE at BETWEEN {start:UInt32} AND {end:UInt32}",
            start=max(0, start),
            end=end,
        )
        return [Message(*row) for row in rows]

    def add_messages(self, messages: Sequence[Message]) -> None:
        rows = [(*astuple(message), self.clock.now()) for message in messages]
        self._insert("messages", (*Message.__struct_fields__, "stored_at"), rows)

    def owed(self) -> list[tuple[Message, Delivery, int]]:
        """Deliveries that are neither made nor given up, oldest first, and when stored."""
        rows = self._query(
            f"""
            SELECT {_MESSAGE}, route, attempts, next_at, stored_at
            FROM (SELECT *, arrayJoin(routes) AS route FROM messages FINAL) AS wanted
            LEFT JOIN (SELECT message_id AS id, * FROM deliveries FINAL) AS tried USING (id, route)
            WHERE state NOT IN ('sent', 'dropped') ORDER BY stored_at, at, id
            """
        )
        return [
            (Message(*fields), Delivery(fields[0], route, attempts, "waiting", next_at), stored_at)
            for *fields, route, attempts, next_at, stored_at in rows
        ]

    def add_delivery(self, delivery: Delivery) -> None:
        self._add("deliveries", [delivery])
