"""Puts the console together: its pages, its API, and any other feature's router."""

import logging
from collections.abc import Callable, Sequence

from litestar import Litestar, Response, Router
from litestar.di import Provide
from litestar.params import FromQuery

from hackles.console.api import actions, health, overview, threads, tone
from hackles.console.context import ConsoleContext
from hackles.console.pages import pages_router
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.storage.connection import StoreError
from hackles.web.api import providing
from hackles.web.application import (
    AnyRequest,
    ErrorReply,
    application,
    described,
    description_route,
    error_reply,
    refusal,
)

log = logging.getLogger(__name__)


def console_application(
    context: ConsoleContext, community_name: Callable[[str], str], others: Sequence[Router]
) -> Litestar:
    """Any handler may ask for `login`, and for the `community` that `?subreddit=` names."""

    async def community(subreddit: FromQuery[str] = "") -> str:
        return subreddit and community_name(subreddit)

    async def login(request: AnyRequest) -> str:
        return str(request.user)

    own = [one for part in (overview, threads, actions, tone, health) for one in part.HANDLERS]
    api = Router(
        "/api",
        route_handlers=[*own, *others, description_route()],
        dependencies={
            "console": providing(context),
            "community": Provide(community),
            "login": Provide(login),
        },
    )
    errors = dict.fromkeys((BadRecordError, UnicodeError, RecursionError), _unreadable)
    return application(
        [pages_router(), api],
        described("Hackles's console"),
        exception_handlers=errors | dict.fromkeys((StoreError, HacklesError), _unanswered),
    )


def _unreadable(request: AnyRequest, error: Exception) -> Response[ErrorReply]:
    return error_reply(request, refusal(422, str(error)))


def _unanswered(request: AnyRequest, error: Exception) -> Response[ErrorReply]:
    log.warning("The console could not use the store: %s", str(error).strip().partition("\n")[0])
    return error_reply(request, refusal(503, "The store is not answering."))
