"""Lists of threads, the queue of alerts, and one thread's comments."""

from typing import Annotated, Any, Literal

from litestar import Response
from litestar.params import FromPath, QueryParameter

from hackles.console.api.parameters import HOUR, Hours
from hackles.console.context import ConsoleContext
from hackles.console.standing import removed_comments, standing_thread, standing_threads, urgency
from hackles.schemas.tables import Rows, rows
from hackles.web.api import Ids, Injected, Page, paging, reads, with_total
from hackles.web.application import refusal


@reads("/threads", dependencies=paging(50))
def threads(
    console: Injected[ConsoleContext],
    community: Injected[str],
    page: Injected[Page],
    hours: Hours = 24,
    ids: Ids = None,
) -> Response[Rows]:
    """Threads with a recent comment: fights first, and then the hottest."""
    if ids:
        found = standing_threads(console, ids)
        return with_total(found, len(found))
    since = max(0, console.threads.event_time() - HOUR * hours)
    listed, total = console.threads.hottest(community, since, page)
    return with_total(standing_threads(console, listed), total)


@reads("/queue", dependencies=paging(200))
def queue(
    console: Injected[ConsoleContext],
    community: Injected[str],
    page: Injected[Page],
    which: Annotated[Literal["all", "open", "closed"], QueryParameter(name="state")] = "all",
) -> Response[Rows]:
    """Threads that have an alert, newest first. Of only the open ones, fights come first."""
    listed, now = console.threads.alerted(community), console.clock.now()
    if which != "all":
        incidents = console.incidents.of_threads(listed)
        ranks = {id_: min(urgency(one, now) for one in own) for id_, own in incidents.items()}
        chosen = (id_ for id_, (closed, *_) in ranks.items() if closed == (which == "closed"))
        listed = sorted(chosen, key=ranks.__getitem__)
    return with_total(standing_threads(console, page.of(listed)), len(listed))


@reads("/threads/{thread_id:str}")
def thread(console: Injected[ConsoleContext], thread_id: FromPath[str]) -> dict[str, Any]:
    """A thread, with its post's text, and a `revision` that changes with its comments."""
    found, texts = standing_thread(console, thread_id), console.threads.texts(thread_id)
    moderated = sum(bool(one.comment_id) for one in found["actions"])
    revision = f"{texts['digest']}-{found['comments']}-{moderated}"
    return found | {"selftext": texts["selftext"], "revision": revision}


@reads("/threads/{thread_id:str}/comments")
def comments(console: Injected[ConsoleContext], thread_id: FromPath[str]) -> Rows:
    """A thread's comments, in order of arrival."""
    found = console.threads.comments(thread_id)
    removed = removed_comments(console.incidents.actions([thread_id])[thread_id])
    for row in found:
        row["link"] = console.describe(row.pop("subreddit")).link(thread_id, row["id"])
        row["removed"] = row["removed"] or row["id"] in removed
    return found


@reads("/threads/{thread_id:str}/comments/{comment_id:str}")
def comment(
    console: Injected[ConsoleContext], thread_id: FromPath[str], comment_id: FromPath[str]
) -> dict[str, Any]:
    """A comment's forecasts, and the reasons for the latest."""
    forecasts = console.threads.forecasts(thread_id, comment_id)
    if not forecasts:
        raise refusal(404, "The store has no forecast for this comment.")
    wanted = {"ids": [comment_id], "horizons": [forecasts[-1]["horizon"]]}
    (latest,) = rows(console.report("comment-forecasts", **wanted))
    reasons = console.explainer.reasons(latest)
    return {"forecasts": forecasts, "reasons": reasons, "model": latest["model"]}


HANDLERS = [threads, queue, thread, comments, comment]
