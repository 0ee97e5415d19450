"""What Hackles asks of a site that it polls."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hackles.clock import Clock
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch, Event, Label
from hackles.streams.fields import AuthorHash
from hackles.streams.rate_limit import RateLimiter

LONGEST_WAIT = 3600


class OutageError(HacklesError):
    """The site gave no usable answer, and may well give one later."""

    def __init__(self, site: str, cause: str, retry_after: str = "") -> None:
        super().__init__(f"{site} is not answering ({cause}).")
        self.wait = min(int(retry_after), LONGEST_WAIT) if retry_after.isdecimal() else 0


class UnavailableError(HacklesError):
    """The site answers, and will not show this community or thread."""

    def __init__(self, why: str, status: int = 0) -> None:
        super().__init__(why)
        self.status = status


class Access(NamedTuple):
    """What a source is given to reach its site."""

    options: Mapping[str, str]
    """The settings for this site, such as its credentials."""
    hash_author: AuthorHash
    clock: Clock
    share: float = 1
    """Of the site's rate limit, where several processes use it."""


class Listing(NamedTuple):
    batch: Batch
    outlines: Sequence[Event] = ()
    """Its comments' posts as far as it tells, for when they cannot be fetched."""


class ItemPage(NamedTuple):
    """Part of a listing of the newest comments."""

    batch: Batch
    oldest: int
    """When its last item was written, whatever that item's community."""
    newest: int
    last: bool
    """Whether the site has nothing older."""
    outlines: Sequence[Event] = ()


def end_of_listing() -> ItemPage:
    return ItemPage(Batch([], 0), 0, 0, last=True)


def unless_refused(batches: Iterable[Batch]) -> Iterator[Batch]:
    """So that one closed thread or community keeps no other from being read. Polls report it."""
    try:
        yield from batches
    except UnavailableError:
        yield Batch([], 0)  # a request has been sent, and callers count them by the batches


class Source(ABC):
    """One site. It is read-only, and for one thread at a time.

    Its methods give items as they now stand, and updates for all that shows of their fate, whether
    that is new or not. Those that give an iterator send about one request for each step of it, so
    that the caller can do other things in between. All raise `OutageError` or `UnavailableError`,
    and `HacklesError` if the site refuses the credentials.
    """

    limiter: RateLimiter
    most_pages = 40
    """How far back a poll goes before it records a gap."""
    late_seconds = 0
    """How far behind the newest comments one that arrives late may be listed."""
    one_listing = False
    """Whether the site has only one listing, for all its communities."""
    polls_posts = False
    """Whether `newest_posts` is cheap enough to poll for every community."""

    def groups(self, communities: Sequence[str]) -> list[Sequence[str]]:
        """Those that share a listing."""
        return [communities] if self.one_listing else [[name] for name in communities]

    @abstractmethod
    def check(self, community: str) -> str:
        """Says what can be read of it, as `doctor` shows."""

    @abstractmethod
    def newest(self, communities: Sequence[str]) -> Iterator[ItemPage]:
        """One of the `groups`, or part of one, from the newest comment back."""

    def newest_posts(self, community: str) -> Iterator[Batch]:
        """Where `newest` leaves them out."""
        yield from ()

    @abstractmethod
    def posts(self, threads: Mapping[str, str]) -> Iterator[Batch]:
        """The posts of these threads, each given with its community."""

    @abstractmethod
    def thread(self, community: str, thread_id: str) -> Iterator[Batch]:
        """Its post and its comments, as far as some twenty requests reach."""

    @abstractmethod
    def reread(self, comments: Sequence[Label]) -> Iterator[Batch]:
        """These comments, with their votes. It may give others too."""

    def has_downvotes(self) -> bool:
        """Without them, its updates about votes mean nothing."""
        return True

    def mod_log(self, community: str) -> Iterator[Batch]:
        """The latest locks and removals, each with its own time, if the site tells of them."""
        yield from ()
