"""`export` and `status`: the commands that read the store."""

import json
import sys
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hackles.cli import options
from hackles.cli.text import moment
from hackles.clock import SYSTEM_CLOCK
from hackles.formatting import counted
from hackles.schemas.errors import HacklesError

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
@click.option(
    "--format", "form", type=click.Choice(["jsonl", "csv", "excel", "parquet"]), default="jsonl"
)
@click.option("--features", is_flag=True, help="With forecasts: add what each was made from.")
@options.store
@options.config
def export(table: str, form: str, features: bool, **flags: Any) -> None:
    """Print a stored table, as JSON lines by default."""
    from hackles.streams.files.writers import WRITERS

    if form == "parquet" and sys.stdout.isatty():
        raise HacklesError(f"Parquet is not text. Send it to a file: > {table}.parquet")
    if features and table != "forecasts":
        raise click.UsageError("--features goes with `export forecasts`.")
    report = "forecasts-with-features" if features else table
    with reader("export", flags) as read, closing(read(report)) as blocks:
        WRITERS[form](blocks, sys.stdout.buffer)
    sys.stdout.buffer.flush()


@click.command()
@options.as_json
@options.store
@options.config
def status(as_json: bool, **flags: Any) -> None:
    """Show what is stored, the live lag, gaps and models."""
    from hackles.schemas.tables import rows

    with reader("status", flags) as read:
        (report,), subreddits, models, gaps = (
            rows(read(name)) for name in ("totals", "subreddits", "models", "gaps")
        )
    for name in ("comments", "threads", "alerts"):
        report[name] = sum(subreddit[name] for subreddit in subreddits)
    report["lag_seconds"] = report["last_poll"] and SYSTEM_CLOCK.now() - report["last_poll"]
    report |= {"models": models, "gaps": gaps, "subreddits": subreddits}
    click.echo(json.dumps(report) if as_json else "\n".join(_describe(report)))


def reader(command: str, flags: dict[str, Any]) -> "AbstractContextManager[Reader]":
    from hackles.app.settings import load_settings
    from hackles.app.stores import reading
    from hackles.storage.folder import Folder

    settings = load_settings(**flags)
    return reading(Folder(Path(settings.data)), settings.clickhouse, command)


def _describe(report: dict[str, Any]) -> list[str]:
    totals = ("comment", "thread", "alert", "dead letter")
    lines = ["Stored  " + ", ".join(counted(report[f"{n.replace(' ', '_')}s"], n) for n in totals)]
    if report["unfinished_replays"]:
        lines.append("Replay  still running, or interrupted; the same command completes it")
    lines.append(
        f"Live    last poll {report['lag_seconds']:,} s ago, at {moment(report['last_poll'])}"
        if report["last_poll"]
        else "Live    nothing has been watched"
    )
    lines.append(f"Gaps    {len(report['gaps']) or 'none'}")
    for gap in report["gaps"][-5:]:
        lines.append(
            f"        r/{gap['subreddit']}: {moment(gap['start'])} to {moment(gap['end'])}"
        )
    for model in report["models"]:
        lines.append(f"Model   {model['name']} scored {counted(model['comments'], 'comment')}")
    if subreddits := report["subreddits"]:
        lines += [
            "",
            f"{'Subreddit':24}{'Comments':>10}{'Threads':>9}{'Alerts':>8}  Latest comment",
        ]
        lines += [
            f"{row['subreddit']:24}{row['comments']:10,}{row['threads']:9,}{row['alerts']:8,}  "
            + moment(row["last_comment_utc"])
            for row in subreddits[:_SHOWN]
        ]
    if len(subreddits) > _SHOWN:
        lines.append(f"and {len(subreddits) - _SHOWN:,} more; --json lists all")
    return lines
