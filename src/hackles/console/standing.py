"""Threads as they stand with the team: their alerts, and what has been done about them."""

from collections.abc import Sequence
from typing import Any, get_args

from hackles.console.context import ConsoleContext
from hackles.schemas.incidents import Action, Incident, Verb, handling
from hackles.schemas.tables import Rows
from hackles.web.application import refusal

_INCIDENT_FIELDS = """incident_id kind at heat reasons comment_id link probability comment_ids
    attack_ids last_at shared handling"""


def urgency(incident: Incident, now: int) -> tuple[bool, bool, int]:
    """Sorts open alerts before closed ones, then fights first, and then the newest."""
    silenced = incident.handling.silenced(now)
    return silenced, not silenced and incident.kind != "fight", -incident.at


def by_team(actions: Sequence[Action]) -> list[Action]:
    """Without what the platform has shown."""
    return [one for one in actions if one.action in get_args(Verb)]


def removed_comments(actions: Sequence[Action]) -> set[str]:
    latest = {one.comment_id: one.action for one in actions}
    return {id_ for id_, action in latest.items() if action == "removed_comment"}


def version(actions: Sequence[Action], alerts: int) -> str:
    """It changes with each action of the team's, and with each new alert."""
    return f"{max((one.at_ms for one in by_team(actions)), default=0)}-{alerts}"


def parse_version(text: str) -> tuple[int, int]:
    """The time of the team's latest action, and the number of alerts."""
    at_ms, alerts = text.split("-")
    return int(at_ms), int(alerts)


def standing_threads(console: ConsoleContext, ids: list[str]) -> Rows:
    """In this order. A thread's `alert` and `handling` are those of its most urgent incident."""
    threads, now = console.threads.summaries(ids), console.clock.now()
    actions, incidents = console.incidents.actions(ids), console.incidents.of_threads(ids)
    titles = console.incidents.titles(ids)
    console.thresholds.refresh()
    for thread in threads:
        id_, community = thread["thread_id"], console.describe(thread["subreddit"])
        ranked = sorted(incidents[id_], key=lambda one: urgency(one, now))
        shown = [_shown(one, now) for one in ranked]
        state = ranked[0].handling if ranked else handling(actions[id_])
        thread |= community.fields() | {
            "title": titles.get(id_, ""),
            "link": community.link(id_),
            "threshold": console.thresholds.of(thread["subreddit"], "angry"),
            "incidents": shown,
            "alert": next(iter(shown), None),
            "actions": actions[id_],
            "handling": state,
            "silenced": state.silenced(now),
            "version": version(actions[id_], len(shown)),
        }
    return threads


def standing_thread(console: ConsoleContext, thread_id: str) -> dict[str, Any]:
    for thread in standing_threads(console, [thread_id]):
        return thread
    raise refusal(404, "The store has no such thread.")


def _shown(incident: Incident, now: int) -> dict[str, Any]:
    fields = {name: getattr(incident, name) for name in _INCIDENT_FIELDS.split()}
    return fields | {"silenced": incident.handling.silenced(now)}
