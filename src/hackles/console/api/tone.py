"""Which periods, hours, communities and threads were angriest. Each view also comes as CSV."""

import io
from datetime import datetime, timedelta, timezone
from math import sqrt
from statistics import fmean
from typing import Annotated, Any, Literal

from litestar import Response, Router
from litestar.di import Provide
from litestar.params import FromQuery, QueryParameter

from hackles.console.api.parameters import HOUR, Hours, period_length
from hackles.console.context import ConsoleContext
from hackles.console.queries.tone import Span
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.tables import Block, Rows
from hackles.streams.files.writers import write_excel_csv
from hackles.web.api import Injected, Page, paging, reads, with_total
from hackles.web.application import refusal

WEEK = 7 * 24 * HOUR
SHORTEST_PERIOD = 600
PRIOR_COMMENTS = 20
"""In a ranking, each row counts as if it also had this many average comments."""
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
        return _csv("periods", span, ends, "time", "end", "comments", "hostile", *EMOTIONS)
    usual = _usual(every)
    peak = next((period["time"] for period in _ranked(shown, "anger")), None)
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
    ranked = _ranked(console.tone.hours(span), "anger")
    if form == "csv":
        return _csv("hours", span, ranked, "time", *_MEASURES)
    return with_total(page.of(ranked), len(ranked))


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
        return _csv("communities", span, _ranked(found, sort), *names)
    leaders = {
        name: next((row for row in _ranked(found, name) if row[name] and not row["few"]), None)
        for name in ("anger", "hostile", "change")
    }
    listed = page.of(_ranked(found, sort))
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
    titles = console.threads.titles([row["thread_id"] for row in listed])
    listed = [row | {"title": titles.get(row["thread_id"], "")} for row in listed]
    if form == "csv":
        return _csv("threads", span, listed, "thread_id", "subreddit", "title", *_MEASURES)
    return with_total(listed, len(found))


def _mean(rows: Rows, name: str) -> float | None:
    """Over the rows' comments."""
    known = [row for row in rows if row[name] is not None]
    return fmean([r[name] for r in known], [r["comments"] for r in known]) if known else None


def _usual(periods: Rows) -> dict[str, Any]:
    weights = [period["comments"] for period in periods]
    tones = zip(*(period["tone"] for period in periods), strict=True)
    variance = (_mean(periods, "squares") or 0) - (_mean(periods, "anger") or 0) ** 2
    for period in periods:
        del period["squares"]
    return {
        "usual": [fmean(values, weights) for values in tones],
        "usual_hostile": _mean(periods, "hostile"),
        "anger_spread": sqrt(max(0, variance)),
    }


def _ranked(rows: Rows, name: str) -> Rows:
    """Highest first, but a few comments cannot put a row on top. A change counts either way."""
    prior = PRIOR_COMMENTS * (_mean(rows, name) or 0) if name in ("anger", "hostile") else 0

    def rank(row: dict[str, Any]) -> tuple[bool, bool, float]:
        total = row["comments"] * abs(row[name] or 0) + prior
        return row[name] is None, row["few"], -total / (row["comments"] + PRIOR_COMMENTS)

    return sorted(rows, key=rank)


def _csv(view: str, span: Span, rows: Rows, *names: str) -> Response[bytes]:
    zone = timezone(timedelta(seconds=span.utc_offset))
    columns = [[row[name] for row in rows] for name in names]
    for name, column in zip(names, columns, strict=True):
        if name in ("time", "end"):
            column[:] = [datetime.fromtimestamp(time, zone).isoformat() for time in column]
    types = ["String" if column and isinstance(column[0], str) else "Float64" for column in columns]
    write_excel_csv([Block(list(names), types, columns)], out := io.BytesIO())
    saved = {"Content-Disposition": f'attachment; filename="hackles-tone-{view}.csv"'}
    return Response(out.getvalue(), media_type="text/csv", headers=saved)


HANDLERS = [
    Router(
        "/tone",
        route_handlers=[periods, angriest_hours, communities, threads_behind],
        dependencies=paging(50) | {"span": Provide(_span, sync_to_thread=True)},
    )
]
