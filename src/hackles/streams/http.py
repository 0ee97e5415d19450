"""Reads JSON from a site as a good guest: slowly, under its own name, and from that site only."""

from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any

import requests
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt
from yarl import URL

from hackles.clock import Clock
from hackles.formatting import plain
from hackles.schemas.errors import BadRecordError
from hackles.streams.decoding import parse_json
from hackles.streams.rate_limit import RateLimiter
from hackles.streams.source import OutageError, UnavailableError

TIMEOUT_SECONDS, TOTAL_SECONDS = 10, 60
LARGEST_REPLY = 16 * 2**20
MOST_REDIRECTS = 3
TRIES, FIRST_WAIT_SECONDS = 4, 5
USER_AGENT = f"Hackles/{version('hackles')} (read-only; alerts a community's moderators to fights)"


class TooFastError(OutageError):
    """The site asks for fewer requests."""


class NotJsonError(OutageError):
    """As from a site that is under maintenance, or that runs other software."""


class JsonClient:
    """It only ever sends GET."""

    def __init__(
        self,
        site: str,
        limiter: RateLimiter,
        clock: Clock,
        headers: Mapping[str, str] | None = None,
        meant_status: Callable[[int, bytes], int] = lambda status, body: status,
    ) -> None:
        """`meant_status` is for a site that names the kind of error only in a reply's body."""
        self._site, self._limiter, self._clock = site, limiter, clock
        self._meant_status, self._session = meant_status, requests.Session()
        self._session.auth = lambda request: request  # or any site gets ~/.netrc's default login
        self._session.headers.update(
            {"User-Agent": USER_AGENT, "Accept": "application/json", **(headers or {})}
        )

    def get(self, path: str, **query: Any) -> dict[str, Any]:
        """Waits as long as the site asks. Raises `OutageError` or `UnavailableError`."""
        retrying = Retrying(
            sleep=self._clock.sleep,
            retry=retry_if_exception_type(TooFastError),
            wait=_wait,
            stop=stop_after_attempt(TRIES),
            reraise=True,
        )
        return retrying(self._follow, URL(self._site + path).with_query(query))

    def _follow(self, url: URL) -> dict[str, Any]:
        for _ in range(1 + MOST_REDIRECTS):
            reply, body = self._request(url)
            if not reply.is_redirect:
                return self._decoded(reply, body)
            url = self._on_site(url, reply.headers["Location"])
        raise OutageError(self._site, "it redirects too often")

    def _on_site(self, url: URL, location: str) -> URL:
        try:
            target = url.join(URL(location))
            if (target.scheme, target.host, target.port) == (url.scheme, url.host, url.port):
                return target
        except ValueError:
            pass
        raise UnavailableError(
            f"{self._site} redirects to another site, {plain(location.partition('?')[0], 100)}. "
            "If it has moved there, name its new address."
        )

    def _request(self, url: URL) -> tuple[requests.Response, bytes]:
        self._limiter.take()
        body, deadline = bytearray(), self._clock.monotonic() + TOTAL_SECONDS
        try:
            # `Session.get` would read a redirect's body, whatever its size.
            request = self._session.prepare_request(requests.Request("GET", str(url)))
            options: Any = self._session.merge_environment_settings(str(url), {}, True, None, None)
            adapter = self._session.get_adapter(str(url))
            with adapter.send(request, timeout=TIMEOUT_SECONDS, **options) as reply:
                for chunk in reply.iter_content(2**13):
                    body += chunk
                    if len(body) > LARGEST_REPLY:
                        raise OutageError(self._site, f"a reply of over {LARGEST_REPLY >> 20} MiB")
                    if self._clock.monotonic() > deadline:
                        raise OutageError(self._site, f"a reply that took over {TOTAL_SECONDS} s")
        except requests.RequestException as error:
            raise OutageError(self._site, type(error).__name__) from None
        return reply, bytes(body)

    def _decoded(self, reply: requests.Response, body: bytes) -> dict[str, Any]:
        status = self._meant_status(reply.status_code, body)
        retry_after = reply.headers.get("Retry-After", "")
        if status == 429:
            raise TooFastError(self._site, "it asks for fewer requests", retry_after)
        if status == 408 or status >= 500:
            raise OutageError(self._site, f"HTTP {reply.status_code}", retry_after)
        if status >= 300:
            raise UnavailableError(f"{self._site} answered HTTP {status}.", status)
        try:
            if isinstance(value := parse_json(body), dict):
                return value
        except BadRecordError:
            pass
        raise NotJsonError(self._site, "a reply that cannot be read")


def _wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.wait if isinstance(error, OutageError) else 0
    return float(asked or FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1))
