"""What Hackles must know of a kind of site, such as Reddit or Lemmy, without asking one."""

from abc import ABC, abstractmethod
from collections.abc import Collection

from hackles.schemas.communities import Community


class Platform(ABC):
    name: str

    @abstractmethod
    def community_name(self, typed: str) -> str | None:
        """The key of the community that a user means; None if it is not one of this platform's."""

    @abstractmethod
    def describe(self, name: str) -> Community: ...

    @abstractmethod
    def target(self, typed: str, kind: str) -> str | None:
        """The erasure's name for a comment, thread or community that a user names; else None.

        `kind` is `comment`, `thread`, `subreddit`, or empty if the user has not said.
        """

    @abstractmethod
    def image_hosts(self, names: Collection[str]) -> Collection[str]:
        """Where it keeps the images of these communities."""
