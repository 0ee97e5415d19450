"""`migrate`: brings a store up to this release's format."""

from typing import Any

import click

from hackles.cli import options


@click.command()
@options.store
@options.config
def migrate(**flags: Any) -> None:
    """Upgrade a ClickHouse server's database to this release. Stop older processes first."""
    from hackles.app.settings import load_settings
    from hackles.app.stores import server_store, writing

    settings = load_settings(**flags)
    opened = server_store if settings.clickhouse else writing
    with opened(settings, "migrate", create=False):
        click.echo("The store has this release's format.")
