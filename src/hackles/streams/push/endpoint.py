"""The HTTP endpoint to which a feed pushes items. docs/operators/push.md describes it."""

import asyncio
import secrets
import zlib
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from litestar import Litestar, Response, post
from litestar.exceptions import InternalServerException

from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.streams.inbox import ClosedError, Inbox
from hackles.streams.push.openapi import ITEMS, with_items
from hackles.streams.push.receiver import MOST_ITEMS, Receipt, Receiver, TooMuchError
from hackles.streams.push.scoring import (
    MOST_BYTES,
    MOST_TEXTS,
    SCORE,
    ScoreTexts,
    TextScores,
    read_texts,
)
from hackles.web.application import (
    AnyRequest,
    application,
    described,
    description_route,
    refusal,
    replies,
)

LARGEST_REQUEST = 16 * 2**20
"""Bytes, before and after unpacking."""
MOST_HELD = 4 * LARGEST_REQUEST
_EACH_REQUEST = 2**17  # what an open request counts as, besides its body
SENDING_SECONDS, STORING_SECONDS = 30, 90
_ERRORS = {
    400: "The body is not JSON, or is nested too deeply.",
    401: "The token is missing or wrong.",
    408: "The body was sent too slowly.",
    413: f"Over 16 MiB, {MOST_ITEMS:,} items, or a million commas and brackets. Send it in parts.",
    415: "A `Content-Encoding` other than gzip.",
    429: "Hackles is behind. Send the same request again after `Retry-After` seconds.",
    503: "It may not be stored. Send the same request again after `Retry-After` seconds.",
}
_SCORE_ERRORS = {
    400: "The body is not JSON with a list of `texts`.",
    413: f"Over {MOST_BYTES >> 20} MiB or {MOST_TEXTS:,} texts. Send it in parts.",
    503: "The model cannot be loaded.",
}
Reply = TypeVar("Reply")


def push_application(token: str, receiver: Receiver, inbox: Inbox, score: ScoreTexts) -> Litestar:
    endpoint = _Endpoint(token, receiver, inbox, score)

    @post(
        ITEMS,
        operation_id="pushItems",
        summary="Store posts, comments and updates of them. Safe to repeat.",
        security=[{"token": []}],
        status_code=200,
        response_description="All but the refused items are durable.",
        responses=replies(_ERRORS) | replies({422: "Every item was refused."}, Receipt),
        request_max_body_size=None,  # `_hold` counts the bytes, also once they are unpacked
    )
    async def push_items(request: AnyRequest) -> Response[Receipt]:
        """An empty array moves the clock on. Send one each minute while it is quiet."""
        return await endpoint.answer(request, endpoint.store)

    @post(
        SCORE,
        operation_id="scoreTexts",
        summary="Score texts, and store nothing.",
        security=[{"token": []}],
        status_code=200,
        response_description="The scores, in the order of the texts.",
        responses=replies(_ERRORS | _SCORE_ERRORS),
        request_max_body_size=None,
    )
    async def score_texts(request: AnyRequest) -> Response[TextScores]:
        """Each score runs from 0 to 1."""
        return await endpoint.answer(request, endpoint.score)

    return application(
        [push_items, score_texts, description_route(with_items)], described("Hackles's push source")
    )


class _Endpoint:
    def __init__(self, token: str, receiver: Receiver, inbox: Inbox, score: ScoreTexts) -> None:
        self._token, self._receiver, self._inbox = token.encode(), receiver, inbox
        self._parser = ThreadPoolExecutor(1, "push")  # parsed JSON is many times its size
        self._score, self._scorer = score, ThreadPoolExecutor(1, "score")
        self._held: dict[int, int] = {}

    async def answer(
        self, request: AnyRequest, handle: Callable[[bytes, AnyRequest], Awaitable[Reply]]
    ) -> Reply:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        right = secrets.compare_digest(given.strip().encode(), self._token)
        if not (right and scheme.lower() == "bearer"):
            why = "Send the `push_token` as `Authorization: Bearer TOKEN`."
            raise refusal(401, why, {"WWW-Authenticate": "Bearer"})
        try:
            self._hold(request, 0)
            return await handle(await self._body(request), request)
        except TooMuchError as error:
            raise refusal(413, f"{error} Send it in parts.") from None
        except BadRecordError as error:
            raise refusal(400, f"The body is {error}.") from None
        finally:
            del self._held[id(request)]

    def _hold(self, request: AnyRequest, size: int) -> None:
        self._held[id(request)] = _EACH_REQUEST + size
        if size > LARGEST_REQUEST:
            raise TooMuchError(f"A request may have {LARGEST_REQUEST >> 20} MiB, once unpacked.")
        if self._inbox.full or sum(self._held.values()) > MOST_HELD:
            why = "Hackles has all that it can hold. Send this again shortly."
            raise refusal(429, why, {"Retry-After": "5"})

    async def _body(self, request: AnyRequest) -> bytes:
        encoding = request.headers.get("content-encoding", "identity").strip().lower()
        if encoding not in ("identity", "gzip"):
            raise refusal(415, "The body may be plain, or packed with gzip.")
        self._hold(request, int(request.headers.get("content-length", 0)))
        body, sent, gzip = bytearray(), 0, zlib.decompressobj(wbits=31)
        try:
            async with asyncio.timeout(SENDING_SECONDS):
                async for chunk in request.stream():
                    sent, room = sent + len(chunk), LARGEST_REQUEST + 1 - len(body)
                    body += gzip.decompress(chunk, room) if encoding == "gzip" else chunk
                    self._hold(request, max(sent, len(body)))
        except (TimeoutError, InternalServerException):  # or the client has left
            raise refusal(408, f"The body did not come within {SENDING_SECONDS} s.") from None
        except zlib.error:
            raise BadRecordError("not gzip") from None
        if encoding == "gzip" and (gzip.unused_data or not gzip.eof):
            raise BadRecordError("not one whole gzip stream")
        return bytes(body)

    async def score(self, body: bytes, request: AnyRequest) -> Response[TextScores]:
        texts = await asyncio.wrap_future(self._parser.submit(read_texts, body))
        try:
            return Response(await asyncio.wrap_future(self._scorer.submit(self._score, texts)))
        except HacklesError as error:
            raise refusal(503, str(error)) from None

    async def store(self, body: bytes, request: AnyRequest) -> Response[Receipt]:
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
            raise refusal(503, f"Send this again later. {why}", {"Retry-After": "30"}) from None
        nothing = receipt.refused and not (batch.events or batch.updates or receipt.ignored)
        return Response(receipt, status_code=422 if nothing else 200)
