"""`demo`, `watch` and `replay`: the commands that run the pipeline."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from hackles.app.platforms import describe
from hackles.cli import inputs, options
from hackles.cli.forecasts import explained, forecast_text
from hackles.cli.results import reader
from hackles.cli.text import moment
from hackles.clock import SYSTEM_CLOCK
from hackles.formatting import counted, plain
from hackles.schemas.errors import HacklesError
from hackles.schemas.slices import Slice

if TYPE_CHECKING:
    from hackles.agents.ingest.results import Announce
    from hackles.app.dumps import Dumps, Replayed
    from hackles.app.settings import Settings
    from hackles.schemas.records import Alert


@click.command()
@click.option("--data", metavar="DIR", help="Keep the results in this folder.")
@click.option(
    "--serve/--no-serve", default=None, help="Then serve the console.  [default: in a terminal]"
)
@options.console
@options.publish
@options.model
@options.alert_heat
def demo(data: str | None, serve: bool | None, kafka: str | None, **flags: Any) -> None:
    """Play a synthetic day through the real pipeline, and show it in the console."""
    from tempfile import TemporaryDirectory

    from msgspec.structs import replace

    from hackles.app.demo import synthetic_dump
    from hackles.app.dumps import Dumps
    from hackles.app.settings import load_settings

    with TemporaryDirectory(prefix="hackles-demo-") as scratch:
        settings = load_settings(data=data or scratch, kafka=kafka, **flags)
        # The user's own console may be running, and public.
        settings = replace(settings, console_host="127.0.0.1", console_url="", console_users={})
        dump = synthetic_dump(scratch, ends_now=bool(kafka))
        click.echo(
            "A synthetic day in seven made-up communities and six languages. Most threads stay "
            "calm. A few turn angry, and one has a fight in a single branch.\n"
            "Nothing here is from Reddit, so the links lead nowhere.\n",
            err=True,
        )
        run_replay(Dumps([dump]), settings, None if kafka else _print_alert)
        if kafka:
            return
        click.echo("\nThe comments most likely to split the votes:\n", err=True)
        with reader("demo", {"data": settings.data}) as read:
            for forecast in explained(read, [], None, top=2):
                click.echo(forecast_text(forecast))
        if sys.stdout.isatty() if serve is None else serve:
            from hackles.app import console

            click.echo("Press Ctrl-C to stop.", err=True)
            with suppress(KeyboardInterrupt):
                console.serve(settings)
        else:
            click.echo("`hackles demo --serve` shows all this in the web console.", err=True)
    click.echo(
        f"Look closer with `hackles export threads --data {data}`."
        if data
        else "Nothing was kept. Add `--data DIR` to keep the results for `export` and `status`.",
        err=True,
    )


@click.command()
@click.argument("subreddits", metavar="[COMMUNITY]...", nargs=-1)
@options.store
@options.console
@options.model
@options.alert_heat
@options.learn
@options.config
def watch(subreddits: tuple[str, ...], **flags: Any) -> None:
    """Monitor communities live, with alerts and the console.

    COMMUNITY is a subreddit, or the address of a Lemmy community or of a Discourse forum or
    category. With none, it takes those in the settings. With the setting `push_token`, it also
    takes what a feed sends over HTTP.
    """
    from hackles.app import watch as runner
    from hackles.app.settings import load_settings

    settings = load_settings(**flags)
    try:
        runner.watch(watched(subreddits, settings), settings, _print_live_alert)
    except KeyboardInterrupt:
        click.echo("Stopped. The same command carries on from here.", err=True)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=inputs.HISTORY)
@inputs.part
@inputs.column
@inputs.site
@click.option("--notify", is_flag=True, help="Send its alerts by the routes in the settings.")
@options.store
@options.publish
@options.model
@options.alert_heat
@options.learn
@options.config
def replay(files: tuple[str, ...], notify: bool, **flags: Any) -> None:
    """Run files of comments through the pipeline, then exit.

    FILE holds comments or posts, in any order: a dump, a saved thread, a JSON array, CSV, Parquet
    or a ConvoKit corpus. It may be compressed, or - for standard input. If a replay is
    interrupted, the same command completes it.
    """
    from hackles.app.settings import load_settings

    for name in ("clickhouse", "model", "device", "alert_heat", "learn"):
        if flags["kafka"] and flags[name] is not None:
            raise click.UsageError(f"With --kafka, `{name}` is a setting of the workers.")
    dumps, settings = inputs.pop_dumps(files, flags), load_settings(**flags)
    if not notify:
        run_replay(dumps, settings, None if flags["kafka"] else _print_alert)
        return
    if flags["kafka"]:
        raise click.UsageError("A cluster sends no messages for a replay: leave out --notify.")
    from hackles.app.alerts import Routing, notify_of_replay

    routing, threads = Routing(settings), set[str]()
    run_replay(dumps, settings, _print_alert, threads)
    if failed := notify_of_replay(settings, routing, threads):
        raise HacklesError(f"{counted(failed, 'message')} not sent. The same command tries again.")


def run_replay(
    dumps: "Dumps",
    settings: "Settings",
    announce: "Announce | None",
    threads: set[str] | None = None,
) -> None:
    """With nobody to `announce` alerts to, the files go to Kafka."""
    started = SYSTEM_CLOCK.monotonic()
    if announce:
        from hackles.app.replay import replay

        summarise(replay(dumps, settings, announce, threads), dumps.part, started)
    else:
        from hackles.app.publish import publish

        summarise(publish(dumps, settings), dumps.part, started, "published")


def summarise(replayed: "Replayed", part: Slice, started: float, done: str = "stored") -> None:
    counts, letters, damage, notes = replayed
    alerts = f"{counted(counts['alerts'], 'alert')}, " if done == "stored" else ""
    click.echo(
        f"{done.title()} {counted(counts['comments'], 'comment')} and "
        f"{counted(counts['posts'], 'post')} in {SYSTEM_CLOCK.monotonic() - started:.1f} s: "
        f"{alerts}{counted(counts['dead letters'], 'dead letter')}, "
        f"{counted(counts['repeats'], 'repeat')} skipped.",
        err=True,
    )
    for note in notes:
        click.echo(f"  {note}", err=True)
    if counts["forgotten"]:
        click.echo(f"  Left out {counts['forgotten']:,} that `hackles forget` erased.", err=True)
    for letter in letters:
        click.echo(f"  {plain(letter.source)}: {letter.reason}", err=True)
    if counts["dead letters"] > len(letters):
        click.echo("  `hackles export dead-letters` lists the rest.", err=True)
    if not any(counts[name] for name in ("comments", "posts", "repeats", "forgotten")):
        when = " in that span of time" * part.is_timed
        click.echo(f"The input has no posts or comments{when}.", err=True)
    if damage:
        raise HacklesError("\n".join(map(str, damage)) + f" What came before it is {done}.")


def watched(typed: Iterable[str], settings: "Settings") -> list[str]:
    if names := inputs.names_to_watch(typed) or list(settings.policies().own):
        return names
    if settings.push_token:
        return []
    raise click.UsageError("Name a subreddit or a community's address, or run `hackles init`.")


def _print_live_alert(alert: "Alert", title: str) -> None:
    """A log would keep a title that Hackles must erase."""
    _print_alert(alert, title if sys.stdout.isatty() else "")


def _print_alert(alert: "Alert", title: str) -> None:
    from tqdm import tqdm

    community = describe(alert.subreddit)
    anger = "shared anger" if alert.shared else f"angry {community.thread_noun}"
    what = "fight" if alert.kind == "fight" else f"{anger}, heat {alert.heat:.1f}"
    heading = f"ALERT {moment(alert.at)}  {community.display}  {what}"
    lines = [
        click.style(heading, fg="red" if alert.kind == "fight" else "yellow", bold=True),
        plain(title) or f"{community.thread_noun.title()} {alert.thread_id}",
        *alert.reasons,
        alert.link,
    ]
    with tqdm.external_write_mode(sys.stdout):
        click.echo("\n  ".join(lines) + "\n")
