"""Which periods, hours, communities and threads were angriest. Each view also comes as CSV."""

from typing import Annotated, Any, Literal

from litestar import Response, Router
from litestar.di import Provide
from litestar.params import FromQuery, QueryParameter

from hackles.console.api.parameters import HOUR, Hours, period_length
from hackles.console.api.spreadsheets import csv_reply
from hackles.console.context import ConsoleContext
from hackles.console.queries.tone import Span
from hackles.console.tone_figures import ranked, usual_tone
from hackles.schemas.emotions import EMOTIONS
from hackles.web.api import Injected, Page, paging, reads, with_total
from hackles.web.application import refusal

WEEK = 7 * 24 * HOUR
SHORTEST_PERIOD = 600
Time = Annotated[int | None, QueryParameter(ge=0, lt=2**32)]
Format = Annotated[Literal["json", "csv"], QueryParameter(name="format")]
_MEASURES = ("comments", "anger", "hostile")


def _span(
    console: Injected[ConsoleContext],
    community: Injected[str],
    hours: Hours = 24,
    start: Time = None,
    end: Time = None,
    utc_offset: Annotated[int, QueryParameter(gt=-86_400, lt=86_400)] = 0,
) -> Span:
    end = console.tone.event_time() + 1 if end is None else end
    length = HOUR * hours if start is None else end - start
    if length <= 0:
        raise refusal(422, "`start` must be before `end`.")
    step = period_length(length, SHORTEST_PERIOD)
    if start is None:  # from the start of a period
        start = max(0, (end - length + utc_offset) // step * step - utc_offset)
    return Span(community, start, end, utc_offset, step)


@reads("/")
def periods(
    console: Injected[ConsoleContext], span: Injected[Span], form: Format = "json"
) -> Response[Any]:
    """Each emotion's mean in each period, and what is usual over a week or the whole span."""
    start, step = span.start - (span.start + span.utc_offset) % span.step, span.step
    every = console.tone.periods(span._replace(start=min(start, span.end - WEEK)))
    shown = [period for period in every if period["time"] >= start]
    if form == "csv":
        named = [period | dict(zip(EMOTIONS, period["tone"], strict=True)) for period in shown]
        ends = [period | {"end": period["time"] + step} for period in named]
        return csv_reply("periods", span, ends, "time", "end", "comments", "hostile", *EMOTIONS)
    usual = usual_tone(every)
    peak = next((period["time"] for period in ranked(shown, "anger")), None)
    gaps, _ = console.health.gaps(span.subreddit, start, Page())
    found = {"start": start, "end": span.end, "step": step, "periods": shown, "peak": peak}
    return Response(found | usual | {"gaps": console.with_display(gaps)})


@reads("/hours")
def angriest_hours(
    console: Injected[ConsoleContext],
    span: Injected[Span],
    page: Injected[Page],
    form: Format = "json",
) -> Response[Any]:
    """Hours, angriest first. Those with few comments come last."""
    found = ranked(console.tone.hours(span), "anger")
    if form == "csv":
        return csv_reply("hours", span, found, "time", *_MEASURES)
    return with_total(page.of(found), len(found))


@reads("/communities")
def communities(
    console: Injected[ConsoleContext],
    span: Injected[Span],
    page: Injected[Page],
    sort: FromQuery[Literal["anger", "hostile", "change", "comments"]] = "anger",
    form: Format = "json",
) -> Response[Any]:
    """Communities side by side. `change` is in anger, against the same length of time before."""
    earlier = console.tone.communities(
        span._replace(start=2 * span.start - span.end, end=span.start)
    )
    before = {row["subreddit"]: row["anger"] for row in earlier if not row["few"]}
    found = console.with_display(console.tone.communities(span))
    for row in found:
        known = row["subreddit"] in before
        row["change"] = round(row["anger"] - before[row["subreddit"]], 4) if known else None
    if form == "csv":
        names = "subreddit", "display", *_MEASURES, "change"
        return csv_reply("communities", span, ranked(found, sort), *names)
    leaders = {
        name: next((row for row in ranked(found, name) if row[name] and not row["few"]), None)
        for name in ("anger", "hostile", "change")
    }
    listed = page.of(ranked(found, sort))
    return with_total({"communities": listed, "leaders": leaders}, len(found))


@reads("/threads")
def threads_behind(
    console: Injected[ConsoleContext],
    span: Injected[Span],
    page: Injected[Page],
    sort: FromQuery[Literal["anger", "hostile"]] = "anger",
    form: Format = "json",
) -> Response[Any]:
    """The threads that added most to a span's anger or attacks, measured within that span."""
    found = console.tone.threads(span, by_attacks=sort == "hostile")
    listed = console.with_display(found if form == "csv" else page.of(found))
    titles = console.incidents.titles([row["thread_id"] for row in listed])
    listed = [row | {"title": titles.get(row["thread_id"], "")} for row in listed]
    if form == "csv":
        return csv_reply("threads", span, listed, "thread_id", "subreddit", "title", *_MEASURES)
    return with_total(listed, len(found))


HANDLERS = [
    Router(
        "/tone",
        route_handlers=[periods, angriest_hours, communities, threads_behind],
        dependencies=paging(50) | {"span": Provide(_span, sync_to_thread=True)},
    )
]
