"""A community on any platform: how it is named, shown and linked to.

Every record holds its community's canonical name in the field `subreddit`. On Reddit that is the
subreddit as the store first saw it spelled. On any other site it is the community's address.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol


class Linker(Protocol):
    def __call__(self, thread_id: str, comment_id: str = "") -> str:
        """The address of a thread, or of one of its comments with the replies around it."""


class Community(NamedTuple):
    display: str
    """As its platform writes it."""
    platform: str
    site: str
    """The address of the site that hosts it."""
    address: str
    has_votes: bool
    """Whether its comments can be voted down, so that they can be controversial."""
    link: Linker
    thread_noun: str = "thread"
    comment_noun: str = "comment"
    """Its platform's words for them."""

    def fields(self) -> dict[str, str | bool]:
        """What a page needs to speak of it."""
        names = "display", "platform", "has_votes", "thread_noun", "comment_noun"
        return {name: getattr(self, name) for name in names}


Describe = Callable[[str], Community]
"""Takes a community's name. It asks no site."""


def without_site(name: str) -> Community:
    """For work that shows nothing to anybody, such as training."""
    return Community(name, "", "", "", True, lambda thread_id, comment_id="": "")


def community_key(name: str) -> str:
    """What a stored name is compared by with one that a user typed, in whatever letter case."""
    return name.lower()
