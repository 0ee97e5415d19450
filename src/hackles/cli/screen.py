"""`screen`: teach a model a community's guideline, and screen posts with it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hackles.cli import options
from hackles.cli.dataset import dataset
from hackles.cli.text import figure, table
from hackles.formatting import counted
from hackles.schemas.errors import HacklesError

if TYPE_CHECKING:
    from hackles.screening.training.report import Cut, Evaluation, Report

ENCODER = "google/siglip-base-patch16-224"
SIDE = 128
USUAL_SIDE = 224


@click.group(commands=[dataset])
def screen() -> None:
    """Screen image posts against a community's own guideline."""


def _labels(context: click.Context, option: click.Parameter, value: str) -> list[str]:
    from hackles.screening.examples import label_key

    labels = [label.strip() for label in value.split(",")]
    if len(labels) not in (2, 3) or len({label_key(x) for x in labels if x}) < len(labels):
        raise click.BadParameter("Give two or three different labels, from fine to violating.")
    return labels


@screen.command()
@click.argument("file", type=options.INPUT)
@click.option(
    "--validation", type=options.INPUT, required=True, help="Other posts, for the thresholds."
)
@click.option("--test", type=options.INPUT, help="Yet other posts, only to report on.")
@click.option(
    "--labels", metavar="A,B[,C]", required=True, callback=_labels, help="From fine to violating."
)
@click.option("--out", type=options.FOLDER, required=True, help="Where the model goes.")
@click.option(
    "--recall",
    type=click.FloatRange(0, 1, min_open=True),
    default=0.85,
    show_default=True,
    help="The share of posts that are not fine which should reach a person.",
)
@click.option(
    "--encoder",
    metavar="ID|DIR",
    default=ENCODER,
    show_default=True,
    help="Hugging Face id or folder of the image encoder.",
)
@click.option(
    "--side",
    type=click.IntRange(16, 1024),
    help=f"Pixels that the encoder sees.  [default: {SIDE}; {USUAL_SIDE} for another encoder]",
)
@options.as_json
def train(
    file: str,
    validation: str,
    test: str | None,
    labels: list[str],
    out: Path,
    recall: float,
    encoder: str,
    side: int | None,
    as_json: bool,
) -> None:
    """Train a model on the labelled posts in FILE, and compare it with simpler ones.

    FILE is a CSV file with the columns id, image, text, label and, if you like, tags. Image paths
    are relative to it. A post may lack the image or the text.
    """
    import msgspec

    from hackles.screening.files import train_from_files

    side = side or (SIDE if encoder == ENCODER else USUAL_SIDE)
    report = train_from_files((file, validation, test), labels, recall, (encoder, side), out)
    click.echo(msgspec.json.encode(report) if as_json else _described(report, out))


@screen.command()
@click.argument("file", type=options.INPUT)
@click.option("--model", type=options.FOLDER, required=True, help="A folder from `screen train`.")
def score(file: str, model: Path) -> None:
    """Print each post's probability of not being fine, and its outcome, as JSON lines.

    FILE is a CSV file with the columns id, image, text and, if you like, tags. Output is in input
    order. A post that cannot be read has null for both, and an error.
    """
    from hackles.screening.files import screen_file
    from hackles.screening.model.model import Screen

    loaded = Screen.load(model)
    if bad := screen_file(file, loaded, sys.stdout.buffer, lambda why: click.echo(why, err=True)):
        raise HacklesError(f"{counted(bad, 'post')} could not be screened.")


def _described(report: "Report", out: Path) -> str:
    cuts = report.thresholds
    parts = [
        f"Trained {report.model} on {counted(report.training_posts, 'post')}, into {out}.\n"
        f"Encoders: {report.encoders}\n"
        f"For {report.recall:.0%} recall, a post is hard to judge from a probability of "
        f"{figure(cuts.hard)}, and violating from {figure(cuts.violating)}.",
        _evaluated("Validation, which set the thresholds", report.validation),
    ]
    if report.test:
        parts.append(_evaluated("Test, at the same thresholds", report.test))
    return "\n\n".join(parts)


def _evaluated(title: str, found: "Evaluation") -> str:
    first, *_, last = found.labels
    models = table(
        ["Model", "ROC-AUC", "Recall", "Precision"],
        [(m.model, figure(m.roc_auc), *_cut(m.at_threshold)) for m in found.models],
    )
    labels = table(
        ["Label", "Posts", "Median probability", *first.outcomes],
        [
            (row.label, row.posts, figure(row.median_probability), *row.outcomes.values())
            for row in found.labels
        ],
    )
    recall, precision = _cut(found.violating)
    return (
        f'{title} ({counted(found.posts, "post")}): "{first.label}" against the rest\n{models}\n\n'
        f'{labels}\n"violating" finds "{last.label}" with recall {recall}, precision {precision}.'
    )


def _cut(cut: "Cut") -> tuple[str, str]:
    return figure(cut.recall), figure(cut.precision)
