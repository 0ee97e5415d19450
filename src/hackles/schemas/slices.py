"""A part of the data: some subreddits, and a span of time."""

from typing import NamedTuple

END_OF_TIME = 2**32 - 1


class Slice(NamedTuple):
    subreddits: tuple[str, ...] = ()
    """Their keys. With none, all."""
    since: int = 0
    until: int = END_OF_TIME
    """The first second that is left out."""

    @property
    def is_timed(self) -> bool:
        return self.since > 0 or self.until < END_OF_TIME


EVERYTHING = Slice()
