"""`init`, `doctor` and `alert test`: from nothing to a test alert."""

import os
import secrets
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from hackles.app.platforms import describe
from hackles.cli import options
from hackles.cli.inputs import names_to_watch, subreddit_names
from hackles.clock import SYSTEM_CLOCK
from hackles.schemas.errors import HacklesError

if TYPE_CHECKING:
    from hackles.app.settings import Settings

Answer = TypeVar("Answer")
_HEADER = """\
# Hackles's settings. It holds secrets: keep it to yourself. See docs/operators/configuration.md.
# Add settings here at the top. One below a [subreddits.name] line is for that subreddit alone.
"""
_WHERE = """\
Where is your community? Name one or more:
  on Reddit     r/news
  on Lemmy      https://lemmy.example/c/news
  on Discourse  https://forum.example, or the address of a category"""
_MAY_TRAIN = """
Hackles works as it comes. It can also adapt its forecasts to your communities, by training on their
comments and votes on this machine."""
_NO_SOURCE = """
There is no live source for {names}, so no alert can come from there yet.
Reddit gives out no new API keys. A feed of your own can send comments with the `push_token` in the
file (docs/operators/push.md), and `hackles backtest FILE` works on saved ones.
"""


@click.command()
@options.config
def init(config: str | None) -> None:
    """Answer a few questions, and get a settings file and a test alert."""
    import tomli_w

    from hackles.app.settings import load_settings, settings_path

    path = settings_path(config)
    if path.exists():
        raise HacklesError(f"{path} is already there. Edit it, or name a new file with --config.")
    if not os.access(path.parent, os.W_OK):
        raise HacklesError(f"Cannot write in {path.parent.absolute()}.")
    click.echo("Press Enter to skip a question. Secrets are not shown as you paste them.\n")
    click.echo(_WHERE)
    subreddits = _ask("Your communities", _communities)
    on_reddit = [name for name in subreddits if describe(name).platform == "Reddit"]
    values = _ask_for_reddit() if on_reddit else {}
    click.echo(_MAY_TRAIN + " On Reddit, that needs Reddit's permission." * bool(on_reddit))
    values["learn"] = click.confirm("May your team train on its communities' data?", default=False)
    click.echo("\nIn Discord: Edit Channel, Integrations, Webhooks, New Webhook, Copy Webhook URL.")
    if address := _ask(
        "A Discord or Slack webhook's address, or any apprise address", _route, True
    ):
        values["notify"] = [address]
    click.echo()
    if zone := _ask("Your time zone, like Europe/Paris", _setting("timezone")):
        values["timezone"] = zone
    if quiet := _ask("Quiet hours, like 23:00-07:00", _setting("quiet_hours")):
        values["quiet_hours"] = quiet
    values["subreddits"] = {name: {} for name in subreddits}
    with open(path, "x", encoding="utf-8", opener=lambda p, how: os.open(p, how, 0o600)) as file:
        file.write(_HEADER + tomli_w.dumps(values))
    click.echo(f"\nWrote {path}.")
    if address and click.confirm("Send a test alert now?", default=True):
        _send_test(load_settings(str(path)), subreddits[:1])
    if "push_token" in values:
        click.echo(_NO_SOURCE.format(names=", ".join(describe(n).display for n in on_reddit)))
    flag = f" --config {config}" if config else ""
    click.echo(f"Next: `hackles doctor{flag}` checks everything, and `hackles watch{flag}` starts.")


def _ask_for_reddit() -> dict[str, Any]:
    click.echo(
        "\nIf you have a Reddit app, its id and secret are at https://www.reddit.com/prefs/apps."
    )
    if not (client := _ask("The app's id", str)):
        return {"push_token": secrets.token_hex(16)}
    return {
        "reddit_client_id": client,
        "reddit_client_secret": _ask("The app's secret", str, True),
        "reddit_username": _ask("Your Reddit user name", _setting("reddit_username")),
    }


def _ask(question: str, read: Callable[[str], Answer], secret: bool = False) -> Answer:
    while True:
        try:
            typed = click.prompt(question, default="", show_default=False, hide_input=secret)
            return read(typed.strip())
        except HacklesError as error:
            click.echo(f"  {error}")


def _communities(typed: str) -> list[str]:
    if names := names_to_watch(typed.replace(",", " ").split()):
        return names
    raise HacklesError("Name at least one, like r/news or https://lemmy.example/c/news.")


def _route(typed: str) -> str:
    from hackles.agents.alerting.routes import service

    if typed:
        service(typed, "That")
    return typed


def _setting(name: str) -> Callable[[str], str]:
    from hackles.app.settings import Settings, convert

    def read(typed: str) -> str:
        if typed:
            convert({name: typed}, Settings, "your answer")
        return typed

    return read


@click.command()
@click.option("--kafka", metavar="HOST:PORT", help="Check this Kafka too, and make its topics.")
@options.store
@options.config
def doctor(**flags: Any) -> None:
    """Check the settings, the store, the model, each community and the alert addresses."""
    from hackles.app.doctor import examine
    from hackles.app.settings import load_settings

    problems = 0
    for name, mark, found in examine(load_settings(**flags), kafka=bool(flags["kafka"])):
        colour = {"ok": "green", "WARNING": "yellow", "PROBLEM": "red"}[mark]
        click.echo(f"{click.style(mark.ljust(7), fg=colour)} {name}: {found}")
        problems += mark == "PROBLEM"
    if problems:
        raise HacklesError("Mend what is marked PROBLEM, and run this again.")


@click.group()
def alert() -> None:
    """Try out alerts."""


@alert.command()
@options.subreddit
@options.config
def test(subreddit: tuple[str, ...], config: str | None) -> None:
    """Send a sample alert by each route in the settings, even in shadow mode."""
    from hackles.app.settings import load_settings

    settings = load_settings(config)
    _send_test(settings, subreddit_names(subreddit) or list(settings.policies().own) or [""])


def _send_test(settings: "Settings", subreddits: list[str]) -> None:
    from hackles.agents.alerting.messages import MessageWriter
    from hackles.app.alerts import Routing

    routing, failed = Routing(settings), 0
    writer = MessageWriter(settings.console_address(), describe)
    routes = {route.name: (name, route) for name in subreddits for route in routing.of(name)}
    if not routes:
        raise HacklesError(
            "Modmail needs a subreddit: name one with --subreddit."
            if settings.modmail
            else "The settings name no route. Add `notify`, `webhook` or `modmail`."
        )
    for name, route in routes.values():
        try:
            route.send(writer.test(name or "example", SYSTEM_CLOCK.now()))
            click.echo(f"Sent a test alert to {route.name}.")
        except HacklesError as error:
            click.echo(f"Could not send to {route.name}: {error}", err=True)
            failed += 1
    if failed:
        raise HacklesError("Check the address, and run `hackles alert test`.")
