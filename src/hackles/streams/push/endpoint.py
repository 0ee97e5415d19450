"""The HTTP endpoint to which a feed pushes items. docs/operators/push.md describes it."""

import asyncio
import secrets
import zlib
from concurrent.futures import ThreadPoolExecutor

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from hackles.schemas.errors import BadRecordError
from hackles.streams.inbox import ClosedError, Inbox
from hackles.streams.push.openapi import ITEMS, describe
from hackles.streams.push.receiver import Receiver, TooMuchError

LARGEST_REQUEST = 16 * 2**20
"""Bytes, before and after unpacking."""
MOST_HELD = 4 * LARGEST_REQUEST
_EACH_REQUEST = 2**17  # what an open request counts as, besides its body
SENDING_SECONDS, STORING_SECONDS = 30, 90
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "5"},
    503: {"Retry-After": "30"},
}


def application(token: str, receiver: Receiver, inbox: Inbox) -> Starlette:
    async def refuse(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        headers = _HEADERS.get(error.status_code, error.headers)
        return JSONResponse({"error": error.detail}, error.status_code, headers)

    routes = [
        Route(ITEMS, _Endpoint(token, receiver, inbox).take, methods=["POST"]),
        Route("/openapi.json", lambda _: JSONResponse(describe())),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: refuse})


class _Endpoint:
    def __init__(self, token: str, receiver: Receiver, inbox: Inbox) -> None:
        self._token, self._receiver, self._inbox = token.encode(), receiver, inbox
        self._parser = ThreadPoolExecutor(1, "push")  # parsed JSON is many times its size
        self._held: dict[int, int] = {}

    async def take(self, request: Request) -> Response:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        right = secrets.compare_digest(given.strip().encode(), self._token)
        if not (right and scheme.lower() == "bearer"):
            raise HTTPException(401, "Send the `push_token` as `Authorization: Bearer TOKEN`.")
        try:
            self._hold(request, 0)
            return await self._store(await self._body(request), request)
        except TooMuchError as error:
            raise HTTPException(413, f"{error} Send it in parts.") from None
        except BadRecordError as error:
            raise HTTPException(400, f"The body is {error}.") from None
        finally:
            del self._held[id(request)]

    def _hold(self, request: Request, size: int) -> None:
        self._held[id(request)] = _EACH_REQUEST + size
        if size > LARGEST_REQUEST:
            raise TooMuchError(f"A request may have {LARGEST_REQUEST >> 20} MiB, once unpacked.")
        if self._inbox.full or sum(self._held.values()) > MOST_HELD:
            raise HTTPException(429, "Hackles has all that it can hold. Send this again shortly.")

    async def _body(self, request: Request) -> bytes:
        encoding = request.headers.get("content-encoding", "identity").strip().lower()
        if encoding not in ("identity", "gzip"):
            raise HTTPException(415, "The body may be plain, or packed with gzip.")
        self._hold(request, int(request.headers.get("content-length", 0)))
        body, sent, gzip = bytearray(), 0, zlib.decompressobj(wbits=31)
        try:
            async with asyncio.timeout(SENDING_SECONDS):
                async for chunk in request.stream():
                    sent, room = sent + len(chunk), LARGEST_REQUEST + 1 - len(body)
                    body += gzip.decompress(chunk, room) if encoding == "gzip" else chunk
                    self._hold(request, max(sent, len(body)))
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, f"The body did not come within {SENDING_SECONDS} s.") from None
        except zlib.error:
            raise BadRecordError("not gzip") from None
        if encoding == "gzip" and (gzip.unused_data or not gzip.eof):
            raise BadRecordError("not one whole gzip stream")
        return bytes(body)

    async def _store(self, body: bytes, request: Request) -> Response:
        kind = request.headers.get("content-type", "").lower()
        lines = "ndjson" in kind or "jsonl" in kind
        batch, receipt = await asyncio.wrap_future(
            self._parser.submit(self._receiver.read, body, lines)
        )
        self._hold(request, len(body))
        try:
            await asyncio.wait_for(asyncio.wrap_future(self._inbox.put(batch)), STORING_SECONDS)
        except (ClosedError, TimeoutError) as error:
            why = str(error) or "The store is not answering."
            raise HTTPException(503, f"Send this again later. {why}") from None
        nothing = receipt.refused and not (batch.events or batch.updates or receipt.ignored)
        return Response(
            msgspec.json.encode(receipt), 422 if nothing else 200, media_type="application/json"
        )
