"""`grafana`: the dashboards."""

import json
from pathlib import Path

import click

from hackles.cli import options


@click.group()
def grafana() -> None:
    """Install the Grafana dashboards."""


@grafana.command()
@click.argument("url")
@options.config
def push(url: str, config: str | None) -> None:
    """Save the dashboards in the Grafana at URL, with the setting `grafana_token`."""
    from hackles.app.grafana import api
    from hackles.app.grafana.boards import dashboards
    from hackles.app.settings import load_settings

    click.echo("\n".join(api.push(url, load_settings(config).grafana_token, dashboards().values())))


@grafana.command()
@click.argument("folder", type=options.FOLDER)
def write(folder: Path) -> None:
    """Write the dashboards to FOLDER as JSON, for provisioning or import."""
    from hackles.app.grafana.boards import dashboards

    folder.mkdir(parents=True, exist_ok=True)
    for uid, dashboard in dashboards().items():
        (path := folder / f"{uid}.json").write_text(json.dumps(dashboard, indent=1) + "\n")
        click.echo(path)
