"""Reddit's Data API through PRAW, as raw JSON, within the rate limit."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import praw
from praw.exceptions import RedditAPIException
from prawcore import exceptions
from tenacity import RetryCallState, retry, retry_if_exception_type, wait_exponential

from hackles.schemas.errors import HacklesError
from hackles.streams.reddit.listings import listed_records

log = logging.getLogger(__name__)
logging.getLogger("prawcore").setLevel(logging.ERROR)
REQUESTS_A_MINUTE = 95  # Reddit allows 100
IDS_A_REQUEST = 100
_back_off = wait_exponential(max=120)
_BAD_CREDENTIALS = (
    "Reddit refused the credentials. Check reddit_client_id and reddit_client_secret, "
    "any password or token, and that the app still has access to the Data API."
)


class UnavailableError(HacklesError):
    """Reddit will not show this subreddit or thread, though the credentials are good."""


class OutageError(HacklesError):
    """Reddit gave no usable answer, and may well give one later."""

    def __init__(self, cause: str, retry_after: str = "") -> None:
        super().__init__(f"Reddit is not answering ({cause}).")
        self.wait = min(int(retry_after), 600) if retry_after.isdecimal() else 0


def _pause(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    seconds = max(_back_off(state), error.wait if isinstance(error, OutageError) else 0)
    log.warning("%s Trying again in %.0f s.", error, seconds)
    return seconds


def _refusal(path: str, response: Any) -> HacklesError:
    status = response.status_code
    if status < 300 or status in (408, 429) or status >= 500:
        return OutageError(f"HTTP {status}", response.headers.get("retry-after", ""))
    if status == 401 or "access_token" in response.url:
        return HacklesError(_BAD_CREDENTIALS)
    problem = (
        "it is private, quarantined or banned, or the app has lost its access"
        if status == 403
        else "it does not exist, or is banned"
    )
    return UnavailableError(f"Reddit refused {path} (HTTP {status}): {problem}.")


class Reddit:
    """Read-only, unless it is given a user's password or token. Not for use from two threads."""

    def __init__(
        self,
        client_id: str,
        client_secret: str,
        username: str,
        api_url: str,
        auth_url: str,
        password: str = "",
        refresh_token: str = "",
    ) -> None:
        self.signed_in = bool(password or refresh_token)
        as_user = password and not refresh_token
        self._praw = praw.Reddit(
            client_id=client_id,
            client_secret=client_secret,
            user_agent=f"python:hackles:{version('hackles')} (by /u/{username})",
            oauth_url=api_url,
            reddit_url=auth_url,
            username=username if as_user else None,
            password=password if as_user else None,
            refresh_token=refresh_token or None,
            check_for_updates=False,
            check_for_async=False,
        )
        self._praw.read_only = not self.signed_in
        self._sent: deque[float] = deque(maxlen=REQUESTS_A_MINUTE)

    def sent_in_last_minute(self) -> int:
        since = time.monotonic() - 60
        return sum(sent > since for sent in self._sent)

    @retry(retry=retry_if_exception_type(OutageError), wait=_pause)
    def get(self, path: str, **parameters: str | int) -> Any:
        """Blocks through an outage. Raises `HacklesError` if Reddit refuses."""
        return self.get_once(path, **parameters)

    def get_once(self, path: str, **parameters: str | int) -> Any:
        """As `get`, but raises `OutageError` too."""
        return self._request("GET", path, params=parameters)

    def info(self, names: Sequence[str]) -> list[dict[str, Any]]:
        """Those of these `IDS_A_REQUEST` items at most that Reddit shows. Raises as `get_once`."""
        return (
            list(listed_records(self.get_once("/api/info/", id=",".join(names)))) if names else []
        )

    def write_to_moderators(self, subreddit: str, subject: str, text: str) -> None:
        form = {"to": f"#{subreddit}", "subject": subject, "text": text}
        if (
            errors := self._request("POST", "/api/compose/", data=form)
            .get("json", {})
            .get("errors")
        ):
            raise UnavailableError(f"Reddit refused the modmail: {errors[0][0]}")

    def _request(self, method: str, path: str, **content: Any) -> Any:
        # PRAW follows Reddit's rate-limit headers. This holds where they are missing.
        if len(self._sent) == REQUESTS_A_MINUTE:
            time.sleep(max(0, self._sent[0] + 60 - time.monotonic()))
        self._sent.append(time.monotonic())
        try:
            reply = self._praw.request(method=method, path=path, **content)
        except exceptions.ResponseException as error:
            raise _refusal(path, error.response) from None
        except exceptions.RequestException as error:
            raise OutageError(type(error.original_exception).__name__) from None
        except (exceptions.OAuthException, KeyError):  # the latter: a 401 that gives no reason
            raise HacklesError(_BAD_CREDENTIALS) from None
        except RedditAPIException as error:
            raise UnavailableError(f"Reddit refused {path}: {error}") from None
        except ValueError:
            reply = None
        if not isinstance(reply, dict | list):
            raise OutageError("a reply that cannot be read")
        return reply
