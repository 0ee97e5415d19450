"""Whether Hackles is keeping up, what became of its messages, and how its alerts have done."""

from collections import Counter
from typing import Any

from litestar import Response
from litestar.params import FromQuery

from hackles.agents.alerting.feed_health import STALL_SECONDS
from hackles.agents.alerting.titles import with_titles
from hackles.console.api.parameters import HOUR, Hours, period_length
from hackles.console.context import ConsoleContext
from hackles.schemas.incidents import Action, Incident
from hackles.schemas.tables import Rows
from hackles.web.api import Injected, Page, paging, reads, with_total

RECORD_THREADS = 200
FIRST_MESSAGES = Page(limit=30)
_MODERATION = ("locked", "removed", "removed_comment")


@reads("/health")
def health(
    console: Injected[ConsoleContext], community: Injected[str], hours: Hours = 24
) -> dict[str, Any]:
    """The lag, each source's and job's state, and the latest gaps and messages."""
    end, step = console.clock.now(), period_length(HOUR * hours, 60)
    start = max(0, end - HOUR * hours)
    return {
        "start": start,
        "end": end,
        "step": step,
        "lags": console.health.lags(start, step),
        "sources": _sources(console),
        "jobs": console.jobs.latest(),
        "gaps": console.with_display(console.health.gaps(community, 0, Page())[0]),
        "dead_letters": console.health.dead_letters(),
        "messages": _explained(
            console, console.health.messages(community, False, FIRST_MESSAGES)[0]
        ),
    }


@reads("/health/gaps", dependencies=paging(50))
def gaps(
    console: Injected[ConsoleContext], community: Injected[str], page: Injected[Page]
) -> Response[Rows]:
    """Stalls, and other times in which comments may be missing, newest first."""
    rows, total = console.health.gaps(community, 0, page)
    return with_total(console.with_display(rows), total)


@reads("/health/bad-records", dependencies=paging(50))
def bad_records(console: Injected[ConsoleContext], page: Injected[Page]) -> Response[Rows]:
    """How many records were refused for each reason."""
    return with_total(*console.health.bad_records(page))


@reads("/health/messages", dependencies=paging(50))
def messages(
    console: Injected[ConsoleContext],
    community: Injected[str],
    page: Injected[Page],
    undelivered: FromQuery[bool] = False,
) -> Response[Rows]:
    """Messages, newest first. One is `undelivered` while any of its routes has not had it."""
    rows, total = console.health.messages(community, undelivered, page)
    return with_total(_explained(console, rows), total)


@reads("/record")
def record(console: Injected[ConsoleContext], community: Injected[str]) -> dict[str, Any]:
    """What became of the alerts in the latest 200 threads that had one."""
    alerted = console.threads.alerted(community)[:RECORD_THREADS]
    actions = console.incidents.actions(alerted)
    incidents = [one for own in console.incidents.of_threads(alerted).values() for one in own]
    verdicts = Counter(one.handling.verdict for one in incidents)
    return {
        "alerts": len(incidents),
        "fights": sum(one.kind == "fight" for one in incidents),
        "useful": verdicts["useful"],
        "false_alarms": verdicts["false_alarm"],
        "moderated": sum(_moderated_after(one, actions[one.thread_id]) for one in incidents),
        "following": console.health.sequels(alerted),
    }


def _sources(console: ConsoleContext) -> Rows:
    found = console.with_display(console.polls.latest())
    if pushed := console.polls.last_push():
        state = "live" if console.clock.now() - pushed < STALL_SECONDS else "stalled"
        found.insert(0, {"display": "Pushed items", "state": state, "polled_at": pushed})
    return found


def _moderated_after(alert: Incident, actions: list[Action]) -> bool:
    return any(one.action in _MODERATION and one.at_ms >= 1000 * alert.at for one in actions)


def _explained(console: ConsoleContext, messages: Rows) -> Rows:
    """Names each message's threads and, if it was owed to no route, those that it would take."""
    titles = console.incidents.titles({id_ for one in messages for id_ in one["thread_ids"]})
    for one in messages:
        one["threads"] = [{"thread_id": t, "title": titles.get(t, "")} for t in one["thread_ids"]]
        one["text"] = with_titles(one["text"], titles)
        one["shadow"] = not one["routes"] and console.policies.of(one["subreddit"]).shadow
        one["would_take"] = [] if one["routes"] else console.route_names(one["subreddit"])
    return console.with_display(messages)


HANDLERS = [health, gaps, bad_records, messages, record]
