"""A request to the API, and its refusal."""

import time
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta, Struct

from hackles.formatting import plain
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Verb
from hackles.screening.records import Judgement, View


class RefusedError(HacklesError):
    def __init__(self, status: int, why: str) -> None:
        super().__init__(why)
        self.status = status


class RequestParameters(Struct):
    """A request's path, query and body, as one record."""

    user: str
    subreddit: str = ""
    hours: Annotated[int, Meta(ge=1, le=24 * 366 * 30)] = 24
    thread_id: str = ""
    comment_id: str = ""
    incident_id: str = ""
    action: Verb | None = None
    who: Annotated[str, Meta(max_length=40)] = ""
    minutes: Annotated[int, Meta(ge=1, le=7 * 24 * 60)] = 60
    view: View = "waiting"
    verdict: Judgement | None = None

    @property
    def name(self) -> str:
        """The login if there is one, or else the name that was sent."""
        return self.user or plain(self.who)


def stamp_after(earlier: Iterable[int]) -> int:
    """Now in milliseconds, but later than any of these even if clocks differ."""
    return max([time.time_ns() // 10**6, *(at_ms + 1 for at_ms in earlier)])
