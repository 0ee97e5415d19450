"""`train`: the recipes that rebuild the shipped models."""

from pathlib import Path

import click

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group()
def train() -> None:
    """Rebuild a shipped model."""


@train.command()
@click.argument("corpora", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("comments", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--out", type=_FOLDER, required=True, help="Where the model goes, for --model.")
@click.option("--work", type=_FOLDER, required=True, help="For checkpoints; a rerun resumes.")
@click.option("--epochs", type=click.IntRange(1), default=3, show_default=True)
def emotions(corpora: Path, comments: Path, out: Path, work: Path, epochs: int) -> None:
    """Train the emotion model.

    CORPORA is a folder with goemotions/, xed/ and parallel/, as docs/model-card.md describes.
    COMMENTS is a dump of comments, which need no labels.
    """
    from hackles.models.emotion.devices import require_extra

    require_extra("train", "Training")
    from hackles.training.recipe import train_emotions

    train_emotions(corpora, comments, work, out, epochs)
