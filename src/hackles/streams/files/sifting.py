"""Passes over other subreddits' records before they are parsed, which is most of the work."""

import re
from collections.abc import Collection, Iterable

from hackles.schemas.communities import community_key

_KEY = b'breddit"'  # the search is fastest when it starts at a rare letter
_NAMES = re.compile(_KEY + rb'\s*:\s*"(?:\\?/?r\\?/)?([\w.:-]{1,64})"')
_MOST_NAMES = 10_000


class Sieve:
    """It lets through all that might be wanted, however the name is spelled."""

    def __init__(self, subreddits: Collection[str]) -> None:
        names = "|".join(map(re.escape, subreddits))
        self._wanted = re.compile(names, re.I)
        # A record with no name here may have one in its permalink.
        self._mention = re.compile(
            _KEY + rf'\s*:\s*(?:[^"\s]|""|"(?:[^"]*[/ ])?(?i:{names})[\\/ "])'.encode()
        )
        self._keys, self._unmet = frozenset(subreddits), set(subreddits)
        self.found: set[str] = set()
        """The names in the input. It stops looking once it has met all that are wanted."""

    def wants(self, name: str) -> bool:
        if (key := community_key(name)) in self._unmet:
            self._unmet.remove(key)
            self.found.add(name)
        elif self._unmet:
            self._note([name])
        return key in self._keys

    def lines(self, text: bytes, count: int) -> list[int] | None:
        """See `lines.Sift`."""
        if text.count(_KEY) < count:
            return None
        hits = [match.start() for match in self._mention.finditer(text)]
        if self._unmet:
            self._note(name.decode() for name in set(_NAMES.findall(text)))
        return hits

    def spellings(self, names: Collection[str | None]) -> list[str | None]:
        """Those of a column's distinct values that might be wanted."""
        self._note(name.removeprefix("r/") for name in names if name)
        return [name for name in names if not name or self._wanted.search(name)]

    def _note(self, names: Iterable[str]) -> None:
        if len(self.found) < _MOST_NAMES:
            self.found.update(names)
