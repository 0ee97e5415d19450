"""`analyze`: the paper's study on a user's own communities."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from hackles.cli import inputs, options
from hackles.cli.monitor import summarise
from hackles.clock import SYSTEM_CLOCK


@click.command()
@click.argument("files", metavar="[FILE]...", nargs=-1, type=inputs.HISTORY)
@click.option(
    "--out",
    metavar="DIR",
    type=options.FOLDER,
    required=True,
    help="Where the report goes.",
)
@inputs.part
@inputs.column
@inputs.site
@click.option(
    "--min-comments",
    type=click.IntRange(1),
    default=5,
    show_default=True,
    help="Drop shorter discussions.",
)
@click.option(
    "--controversial-from",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    help="Controversial comments that make a discussion controversial.",
)
@click.option(
    "--max-discussions", type=click.IntRange(1), help="Sample this many from a larger subreddit."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--no-ablation", is_flag=True, help="Skip the prediction study, which is slow.")
@options.store
@options.model
@options.config
def analyze(files: tuple[str, ...], out: Path, no_ablation: bool, **flags: Any) -> None:
    """Repeat "Anger Breeds Controversy" on dump files or, with none, on the store.

    Given both FILE and --data, it scores only what that store lacks.
    """
    from hackles.analysis.discussions import stored_inputs
    from hackles.analysis.study.findings import shortage
    from hackles.analysis.study.report import write_study
    from hackles.analysis.study.results import run_study
    from hackles.analysis.study.selection import Choices
    from hackles.app.platforms import describe
    from hackles.app.study import stored

    choices = Choices(**{name: flags.pop(name) for name in Choices.__struct_fields__})
    out.mkdir(parents=True, exist_ok=True)  # so that a bad path fails before the work
    dumps = inputs.pop_dumps(files, flags)
    tell = partial(summarise, part=dumps.part, started=SYSTEM_CLOCK.monotonic())
    with stored(dumps, flags, tell) as (read, comments):
        own = None if no_ablation else partial(stored_inputs, read)
        write_study(study := run_study(comments, choices, own, describe), out)
    if missing := shortage(study):
        click.echo(missing, err=True)
    click.echo(out / "report.html")
