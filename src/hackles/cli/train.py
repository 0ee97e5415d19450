"""`train`: retraining on a store, and the recipes that rebuild the shipped models."""

from pathlib import Path
from typing import Any

import click

from hackles.cli import options
from hackles.cli.forecasts import retrainings_table

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_WORK = click.option(
    "--work", type=options.FOLDER, required=True, help="For checkpoints; a rerun resumes."
)


@click.group(invoke_without_command=True)
@options.store
@options.config
@click.pass_context
def train(context: click.Context, /, **flags: Any) -> None:
    """Retrain the periodic model on the stored labels, or rebuild a shipped model.

    The new version is put in use only if it does better on the latest threads.
    """
    if context.invoked_subcommand:
        return
    from msgspec.structs import asdict

    from hackles.app.models import retrain
    from hackles.app.settings import load_settings

    click.echo(retrainings_table([asdict(retrain(load_settings(**flags)))]))


@train.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.DUMP)
@click.option("--out", type=options.FOLDER, required=True, help="Where the models go.")
@_WORK
def starter(files: tuple[str, ...], out: Path, work: Path) -> None:
    """Train the starter forecast models on dumps of many subreddits."""
    from hackles.models.forecast.recipe.starter import train_starter

    train_starter(files, work, out)


@train.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.DUMP)
@click.option("--labels", multiple=True, required=True, type=_FILE, help="Labelled threads.")
@click.option("--out", type=options.FOLDER, required=True, help="Where the model goes.")
@click.option("--model", metavar="DIR", help="The text model, if not the shipped one.")
def fights(files: tuple[str, ...], labels: tuple[Path, ...], out: Path, model: str | None) -> None:
    """Fit the fight model on labelled threads, whose comments and posts are in the FILEs."""
    from hackles.app.fights import train_fights
    from hackles.cli.text import figure, table

    measured = train_fights(files, labels, out, model)
    head = "Sensitivity", "Alerts", "Of threads", "Precision", "Recall", "Hostile links"
    rows = ((name, one.alerts, *(figure(x, 2) for x in one[1:])) for name, one in measured.items())
    click.echo("On subreddits that were held out in turn:\n")
    click.echo(table((*head, "Attacks after"), rows))


@train.command("all")
@click.argument("corpora", type=_FOLDER)
@click.argument("hostility", type=_FOLDER)
@click.argument("extra", type=_FOLDER)
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=_FILE)
@click.option(
    "--labelled", multiple=True, type=_FILE, help="A dump that gives only its labelled comments."
)
@click.option("--base", type=_FOLDER, help="A model from `train emotions`, to skip that step.")
@click.option("--out", type=options.FOLDER, required=True, help="Where the models go.")
@_WORK
def everything(corpora: Path, hostility: Path, extra: Path, **flags: Any) -> None:
    """Rebuild the text model, with emotions and hostility, and then the starter.

    docs/developers/training.md describes the three folders of data. Each FILE is a dump with
    votes, and the first holds comments.
    """
    from hackles.models.text.devices import require_extra

    require_extra("train", "Training")
    from hackles.models.finetuning.material import Folders
    from hackles.models.finetuning.steps import train_all

    train_all(Folders(corpora, hostility, extra), **flags)


@train.command()
@click.argument("corpora", type=_FOLDER)
@click.argument("comments", type=_FILE)
@click.option(
    "--out", type=options.FOLDER, required=True, help="Where the model goes, for --model."
)
@_WORK
@click.option("--epochs", type=click.IntRange(1), default=3, show_default=True)
def emotions(corpora: Path, comments: Path, out: Path, work: Path, epochs: int) -> None:
    """Train a text model of the ten emotions alone.

    CORPORA is a folder with goemotions/, xed/ and parallel/, as docs/developers/training.md
    describes. COMMENTS is a dump of comments, which need no labels.
    """
    from hackles.models.text.devices import require_extra

    require_extra("train", "Training")
    from hackles.models.text.recipe.steps import train_emotions

    train_emotions(corpora, comments, work, out, epochs)
