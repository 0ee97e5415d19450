"""Incidents, what the team did about them, and the outbox."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import starmap
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from hackles.agents.alerting.titles import with_titles
from hackles.schemas import erasure
from hackles.schemas.emotions import ANGER, UNIT
from hackles.schemas.incidents import (
    CLOSING,
    Action,
    Delivery,
    Incident,
    Message,
    handling,
    hostile_ids,
)
from hackles.schemas.records import FIGHT_STATE
from hackles.storage.database import Database, parts
from hackles.storage.sql import ALERT, PEOPLE, POST, VALUES

_STORED = [name for name in Message.__struct_fields__ if name != "template"]
_MESSAGE = ", ".join(_STORED)


class Incidents(Database):
    def alert_times(self) -> tuple[int, int]:
        """The number of live alerts, and the time of the latest: a quick way to see a new one."""
        count, latest = self._query("SELECT count(), max(at) FROM alerts WHERE live")[0]
        return count, latest

    def incidents(self, start: int, now: int, live: bool) -> list[Incident]:
        """Those raised in this time, as they stood at `now`."""
        where = "live = {live:Bool} AND at BETWEEN {start:UInt32} AND {now:UInt32}"
        found = self._standing(where, start=max(0, start), now=now, live=live)
        courses = self._query(
            f"""
            WITH raised AS (SELECT * FROM standing_alerts WHERE {where})
            SELECT incident_id, title, if(last >= at, latest, heat), greatest(peak, heat),
                greatest(last, at), arrayCount(t -> t > at, times)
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
        by_id = {one.incident_id: one for one in found}
        for incident_id, title, heat, peak, last, since in courses:
            if one := by_id.get(incident_id):
                one.title, one.heat_now, one.peak_heat = title, heat, peak
                one.last_at, one.comments_since = one.last_attack_at or last, since
        return found

    def of_threads(self, thread_ids: Collection[str]) -> dict[str, list[Incident]]:
        """By thread, oldest first, without titles or the course of their heat."""
        found = defaultdict(list)
        for part in parts(set(thread_ids)):
            for one in self._standing(f"thread_id IN {VALUES}", values=part, now=2**32 - 1):
                found[one.thread_id].append(one)
        return found

    def _standing(self, where: str, **parameters: Any) -> list[Incident]:
        rows = self._query(
            f"SELECT {ALERT} FROM standing_alerts WHERE {where} ORDER BY at, incident_id",
            **parameters,
        )
        found = {one.incident_id: one for one in starmap(Incident, rows)}
        for incident_id, at, entries, *state in self._query_each(
            f"""
            SELECT incident_id, at, entries, {", ".join(FIGHT_STATE)} FROM fight_updates FINAL
            WHERE thread_id IN {VALUES} AND at <= {{now:UInt32}}
            ORDER BY at DESC, size DESC LIMIT 1 BY incident_id""",
            {one.thread_id for one in found.values() if one.kind == "fight"},
            now=parameters["now"],
        ):
            # One from before a replayed thread was rebuilt may be of another fight.
            one = found.get(incident_id)
            if one and at >= one.at and (one.live or entries >= one.entries):
                found[incident_id] = replace(one, **dict(zip(FIGHT_STATE, state, strict=True)))
        actions = self.actions({one.thread_id for one in found.values()})
        deleted = self._deleted({id_ for one in found.values() for id_ in hostile_ids(one)})
        for one in found.values():
            one.handling = handling(actions[one.thread_id], one, deleted)
            one.last_at = one.last_attack_at or one.at
        return list(found.values())

    def _deleted(self, comment_ids: Collection[str]) -> set[str]:
        names = {erasure.COMMENT + id_: id_ for id_ in comment_ids}
        rows = self._query_each(f"SELECT name FROM erasures WHERE name IN {VALUES}", names)
        return {names[name] for (name,) in rows}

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

    def action_times(self) -> tuple[int, int]:
        """The number of actions, and the sum of their times: a quick way to see a change."""
        count, total = self._query("SELECT count(), sum(at_ms) FROM actions")[0]
        return count, total

    def closed_threads(self, most: int) -> list[str]:
        """Each subreddit's latest judged or resolved, and its latest with a fight and a removal."""
        rows = self._query(
            f"""
            SELECT thread_id FROM actions WHERE (action IN {CLOSING} AS closing) OR (
                action = 'removed_comment'
                AND thread_id IN (SELECT thread_id FROM alerts WHERE kind = 'fight')
            )
            GROUP BY subreddit, closing, thread_id
            ORDER BY max(at_ms) DESC LIMIT {{most:UInt32}} BY subreddit, closing""",
            most=most,
        )
        return [thread_id for (thread_id,) in rows]

    def messages(self, start: int, end: int) -> list[Message]:
        rows = self._query(
            f"SELECT {_MESSAGE} FROM messages FINAL "
            "WHERE at BETWEEN {start:UInt32} AND {end:UInt32}",
            start=max(0, start),
            end=end,
        )
        return self._titled([Message(*row) for row in rows])

    def titles(self, thread_ids: Collection[str]) -> dict[str, str]:
        """By thread. A stored message's text needs them, by `with_titles`, before it is shown."""
        sql = f"SELECT thread_id, text FROM texts FINAL WHERE {POST} AND thread_id IN {VALUES}"
        return dict(self._query_each(sql, thread_ids))

    def _titled(self, messages: list[Message]) -> list[Message]:
        titles = self.titles({thread for message in messages for thread in message.thread_ids})
        for message in messages:
            message.template, message.text = message.text, with_titles(message.text, titles)
        return messages

    def add_messages(self, messages: Sequence[Message]) -> None:
        stored = (replace(message, text=message.template or message.text) for message in messages)
        rows = [(*attrgetter(*_STORED)(message), self.clock.now()) for message in stored]
        self._insert("messages", (*_STORED, "stored_at"), rows)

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
        messages = self._titled([Message(*row[: len(_STORED)]) for row in rows])
        return [
            (message, Delivery(message.id, route, attempts, "waiting", next_at), stored_at)
            for message, (*_, route, attempts, next_at, stored_at) in zip(
                messages, rows, strict=True
            )
        ]

    def was_told(self, message: Message, route: str) -> bool:
        """Whether the alert that this follows has gone, or may still go, by this route."""
        sql = """
            SELECT 1 FROM messages FINAL
            WHERE kind = 'alert' AND hasAny(incident_ids, {incidents:Array(String)})
                AND has(routes, {route:String}) AND id NOT IN (
                    SELECT message_id FROM deliveries FINAL
                    WHERE route = {route:String} AND state = 'dropped'
                )"""
        return bool(self._query(sql, incidents=message.incident_ids, route=route))

    def add_delivery(self, delivery: Delivery) -> None:
        self._add("deliveries", [delivery])
