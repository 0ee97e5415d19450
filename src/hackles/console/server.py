"""Serves the API and the pages, on a thread of its own."""

import logging
import socket
import threading
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from hackles.console.api import Api
from hackles.console.guard import Guard, refusal
from hackles.console.parameters import RefusedError, RequestParameters
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.screening.review import Review
from hackles.storage.connection import explained
from hackles.streams.reddit.names import subreddit_name

log = logging.getLogger(__name__)
STATIC = Path(__file__).parent / "static"
PAGES = ("/", "/queue", "/thread/{id}", "/tone", "/health", "/review", "/practice")
ENDPOINTS: dict[str, Callable[[Api, RequestParameters], Any]] = {
    "GET /api/overview": Api.overview,
    "GET /api/threads": Api.threads,
    "GET /api/threads/{thread_id}": Api.thread,
    "GET /api/threads/{thread_id}/comments": Api.comments,
    "GET /api/threads/{thread_id}/comments/{comment_id}": Api.comment,
    "POST /api/threads/{thread_id}/actions": Api.act,
    "GET /api/queue": Api.queue,
    "GET /api/tone": Api.tone,
    "GET /api/health": Api.health,
    "GET /api/record": Api.record,
}
REVIEW_ENDPOINTS: dict[str, Callable[[Review, RequestParameters], Any]] = {
    "GET /api/review": Review.queue,
    "GET /api/review/{thread_id}": Review.case,
    "GET /api/review/{thread_id}/blurred": Review.blurred,
    "GET /api/review/{thread_id}/image": Review.image,
    "POST /api/review/{thread_id}/verdicts": Review.judge,
    "GET /api/practice": Review.practice,
    "POST /api/practice/{thread_id}": Review.answer,
}
TURN_SECONDS = 10


def application(api: Api, hosts: Collection[str], users: Mapping[str, str]) -> Guard:
    one_at_a_time = threading.Lock()
    routes: list[Route | Mount] = [Mount("/static", StaticFiles(directory=STATIC))]
    routes += [Route(path, lambda _: FileResponse(STATIC / "index.html")) for path in PAGES]
    methods = {address: partial(method, api) for address, method in ENDPOINTS.items()}
    methods |= {address: partial(m, api.review) for address, m in REVIEW_ENDPOINTS.items()}
    for address, method in methods.items():
        verb, path = address.split()
        routes.append(Route(path, _endpoint(method, one_at_a_time), methods=[verb]))
    return Guard(Starlette(routes=routes), hosts, users)


def _endpoint(
    method: Callable[[RequestParameters], Any], turn: "threading.Lock"
) -> Callable[[Request], Awaitable[Response]]:
    def answer(params: RequestParameters) -> Response:
        if not turn.acquire(timeout=TURN_SECONDS):
            raise HacklesError("The store has not finished an earlier query of the console's.")
        try:
            with explained():
                found = method(params)
        finally:
            turn.release()
        if isinstance(found, bytes):
            return Response(found, media_type="image/jpeg")
        return Response(msgspec.json.encode(found), media_type="application/json")

    async def handle(request: Request) -> Response:
        try:
            return await run_in_threadpool(answer, await _parameters(request))
        except (msgspec.MsgspecError, UnicodeError, RecursionError, BadRecordError) as error:
            return refusal(422, str(error))
        except RefusedError as error:
            return refusal(error.status, str(error))
        except HacklesError as error:
            log.warning("%s", error)
            return refusal(503, "The store is not answering.")

    return handle


async def _parameters(request: Request) -> RequestParameters:
    fields: dict[str, Any] = dict(request.query_params)
    if request.method == "POST":
        fields = msgspec.json.decode(await request.body(), type=dict[str, Any])
    fields |= request.path_params | {"user": request.scope["user"]}
    params = msgspec.convert(fields, RequestParameters, strict=False)
    params.subreddit = params.subreddit and subreddit_name(params.subreddit)
    return params


def listen(host: str, port: int, purpose: str) -> tuple[socket.socket, str]:
    """The socket and its address. `purpose` completes "Cannot ..."."""
    family, place = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listening = socket.create_server((host, port), family=family)
    except OSError as error:
        raise HacklesError(f"Cannot {purpose} on {host}:{port}: {error.strerror}.") from None
    return listening, f"http://{place}:{listening.getsockname()[1]}"


@contextmanager
def serving(app: ASGIApp, listening: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    # asyncio does not set this on a socket that it is given, and each reply would wait 40 ms.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listening],), name="console", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
