"""`export` and `status`: the commands that read the store."""

import json
import sys
from contextlib import AbstractContextManager, closing
from typing import TYPE_CHECKING, Any

import click

from hackles.app.platforms import describe
from hackles.app.slices import within
from hackles.cli import inputs, options
from hackles.cli.text import moment
from hackles.formatting import counted
from hackles.schemas.slices import EVERYTHING

if TYPE_CHECKING:
    from hackles.schemas.tables import Reader

TABLES = (
    "comments",
    "posts",
    "threads",
    "features",
    "forecasts",
    "labels",
    "alerts",
    "actions",
    "dead-letters",
    "gaps",
    "screenings",
    "verdicts",
)
_SHOWN = 20


@click.command()
@click.argument("table", type=click.Choice(TABLES, case_sensitive=False))
@inputs.form
@inputs.part
@click.option("--features", is_flag=True, help="With forecasts: add what each was made from.")
@options.store
@options.config
def export(table: str, form: str, features: bool, **flags: Any) -> None:
    """Print a stored table, as JSON lines by default."""
    from hackles.streams.files.writers import WRITERS

    inputs.require_file_for(form, table)
    if (part := inputs.pop_slice(flags)) != EVERYTHING and table == "dead-letters":
        raise click.UsageError(
            "A dead letter has no time and no subreddit, so it cannot be sliced."
        )
    if features and table != "forecasts":
        raise click.UsageError("--features goes with `export forecasts`.")
    report = "forecasts-with-features" if features else table
    with reader("export", flags) as read, closing(within(read, part)(report)) as blocks:
        WRITERS[form](blocks, sys.stdout.buffer)
    sys.stdout.buffer.flush()


@click.command()
@options.as_json
@options.store
@options.config
def status(as_json: bool, **flags: Any) -> None:
    """Show what is stored, the live lag, jobs, gaps and models."""
    from hackles.schemas.tables import rows

    with reader("status", flags) as read:
        (report,), subreddits, models, gaps = (
            rows(read(name)) for name in ("totals", "subreddits", "models", "gap-reasons")
        )
        report |= rows(read("feed", shard=""))[0]
        report["jobs"], report["polls"] = rows(read("jobs")), rows(read("polls"))
    for name in ("comments", "threads", "alerts"):
        report[name] = sum(subreddit[name] for subreddit in subreddits)
    report |= {"models": models, "gaps": gaps, "subreddits": subreddits}
    click.echo(json.dumps(report) if as_json else "\n".join(_describe(report)))


def reader(command: str, flags: dict[str, Any]) -> "AbstractContextManager[Reader]":
    from hackles.app.settings import load_settings
    from hackles.app.stores import reading

    settings = load_settings(**flags)
    return reading(settings, command)


def _describe(report: dict[str, Any]) -> list[str]:
    totals = ("comment", "thread", "alert", "dead letter")
    lines = ["Stored  " + ", ".join(counted(report[f"{n.replace(' ', '_')}s"], n) for n in totals)]
    if report["unfinished_replays"]:
        lines.append("Replay  still running, or interrupted; the same command completes it")
    lines += [*_feed_lines(report), *_poll_lines(report["polls"]), *_job_lines(report["jobs"])]
    lines.append(f"Gaps    {len(report['gaps']) or 'none'}")
    for gap in report["gaps"][-5:]:
        lines.append(
            f"        {describe(gap['subreddit']).display if gap['subreddit'] else 'all'}: "
            f"{moment(gap['start'])} to {moment(gap['end'])}, {gap['reason']}"
        )
    for model in report["models"]:
        lines.append(f"Model   {model['name']} scored {counted(model['comments'], 'comment')}")
    if subreddits := report["subreddits"]:
        width = max(24, *(len(row["subreddit"]) for row in subreddits[:_SHOWN]))
        lines += [
            "",
            f"{'Community':{width}}{'Comments':>10}{'Threads':>9}{'Alerts':>8}  Latest comment",
        ]
        lines += [
            row["subreddit"].ljust(width)
            + f"{row['comments']:10,}{row['threads']:9,}{row['alerts']:8,}  "
            + moment(row["last_comment_utc"])
            for row in subreddits[:_SHOWN]
        ]
    if len(subreddits) > _SHOWN:
        lines.append(f"and {len(subreddits) - _SHOWN:,} more; --json lists all")
    return lines


def _feed_lines(report: dict[str, Any]) -> list[str]:
    if not report["last_poll"]:
        return ["Live    nothing has been watched"]
    trouble = {
        "stalled": "; STALLED",
        "late": "; LATE: comments arrive long after they were written",
        "refused": f"; REFUSING its records: {'; '.join(report['refusal_reasons'])}",
    }.get(report["feed"], "")
    poll = f"last poll at {moment(report['last_poll'])}"
    return [f"Live    {poll}, lag {report['lag_seconds']:,} s{trouble}"]


def _poll_lines(polls: list[dict[str, Any]]) -> list[str]:
    lines = [
        f"        {describe(poll['subreddit']).display} cannot be read: {poll['problem']}"
        for poll in polls
        if poll["state"] != "live"
    ]
    totals = {n: sum(poll[f"{n}s_waiting"] for poll in polls) for n in ("thread", "label")}
    if waiting := [counted(total, noun) for noun, total in totals.items() if total]:
        lines.append(f"        still to fetch: {' and '.join(waiting)}")
    return lines


def _job_lines(jobs: list[dict[str, Any]]) -> list[str]:
    running = [job["job"] for job in jobs if job["state"] == "running"]
    lines = [f"Jobs    running: {', '.join(running) or 'none'}"] * bool(jobs)
    for job in jobs:
        if job["problem"] or job["state"] in ("failing", "stuck"):
            lines.append(f"        {job['job']} ({job['state']}): {job['problem']}".rstrip(": "))
        if job["skipped"]:
            lines.append(f"        {job['job']} skipped {job['skipped']}")
    return lines
