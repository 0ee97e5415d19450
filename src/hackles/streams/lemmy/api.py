"""Lemmy's HTTP API, in whichever version a server runs. It never signs in."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote

from hackles.clock import Clock
from hackles.formatting import plain
from hackles.schemas.errors import BadRecordError
from hackles.streams.http import JsonClient, NotJsonError
from hackles.streams.lemmy.views import Group
from hackles.streams.rate_limit import RateLimiter
from hackles.streams.records import checked
from hackles.streams.source import OutageError, UnavailableError

PAGE, MOST_PAGES = 50, 100
FRESH_SECONDS = 600  # a server that is upgraded to 1.0 still answers as 0.19, but wrongly
_OWN_FAULT = re.compile(rb'"error" *: *"(unknown|couldnt_get_\w+)"')


class Version(NamedTuple):
    root: str
    new: str
    new_comments: str
    """Its words for two orders."""
    cursors: bool
    """Otherwise pages are numbered."""


LEMMY_0 = Version("/api/v3", "New", "NewComments", cursors=False)
LEMMY_1 = Version("/api/v4", "new", "new_comments", cursors=True)
PIEFED = Version("/api/alpha", "New", "Active", cursors=False)


class LemmyApi:
    def __init__(self, site: str, limiter: RateLimiter, clock: Clock) -> None:
        self._site, self._clock = site, clock
        self._client = JsonClient(site, limiter, clock, meant_status=_meant_status)
        self._version, self._expiry = LEMMY_0, -1.0
        self._ids: dict[str, int] = {}
        self._downvotes: bool | None = None
        self.software = ""

    @property
    def version(self) -> Version:
        if self._clock.monotonic() >= self._expiry:
            self._version, self._downvotes, self._ids = self._detect(), None, {}
            self._expiry = self._clock.monotonic() + FRESH_SECONDS
        return self._version

    def get(self, path: str, **query: str | int) -> dict[str, Any]:
        return self._client.get(self.version.root + path, **query)

    def community_id(self, name: str) -> int:
        """Asked anew now and then: a community that is closed to us just lists no comments."""
        root = self.version.root
        if name not in self._ids:
            try:
                view = self._client.get(f"{root}/community", name=unquote(name))["community_view"]
                group = checked(view["community"], Group)
            except UnavailableError as error:
                why = f"{error} It has no community '{name}', or shows it only to its members."
                raise UnavailableError(why, error.status) from None
            except (LookupError, TypeError, BadRecordError):
                raise OutageError(self._site, "a reply that cannot be read") from None
            if group.removed or group.deleted or "private" in group.visibility:
                raise UnavailableError(f"On {self._site}, {name} is private or has been closed.")
            self._ids[name] = group.id
        return self._ids[name]

    def pages(self, kind: str, **query: str | int) -> Iterator[tuple[list[Any], bool]]:
        """Of `comment` or `post` views, each with whether it is the last."""
        place: dict[str, str | int] = {}
        for number in range(2, MOST_PAGES + 2):
            reply = self.get(f"/{kind}/list", limit=PAGE, **query, **place)
            if not isinstance(views := reply.get("items", reply.get(f"{kind}s")), list):
                raise OutageError(self._site, "a reply that cannot be read")
            cursors, cursor = self._version.cursors, reply.get("next_page")
            last = not views or (not cursor if cursors else len(views) < PAGE)
            yield views, last
            if last:
                return
            place = {"page_cursor": str(cursor)} if cursors else {"page": number}

    def has_downvotes(self) -> bool:
        """An admin can turn them off."""
        if self._downvotes is None:
            settings: Any = {}
            with suppress(UnavailableError, LookupError, TypeError):
                reply = self.get("/site")
                settings = {**(reply.get("site") or reply["site_view"]["local_site"])}
            off = settings.get("enable_downvotes") is False
            self._downvotes = not off and settings.get("comment_downvotes") != "disable"
        return self._downvotes

    def _detect(self) -> Version:
        for path in ("/nodeinfo/2.1", "/nodeinfo/2.0.json"):
            try:
                software = self._client.get(path)["software"]
                name, number = str(software["name"]).lower(), str(software["version"])
            except UnavailableError as error:
                if not error.status:
                    raise
                continue
            except NotJsonError:
                if self.software:  # as during maintenance
                    raise
                continue
            except (LookupError, TypeError):
                continue
            self.software = plain(f"{name.title()} {number}", 60)
            if name == "lemmy":
                return LEMMY_0 if number.startswith("0.") else LEMMY_1
            if name == "piefed":
                return PIEFED
        raise UnavailableError(
            f"{self._site} does not run Lemmy, or keeps programs out. If it is a Discourse forum, "
            "give the category's whole address, which ends in a number."
        )


def _meant_status(status: int, body: bytes) -> int:
    """Lemmy 0.19 answers 400 to a hasty client, and also when its own database fails."""
    if status >= 400 and b"rate_limit_error" in body:
        return 429
    return 503 if status == 400 and _OWN_FAULT.search(body) else status
