"""`serve`: the console alone."""

from contextlib import suppress
from typing import Any

import click

from hackles.cli import options


@click.command()
@options.store
@options.console
@options.config
def serve(**flags: Any) -> None:
    """Serve the console for a cluster's store, or for a replayed folder."""
    with suppress(KeyboardInterrupt):
        from hackles.app import console
        from hackles.app.settings import load_settings

        console.serve(load_settings(**flags))
