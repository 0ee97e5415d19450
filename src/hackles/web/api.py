"""What the console's routers share: kinds of address, paging, and who is asking."""

import threading
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Annotated, Any, NamedTuple, TypeVar

from litestar import Response, get, post
from litestar.di import NamedDependency, Provide
from litestar.handlers import HTTPRouteHandler
from litestar.params import QueryParameter, SkipValidation
from msgspec import Meta, Struct

from hackles.clock import Clock
from hackles.formatting import plain
from hackles.web.application import refusal, replies

TURN_SECONDS = 10
LONGEST_PAGE = 200
LONGEST_NAME = 40
_ERRORS = {
    400: "The `Host` header does not name the console.",
    401: "The login is missing or wrong.",
    403: "Another site made the request.",
    404: "The store has no such thing.",
    422: "A parameter or a field is bad.",
    429: "Too many wrong passwords. Wait for `Retry-After` seconds.",
    503: "The store is not answering.",
}
_WRITE_ERRORS = {
    409: "Somebody else has acted first.",
    413: "The body is over 4 kB.",
    415: "The body is not `application/json`.",
}
_TURN = threading.Lock()
Handler = Callable[..., Any]
Value = TypeVar("Value")
Injected = NamedDependency[SkipValidation[Value]]
Ids = Annotated[
    list[str] | None,
    QueryParameter(name="id", max_items=LONGEST_PAGE, description="Only these, unfiltered."),
]


def reads(path: str, **options: Any) -> Callable[[Handler], HTTPRouteHandler]:
    route = get(path, sync_to_thread=True, responses=replies(_ERRORS), **options)
    return lambda handler: route(_in_turn(handler))


def writes(path: str) -> Callable[[Handler], HTTPRouteHandler]:
    responses = replies(_ERRORS | _WRITE_ERRORS)
    route = post(path, sync_to_thread=True, status_code=200, responses=responses)
    return lambda handler: route(_in_turn(handler))


def _in_turn(handler: Handler) -> Handler:
    """One request uses the store at a time, so nothing comes between a check and its write."""

    @wraps(handler)
    def locked(**arguments: Any) -> Any:
        if not _TURN.acquire(timeout=TURN_SECONDS):
            raise refusal(503, _ERRORS[503])
        try:
            return handler(**arguments)
        finally:
            _TURN.release()

    return locked


class Page(NamedTuple):
    offset: int = 0
    limit: int = LONGEST_PAGE

    def of(self, items: Sequence[Value]) -> list[Value]:
        return list(items[self.offset : self.offset + self.limit])


def paging(usual: int) -> dict[str, Provide]:
    """The dependency `page`, whose length is `usual` unless the request says otherwise."""

    async def page(
        offset: Annotated[int, QueryParameter(ge=0, le=10**9)] = 0,
        limit: Annotated[int, QueryParameter(ge=1, le=LONGEST_PAGE)] = usual,
    ) -> Page:
        return Page(offset, limit)

    return {"page": Provide(page)}


def with_total(content: Value, total: int) -> Response[Value]:
    """A page of a list, and the length of the whole."""
    return Response(content, headers={"X-Total-Count": str(total)})


def providing(service: Any) -> Provide:
    return Provide(lambda: service, sync_to_thread=False)


class Signed(Struct, kw_only=True):
    who: Annotated[str, Meta(max_length=LONGEST_NAME, description="Unless there is a login.")] = ""


def moderator(login: str, who: str) -> str:
    """The login if there is one, or else the name that was sent."""
    if name := login or plain(who):
        return name
    raise refusal(422, "Send your name as `who`.")


def same_name(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def stamp_after(earlier: Iterable[int], clock: Clock) -> int:
    """Now in milliseconds, but later than any of these even if clocks differ."""
    return max([clock.nanoseconds() // 10**6, *(at_ms + 1 for at_ms in earlier)])
