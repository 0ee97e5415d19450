"""Narrows a store's reports to some subreddits and a span of time."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import partial

from hackles.app.platforms import community_name, describe
from hackles.clock import SYSTEM_CLOCK
from hackles.formatting import listed, plain
from hackles.schemas.communities import community_key
from hackles.schemas.errors import HacklesError
from hackles.schemas.slices import END_OF_TIME, EVERYTHING, Slice
from hackles.schemas.tables import Reader, rows
from hackles.streams.times import bound

_NAMED = 12


def slice_of(subreddits: Iterable[str], since: object = None, until: object = None) -> Slice:
    """Of what a user typed."""
    part = Slice(
        tuple(dict.fromkeys(map(community_name, subreddits))),
        0 if since is None else _bound(since, "since"),
        END_OF_TIME if until is None else _bound(until, "until"),
    )
    if part.since >= part.until:
        raise HacklesError("`until` must be later than `since`. It is the first moment left out.")
    return part


def within(read: Reader, part: Slice) -> Reader:
    """A reader of only that part. Raises if the store has nothing from one of its subreddits."""
    if part.subreddits:
        stored = [row["subreddit"] for row in rows(read("communities"))]
        require_subreddits(part.subreddits, stored, "The store")
    return read if part == EVERYTHING else partial(read, part=part)


def require_subreddits(wanted: Collection[str], found: Collection[str], holder: str) -> None:
    spelled = {community_key(name): name for name in sorted(found)}
    if not (missing := [name for name in wanted if name not in spelled]):
        return
    likeliest = get_close_matches(missing[0], spelled, _NAMED)
    keys = list(dict.fromkeys([*likeliest, *sorted(spelled)]))
    names = [plain(_display(spelled[key]), 80) for key in keys[:_NAMED]]
    names += [f"{len(keys) - _NAMED:,} more"] * (len(keys) > _NAMED)
    raise HacklesError(
        f"{holder} has nothing from {' or '.join(map(_display, missing))}. "
        + (f"It has {listed(names)}." if names else "It has no posts or comments.")
    )


def _display(name: str) -> str:
    return describe(name).display


def _bound(typed: object, name: str) -> int:
    return min(max(0, bound(typed, name, SYSTEM_CLOCK)), END_OF_TIME)
