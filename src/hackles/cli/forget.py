"""`forget`: erases a comment, a thread or a subreddit."""

from typing import Any

import click

from hackles.cli import options
from hackles.cli.results import reader
from hackles.formatting import counted, plain
from hackles.schemas.errors import HacklesError


@click.command()
@click.argument("targets", metavar="[TARGET]...", nargs=-1)
@click.option("--comment", metavar="ID", multiple=True, help="Repeatable, like the next two.")
@click.option("--thread", metavar="ID", multiple=True)
@click.option("--subreddit", metavar="NAME", multiple=True)
@click.option("--text-only", is_flag=True, help="Erase texts and authors, and keep the numbers.")
@options.store
@options.config
def forget(targets: tuple[str, ...], text_only: bool, **flags: Any) -> None:
    """Erase all that is stored of comments, threads or subreddits. It cannot be undone.

    TARGET is t1_ID for a comment, t3_ID for a thread, r/NAME, or an address on any site.
    What is forgotten is not stored again if a file or a feed brings it back.
    """
    from hackles.app.platforms import target_name
    from hackles.schemas.tables import rows

    typed = [("", target) for target in targets]
    typed += [(k, one) for k in ("comment", "thread", "subreddit") for one in flags.pop(k)]
    if not typed:
        raise click.UsageError("Name a comment, a thread or a subreddit.")
    names = {}
    for kind, target in typed:
        if not (name := target_name(target.strip(), kind)):
            raise HacklesError(
                f"{plain(target)!r} is not {f'a {kind}' if kind else 'clear'}. Write t1_ID for a "
                "comment, t3_ID for a thread, r/NAME for a subreddit, or its address."
            )
        names[name] = plain(target)
    with reader("forget", flags) as ask:
        found = rows(ask("forget", names=list(names), whole=not text_only))
    for target, row in zip(names.values(), found, strict=True):
        what = f"{counted(row['comments'], 'comment')} and {counted(row['posts'], 'post')}"
        done = f"erased {'the text of ' * text_only}{what}"
        click.echo(f"{target}: {done if any(row.values()) else 'nothing of it is stored'}.")
