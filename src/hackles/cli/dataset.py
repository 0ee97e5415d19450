"""`screen dataset`: a community's own data set, from its stored posts."""

from pathlib import Path
from typing import Any

import click

from hackles.cli import options
from hackles.cli.results import reader

_SHARE = click.FloatRange(0, 1000)


@click.command(context_settings={"show_default": True})
@click.option("--subreddit", metavar="NAME", required=True, help="Whose posts to use.")
@click.option("--seed", "seeds", metavar="TAG", multiple=True, help="Sample from it. Repeatable.")
@click.option("--exclude", "excluded", metavar="TAG", multiple=True, help="Leave out. Repeatable.")
@click.option("--out", type=options.FOLDER, required=True, help="A new folder.")
@click.option("--rounds", type=click.IntRange(0, 20), default=2, help="Of snowball sampling.")
@click.option("--hard-negatives", type=_SHARE, default=3, help="Similar posts for each positive.")
@click.option("--ordinary", type=_SHARE, default=1, help="Random posts for each positive.")
@click.option("--download/--no-download", default=True, help="Fetch images that are not stored.")
@click.option("--images-only", is_flag=True, help="Leave out posts that have no image.")
@options.store
@options.config
def dataset(out: Path, **flags: Any) -> None:
    """Build a data set from stored posts, their removals and the team's verdicts.

    With no seed, it samples from all of the subreddit's posts.
    """
    from hackles.models.text.devices import require_extra

    require_extra("screen", "Building a data set")
    from hackles.app.platforms import community_name
    from hackles.app.screening import open_downloader
    from hackles.app.settings import load_settings
    from hackles.screening.dataset.build import Recipe, build

    flags["subreddit"] = community_name(flags["subreddit"])
    recipe = Recipe(*(flags.pop(name) for name in Recipe._fields))
    downloader = open_downloader(load_settings(**flags), [recipe.subreddit])
    build(reader("screen dataset", flags), downloader, recipe, out, click.echo)
