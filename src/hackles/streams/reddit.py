"""Reddit's Data API through PRAW, as raw JSON, within the rate limit."""

import logging
import time
from collections import deque
from importlib.metadata import version
from typing import Any

import praw
from prawcore import exceptions
from tenacity import RetryCallState, retry, retry_if_exception, wait_exponential

from hackles.schemas.errors import HacklesError

log = logging.getLogger(__name__)
logging.getLogger("prawcore").setLevel(logging.ERROR)
REQUESTS_A_MINUTE = 95  # Reddit allows 100
_back_off = wait_exponential(max=120)


class UnavailableError(HacklesError):
    """Reddit will not show this subreddit or thread, though the credentials are good."""


def _is_outage(error: BaseException) -> bool:
    if isinstance(error, exceptions.RequestException | exceptions.BadJSON):
        return True
    if not isinstance(error, exceptions.ResponseException):
        return False
    return bool(error.response.status_code in (408, 429) or error.response.status_code >= 500)


def _pause(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    headers = error.response.headers if isinstance(error, exceptions.TooManyRequests) else {}
    asked = headers.get("retry-after", "")
    seconds = max(_back_off(state), min(int(asked), 600) if asked.isdecimal() else 0)
    log.warning("Reddit is not answering (%s); trying again in %.0f s", _cause(error), seconds)
    return seconds


def _cause(error: BaseException | None) -> str:
    if isinstance(error, exceptions.ResponseException):
        return f"HTTP {error.response.status_code}"
    return type(getattr(error, "original_exception", error)).__name__


class Reddit:
    """Read-only. Not for use from two threads."""

    def __init__(
        self, client_id: str, client_secret: str, username: str, api_url: str, auth_url: str
    ) -> None:
        self._praw = praw.Reddit(
            client_id=client_id,
            client_secret=client_secret,
            user_agent=f"python:hackles:{version('hackles')} (by /u/{username})",
            oauth_url=api_url,
            reddit_url=auth_url,
            check_for_updates=False,
            check_for_async=False,
        )
        self._praw.read_only = True
        self._sent: deque[float] = deque(maxlen=REQUESTS_A_MINUTE)

    def sent_in_last_minute(self) -> int:
        since = time.monotonic() - 60
        return sum(sent > since for sent in self._sent)

    def get(self, path: str, **parameters: str | int) -> Any:
        """Blocks through an outage. Raises `HacklesError` if Reddit refuses."""
        try:
            return self._request(path, parameters)
        except exceptions.OAuthException as error:
            raise HacklesError(f"Reddit refused the credentials: {error}") from None
        except exceptions.ResponseException as error:
            status = error.response.status_code
            if status == 401 or "access_token" in error.response.url:
                raise HacklesError(
                    f"Reddit refused the credentials (HTTP {status}). Check reddit_client_id and "
                    "reddit_client_secret, and that the app still has access to the Data API."
                ) from None
            problem = (
                "it is private, quarantined or banned, or the app has lost its access"
                if status == 403
                else "it does not exist, or is banned"
            )
            raise UnavailableError(f"Reddit refused {path} (HTTP {status}): {problem}.") from None

    @retry(retry=retry_if_exception(_is_outage), wait=_pause)
    def _request(self, path: str, parameters: dict[str, str | int]) -> Any:
        # PRAW follows Reddit's rate-limit headers. This holds where they are missing.
        if len(self._sent) == REQUESTS_A_MINUTE:
            time.sleep(max(0, self._sent[0] + 60 - time.monotonic()))
        self._sent.append(time.monotonic())
        return self._praw.request(method="GET", path=path, params=parameters)
