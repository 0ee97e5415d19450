"""`score`: the scores of the texts in a file, with no store."""

import sys
from functools import partial
from typing import Any

import click

from hackles.cli import inputs, options
from hackles.formatting import counted
from hackles.schemas.errors import HacklesError


@click.command()
@click.argument("file", type=options.DUMP)
@inputs.column
@click.option("--keep", is_flag=True, help="Keep the input's columns, before the scores.")
@inputs.form
@options.model
@options.config
def score(file: str, columns: dict[str, str], keep: bool, form: str, **flags: Any) -> None:
    """Print the scores of each text in FILE.

    FILE is any table with a column of text, plain lines, or anything that `replay` reads; - is
    standard input. Output is in input order. A row with no id gets the number of its line. A
    missing, deleted or removed text scores null.
    """
    from hackles.app.score import ScoreRequest, score_file
    from hackles.app.settings import load_settings
    from hackles.models.text.loading import load_scorer

    inputs.require_file_for(form, "scores")
    settings = load_settings(**flags)
    scorer = load_scorer(settings.model, settings.device)
    request = ScoreRequest(file, columns, form, keep)
    if bad := score_file(request, scorer, sys.stdout.buffer, partial(click.echo, err=True)):
        raise HacklesError(f"{counted(bad, 'line')} could not be scored.")
