"""`score`: emotions for JSON lines, with no store."""

import sys
from typing import Any

import click

from hackles.cli import options
from hackles.formatting import counted
from hackles.schemas.errors import HacklesError


@click.command()
@click.argument("file", type=options.DUMP)
@options.model
@options.config
def score(file: str, **flags: Any) -> None:
    """Print the ten emotions of each comment in FILE.

    FILE has comments with `id` and `body`: JSON lines, or any format that `replay` reads, or - for
    standard input. Output is in input order. A deleted or removed comment scores null.
    """
    from hackles.app.score import score_file
    from hackles.app.settings import load_settings

    bad = score_file(
        file, load_settings(**flags), sys.stdout.buffer, lambda why: click.echo(why, err=True)
    )
    if bad:
        raise HacklesError(f"{counted(bad, 'line')} could not be scored.")
