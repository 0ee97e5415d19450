"""What Hackles must know of a kind of site, such as Reddit or Lemmy."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from hackles.schemas.communities import Community
from hackles.schemas.erasure import COMMENT, SUBREDDIT, THREAD
from hackles.streams.source import Access, Listing, Source

STARTS = {"comment": COMMENT, "thread": THREAD, "subreddit": SUBREDDIT}


class Platform(ABC):
    """None of its methods asks a site anything."""

    name: str

    @abstractmethod
    def community_name(self, typed: str) -> str | None:
        """The key of the community that a user means; None if it is not one of this platform's."""

    @abstractmethod
    def describe(self, name: str) -> Community: ...

    @abstractmethod
    def targets(self, typed: str, kind: str) -> list[str]:
        """The erasures' names for all that an id or an address may name, the narrowest first.

        `kind` is one of `STARTS`, or empty if the user has not said which is meant.
        """

    def image_hosts(self, names: Collection[str]) -> Collection[str]:
        """Where it keeps the images of these communities."""
        return ()

    def has_credentials(self, options: Mapping[str, str]) -> bool:
        """Whether the user means it to be polled. If not, `connect` says what it needs."""
        return True

    @abstractmethod
    def connect(self, site: str, communities: Sequence[str], access: Access) -> Source: ...

    def read_saved(self, address: str, reply: dict[str, Any], access: Access) -> Listing | None:
        """What a saved reply from the site at `address` holds; None if it is another API's."""
        return None
