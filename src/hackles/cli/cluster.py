"""`listen`, `worker` and `keeper`: a cluster's roles."""

from contextlib import suppress
from typing import Any

import click

from hackles.cli import options
from hackles.cli.monitor import watched


def role(command: options.Command) -> options.Command:
    kafka = click.option("--kafka", metavar="HOST:PORT", help="[default: 127.0.0.1:9092]")
    port = click.option(
        "--metrics-port", type=int, help="For /health and /metrics.  [default: any free port]"
    )
    return kafka(port(options.config(command)))


@click.command()
@click.argument("subreddits", metavar="[COMMUNITY]...", nargs=-1)
@click.option("--data", metavar="DIR", help="Folder for the listener's place and secret.")
@role
def listen(subreddits: tuple[str, ...], **flags: Any) -> None:
    """Publish communities' new comments to Kafka: polled, pushed by a feed, or both."""
    with suppress(KeyboardInterrupt):
        from hackles.app import publish
        from hackles.app.settings import load_settings

        settings = load_settings(**flags)
        publish.listen(watched(subreddits, settings), settings)


@click.command()
@options.server
@options.model
@options.alert_heat
@options.learn
@role
def worker(**flags: Any) -> None:
    """Score, follow and forecast the threads of some partitions. Run more to scale."""
    with suppress(KeyboardInterrupt):
        from hackles.app.settings import load_settings
        from hackles.app.worker import work

        work(load_settings(**flags))


@click.command()
@options.server
@options.learn
@role
def keeper(**flags: Any) -> None:
    """Send alerts, fetch labels and learn. A second keeper stands by."""
    with suppress(KeyboardInterrupt):
        from hackles.app.keeper import keep
        from hackles.app.settings import load_settings

        keep(load_settings(**flags))
