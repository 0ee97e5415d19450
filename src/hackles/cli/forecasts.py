"""`explain` and `models`: forecasts, and the models behind them."""

import json
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from hackles.app.platforms import describe, target_name
from hackles.cli import options
from hackles.cli.results import reader
from hackles.cli.text import figure, moment, table
from hackles.formatting import plain
from hackles.schemas.erasure import COMMENT
from hackles.schemas.errors import HacklesError

if TYPE_CHECKING:
    from hackles.schemas.tables import Reader

_SHOWN = ("id", "thread_id", "subreddit", "horizon", "at", "probability", "model", "link")


@click.command()
@click.argument("comments", metavar="[COMMENT]...", nargs=-1)
@click.option("--horizon", type=click.Choice([0, 5, 15, 60]), help="[default: the latest]")
@click.option("--top", type=click.IntRange(1, 1000), default=10, show_default=True)
@options.as_json
@options.store
@options.config
def explain(
    comments: tuple[str, ...], horizon: int | None, top: int, as_json: bool, **flags: Any
) -> None:
    """Say why comments are forecast to be controversial, and if they are part of a fight.

    COMMENT is a comment's id or address. With none, it explains the --top highest forecasts.
    """
    from hackles.analysis.explain_hostility import FIELDS

    ids = list(dict.fromkeys(map(_comment_id, comments)))
    with reader("explain", flags) as read:
        found = list(explained(read, ids, horizon, top))
    for forecast in found:
        shown = {name: forecast[name] for name in (*_SHOWN, "reasons", *FIELDS)}
        click.echo(json.dumps(shown) if as_json else forecast_text(forecast))
    if missing := set(ids) - {forecast["id"] for forecast in found}:
        raise HacklesError(f"The store has no such forecast for {', '.join(sorted(missing))}.")
    if not found:
        click.echo("The store has no forecasts.", err=True)


def _comment_id(typed: str) -> str:
    if name := target_name(typed.strip(), "comment"):
        return name.removeprefix(COMMENT)
    raise HacklesError(f"{plain(typed)!r} is not a comment's id or address.")


def explained(
    read: "Reader", ids: list[str], horizon: int | None, top: int
) -> Iterator[dict[str, Any]]:
    from hackles.analysis.explain import Explainer
    from hackles.models.forecast.boosted import load_starter
    from hackles.schemas.tables import rows

    horizons = [0, 5, 15, 60] if horizon is None else [horizon]
    ids = ids or [row["id"] for row in rows(read("highest", horizons=horizons, most=top))]
    found = {row["id"]: row for row in rows(read("comment-forecasts", ids=ids, horizons=horizons))}
    hostility = {row["id"]: row for row in rows(read("comment-hostility", ids=ids))}
    explainer = Explainer(read, load_starter(), describe)
    for row in filter(None, map(found.get, ids)):
        link = describe(row["subreddit"]).link(row["thread_id"], row["id"])
        yield row | hostility[row["id"]] | {"reasons": explainer.reasons(row), "link": link}


def forecast_text(forecast: dict[str, Any]) -> str:
    from hackles.analysis.explain_hostility import hostility_lines

    when = f"after {forecast['horizon']} minutes" if forecast["horizon"] else "on arrival"
    community = describe(forecast["subreddit"])
    heading, reasons = f"{community.display}  {forecast['id']}", list[str]()
    if community.has_votes:
        heading = f"{forecast['probability']:.0%} chance of controversy {when}  {heading}"
        reasons = forecast["reasons"] or ["Nothing about it stands out"]
    lines = [
        click.style(heading, bold=True),
        *reasons,
        *hostility_lines(forecast),
        forecast["link"],
    ]
    return "\n  ".join(lines) + "\n"


@click.group(invoke_without_command=True)
@options.as_json
@options.store
@options.config
@click.pass_context
def models(context: click.Context, /, as_json: bool, **flags: Any) -> None:
    """List the forecast models' versions, or roll one back."""
    context.obj = flags
    if context.invoked_subcommand:
        return
    from hackles.analysis.enough import FEWEST_FLAGS
    from hackles.app.settings import load_settings
    from hackles.models.forecast.card import read_card
    from hackles.schemas.tables import rows

    starter = read_card()["name"]
    with reader("models", flags) as read:
        runs, online = (rows(read(name, starter=starter)) for name in ("retrainings", "online"))
        accuracy = rows(read("accuracy", fewest=FEWEST_FLAGS))
    in_use = next((run["version"] for run in reversed(runs) if run["promoted"]), 0)
    in_use *= load_settings(**flags).learn
    if as_json:
        report = {"starter": starter, "in_use": in_use, "retrainings": runs, "online": online}
        click.echo(json.dumps(report | {"accuracy": accuracy}))
        return
    click.echo(f"In use: version {in_use}. Version 0 is {starter} alone.")
    if runs:
        click.echo("\n" + retrainings_table(runs))
    if online:
        head = "Online model", "Labels", "Odds against the periodic", "In use", "Drifts", "Updated"
        cells = (
            (
                describe(o["subreddit"]).display,
                o["labels"],
                f"{o['odds']:.2f}",
                f"{o['odds_in_use']:.2f}",
                o["drifts"],
                moment(o["at"]),
            )
            for o in online
        )
        click.echo("\n" + table(head, cells))
    if accuracy:
        click.echo("\n" + _accuracy_table(accuracy))


def _accuracy_table(communities: Iterable[dict[str, Any]]) -> str:
    head = "Accuracy at 60 minutes", "Labels", "Controversial", "Forecast to be", "ROC-AUC"
    cells = (
        (
            *(describe(one["subreddit"]).display, one["labels"], one["controversial"]),
            f"{one['expected']:.0f}",
            "too little data" if one["auc"] is None else figure(one["auc"]),
        )
        for one in communities
    )
    return table(head, cells)


def retrainings_table(runs: Iterable[dict[str, Any]]) -> str:
    def cells(run: dict[str, Any]) -> tuple[object, ...]:
        tested = (
            f"{figure(run[f'incumbent_{name}'], digits)} to {figure(run[name], digits)}"
            if run[name] is not None
            else ""
            for name, digits in (("auc", 3), ("loss", 4))
        )
        outcome = "promoted" if run["promoted"] else "not promoted"
        note = f"{outcome}: {run['note']}" if run["version"] == run["number"] else run["note"]
        return run["version"], moment(run["at"]), run["labels"] or "", *tested, note

    head = "Version", "From", "Labels", "ROC-AUC, old to new", "Log loss, old to new", "Outcome"
    return table(head, map(cells, runs))


@models.command()
@click.argument("version", type=click.IntRange(0), required=False)
@options.store
@options.config
@click.pass_obj
def rollback(outer: dict[str, Any], /, version: int | None, **flags: Any) -> None:
    """Put an earlier version in use: VERSION, or the one before. 0 is the starter alone."""
    from hackles.app.models import roll_back
    from hackles.app.settings import load_settings

    settings = load_settings(**{name: flags[name] or outer[name] for name in flags})
    click.echo(f"Version {roll_back(settings, version).version} is in use for new comments.")
