"""Chooses the column that holds a field, by the columns' names and their first values."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from hackles.clock import SYSTEM_CLOCK
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.streams.files.dialect import Row
from hackles.streams.reddit.names import ID
from hackles.streams.reddit.parsing import time_of
from hackles.streams.reddit.saved.aliases import ALIASES, Meaning, Owner, meaning, squashed
from hackles.streams.reddit.saved.cells import is_nothing
from hackles.streams.reddit.saved.permalinks import permalink_parts

Chosen = Sequence[tuple[Meaning, str]]
"""What a user says that a column holds, and that column's name."""
_BY_USER = -1
_NUMBER = re.compile(r"[-+]?[\d.,]+")
_PROSE = re.compile(r"[^\W\d]{2}\S{0,30}\s+\S{0,30}[^\W\d]|[\u3040-\u9fff]{4}")


class Candidate(NamedTuple):
    column: str
    field: str
    owner: Owner
    rank: int


def chosen_columns(typed: Mapping[str, str]) -> Chosen:
    """`typed` gives a column's name for a field, which may go by any of its own names."""
    chosen = []
    for field, column in typed.items():
        if not (means := meaning(field)):
            raise HacklesError(f"Hackles reads no field `{field}`. It reads {', '.join(ALIASES)}.")
        chosen.append((means._replace(rank=_BY_USER), column))
    return chosen


def column_named(typed: str, names: Collection[str]) -> str | None:
    if typed in names:
        return typed
    return next((name for name in names if squashed(name) == squashed(typed)), None)


class Columns:
    def __init__(
        self, names: Sequence[str], samples: Sequence[Row], chosen: Chosen, needed: Collection[str]
    ) -> None:
        self.names, self._samples = names, samples
        self.doubts: dict[str, list[str]] = {}
        """Fields that two columns could hold."""
        self.absent = [typed for _, typed in chosen if not column_named(typed, names)]
        given = [Candidate(c, *m) for m, typed in chosen if (c := column_named(typed, names))]
        taken = {one.column for one in given}
        known = (Candidate(n, *m) for n in names if n not in taken and (m := meaning(n)))
        self._all = given + [one for one in known if not one.rank or self._may_hold(one)]
        own = {one.field for one in self._all if _is_reddits(one)}
        self._has_reddits_names = own.issuperset(needed)

    def fields(self) -> list[str]:
        return list(dict.fromkeys(one.field for one in self._all))

    def ranked(self, field: str, *owners: Owner) -> list[str]:
        """The columns that could hold the field, with the best first."""
        return [one.column for one in self._ranked(field, owners)]

    def best(self, field: str, *owners: Owner) -> str | None:
        """An earlier owner's column is better than a later one's."""
        if not (found := self._ranked(field, owners)):
            return None
        order = self._order(found[0], owners)
        equals = [one.column for one in found if self._order(one, owners) == order]
        if len(equals) > 1 and len({self._values(field, column) for column in equals}) > 1:
            self.doubts[field] = equals
        return equals[0]

    def sample(self, column: str) -> list[Any]:
        return [row[column] for row in self._samples if not is_nothing(row.get(column))]

    def prose(self) -> list[str]:
        """The columns that look like written text, and whose names say nothing else."""
        others = {one.column for one in self._all if one.field not in ("title", "selftext")}
        free = [name for name in self.names if name not in others]
        if len(self.names) == 1:
            return free
        return [name for name in free if any(map(_is_prose, self.sample(name)))]

    def has_time(self, column: str) -> bool:
        return any(map(_time, self.sample(column)))

    def _ranked(self, field: str, owners: Sequence[Owner]) -> list[Candidate]:
        found = (one for one in self._all if one.field == field and one.owner in owners)
        return sorted(found, key=lambda one: self._order(one, owners))

    def _order(self, one: Candidate, owners: Sequence[Owner]) -> tuple[int, ...]:
        if one.rank == _BY_USER:
            return (0,)
        if self._has_reddits_names and _is_reddits(one):
            return (1,)
        owner, values = owners.index(one.owner), self.sample(one.column)
        if one.field == "body" and not any(other.field == "title" for other in self._all):
            owner = 0  # with no post in the table, `text` is as much a comment's as `comment` is
        if one.field != "created_utc":
            return 2, owner, one.rank, not values
        # A count of seconds is surely in UTC.
        written = not all(_NUMBER.fullmatch(str(value)) for value in values)
        return 2, owner, not self.has_time(one.column), one.rank, written

    def _may_hold(self, one: Candidate) -> bool:
        """A loose name, such as `post` or `comments`, must be borne out by the values."""
        values = [value for value in self.sample(one.column) if not isinstance(value, dict | list)]
        if not values:
            return not self.sample(one.column)
        if one.field in ("link_id", "parent_id"):
            return any(ID.fullmatch(str(v).strip()) or permalink_parts(v) for v in values)
        if one.field == "subreddit" or (one.field == "body" and one.rank > 1):
            return not all(_NUMBER.fullmatch(str(value)) for value in values)
        return True

    def _values(self, field: str, column: str) -> tuple[object, ...]:
        if field == "created_utc":
            return tuple(map(_time, self.sample(column)))
        return tuple(re.sub(r"^t[13]_", "", str(value)) for value in self.sample(column))


def _is_reddits(one: Candidate) -> bool:
    return one.rank == 0 and not one.owner


def _is_prose(value: object) -> bool:
    return isinstance(value, str) and bool(_PROSE.search(value, 0, 500))


def _time(value: object) -> int | None:
    try:
        return time_of(value, "", SYSTEM_CLOCK)
    except BadRecordError:
        return None
