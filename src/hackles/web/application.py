"""A Litestar application that describes itself, and gives every error as JSON."""

import logging
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from litestar import Litestar, Request, Response, get
from litestar.exceptions import HTTPException, SerializationException, ValidationException
from litestar.handlers import HTTPRouteHandler
from litestar.openapi import OpenAPIConfig, ResponseSpec
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.types import ControllerRouterHandler
from msgspec import Struct

log = logging.getLogger(__name__)
AnyRequest = Request[Any, Any, Any]
Description = dict[str, Any]


class ErrorReply(Struct):
    """Why the request was refused."""

    error: str


def refusal(status: int, why: str, headers: dict[str, str] | None = None) -> HTTPException:
    """To be raised."""
    return HTTPException(why, status_code=status, headers=headers)


def replies(meanings: Mapping[int, str], body: type = ErrorReply) -> dict[int, ResponseSpec]:
    """Statuses for an address's OpenAPI description."""
    return {
        status: ResponseSpec(body, generate_examples=False, description=meaning)
        for status, meaning in meanings.items()
    }


def described(title: str, **more: Any) -> OpenAPIConfig:
    """As JSON alone, since Litestar's pages for it load scripts from other hosts."""
    plugins = [JsonRenderPlugin()]
    return OpenAPIConfig(
        title, version("hackles"), render_plugins=plugins, use_handler_docstrings=True, **more
    )


def description_route(complete: Callable[[Description], Description] = dict) -> HTTPRouteHandler:
    """Litestar's own would answer in HTML for every unknown address beside it."""

    @get("/openapi.json", include_in_schema=False)
    async def description(request: AnyRequest) -> Description:
        return complete(request.app.openapi_schema.to_schema())

    return description


def application(
    handlers: Sequence[ControllerRouterHandler], openapi: OpenAPIConfig | None, **options: Any
) -> Litestar:
    errors = {Exception: error_reply, HTTPException: error_reply}
    return Litestar(
        handlers,
        openapi_config=openapi,
        logging_config=None,
        debug=False,
        exception_handlers=errors | options.pop("exception_handlers", {}),
        **options,
    )


def error_reply(request: AnyRequest, error: Exception) -> Response[ErrorReply]:
    if isinstance(error, ValidationException):
        faults = error.extra if isinstance(error.extra, list) else []
        why = "; ".join(f"`{fault.get('key')}`: {fault['message']}" for fault in faults)
        error = refusal(422, why or error.detail)
    elif isinstance(error.__cause__, SerializationException):
        error = refusal(422, f"The body is not JSON: {error.__cause__}")
    elif not isinstance(error, HTTPException):
        log.error("A request for %s failed.", request.scope["path"], exc_info=error)
        error = refusal(500, "Hackles failed. Its log says how.")
    return Response(ErrorReply(error.detail), status_code=error.status_code, headers=error.headers)
