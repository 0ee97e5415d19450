"""The options that choose files' columns, a part of the data, and the format of the output."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from hackles.app.platforms import community_name
from hackles.app.slices import slice_of
from hackles.cli import options
from hackles.schemas.errors import HacklesError
from hackles.schemas.slices import Slice

if TYPE_CHECKING:
    from hackles.app.dumps import Dumps


class FileOrAddress(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if "://" in str(value) else super().convert(value, param, ctx)


_HOST = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?")
HISTORY = FileOrAddress(exists=True, allow_dash=True)


def _pairs(context: click.Context, option: click.Parameter, typed: Iterable[str]) -> dict[str, str]:
    pairs = [one.partition("=") for one in typed]
    if not all(field and name for field, _, name in pairs):
        raise click.BadParameter("Write it as FIELD=NAME, such as body=Content.")
    return {field.strip(): name.strip() for field, _, name in pairs}


column = click.option(
    "--column",
    "columns",
    metavar="FIELD=NAME",
    multiple=True,
    callback=_pairs,
    help="Which column holds a field, such as body=Content. Repeatable.",
)
site = click.option(
    "--site", metavar="URL", help="The Lemmy or Discourse site whose saved replies the files hold."
)
form = click.option(
    "--format", "form", type=click.Choice(["jsonl", "csv", "excel", "parquet"]), default="jsonl"
)


def part(command: options.Command) -> options.Command:
    since = click.option(
        "--since",
        metavar="TIME",
        help="From this time on, in UTC: 2024-01-31, or 7d for a week ago.",
    )
    until = click.option("--until", metavar="TIME", help="Up to this time, which is left out.")
    return options.subreddit(since(until(command)))


def pop_slice(flags: dict[str, Any]) -> Slice:
    """Takes the options of `part` out of `flags`."""
    return slice_of(subreddit_names(flags.pop("subreddit")), flags.pop("since"), flags.pop("until"))


def pop_dumps(files: Sequence[str], flags: dict[str, Any]) -> "Dumps":
    """Takes the options of `part`, `column` and `site` out of `flags`."""
    from hackles.app.dumps import Dumps

    return Dumps(files, pop_slice(flags), flags.pop("columns"), flags.pop("site"))


def subreddit_names(typed: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(community_name, _parts(typed))))


def names_to_watch(typed: Iterable[str]) -> list[str]:
    """Here a bare host is a forum. In a file or a store, a subreddit's name may have a dot."""
    return subreddit_names("https://" * bool(_HOST.fullmatch(one)) + one for one in _parts(typed))


def _parts(typed: Iterable[str]) -> list[str]:
    split = ((text, text.replace("+", ",").split(",")) for text in typed)
    return [part.strip() for text, parts in split for part in parts if part or not text]


def require_file_for(form: str, name: str) -> None:
    if form == "parquet" and sys.stdout.isatty():
        raise HacklesError(f"Parquet is not text. Send it to a file: > {name}.parquet")
