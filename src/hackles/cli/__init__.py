"""The `hackles` command. Each command imports what it needs when it runs, so `--help` is quick."""

import logging
import signal
import sys

import click

from hackles.cli.analyze import analyze
from hackles.cli.backtest import backtest
from hackles.cli.cluster import keeper, listen, worker
from hackles.cli.forecasts import explain, models
from hackles.cli.forget import forget
from hackles.cli.grafana import grafana
from hackles.cli.migrate import migrate
from hackles.cli.monitor import demo, replay, watch
from hackles.cli.results import export, status
from hackles.cli.score import score
from hackles.cli.screen import screen
from hackles.cli.serve import serve
from hackles.cli.setup import alert, doctor, init
from hackles.cli.train import train
from hackles.schemas.errors import HacklesError


@click.group(
    commands=[
        *(demo, watch, replay, score, export, status, explain, backtest, analyze, models, train),
        *(screen, forget, serve, init, doctor, alert, listen, worker, keeper, grafana, migrate),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="hackles")
def hackles() -> None:
    """Tells moderators on Reddit, Lemmy and Discourse of fights and angry threads.

    Start with `hackles demo`, and then `hackles init`.

    Settings come from flags, HACKLES_* variables and hackles.toml.
    """


def main() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("hackles").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        hackles()
    except (HacklesError, OSError) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
