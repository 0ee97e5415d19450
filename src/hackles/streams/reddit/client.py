"""Reddit's Data API through PRAW, as raw JSON, within the rate limit."""

import logging
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import praw
from praw.exceptions import RedditAPIException
from prawcore import exceptions

from hackles.schemas.errors import HacklesError
from hackles.streams.rate_limit import RateLimiter
from hackles.streams.source import OutageError, UnavailableError

logging.getLogger("prawcore").setLevel(logging.ERROR)
REQUESTS_A_MINUTE = 85  # Reddit allows 100, and the limiter a burst
_NEEDED = ("client_id", "client_secret", "username")
_NO_CREDENTIALS = """\
Following Reddit live needs Reddit API credentials, and {missing} not set.

If you have a Reddit app, its id and secret are at https://www.reddit.com/prefs/apps.
Run `hackles init`, or put them in hackles.toml
or in HACKLES_REDDIT_CLIENT_ID and its like:

    reddit_client_id = "..."
    reddit_client_secret = "..."
    reddit_username = "your user name, without u/"

Reddit is closing its public Data API, and new apps need its written agreement: see
https://support.reddithelp.com and r/redditdev for how to ask.

These work without credentials:

    hackles watch ADDRESS   a Lemmy community or a Discourse forum
    hackles demo            a synthetic day
    hackles watch           with a `push_token`: takes your own feed (docs/operators/push.md)
    hackles replay FILE...  Pushshift and Arctic Shift dumps
    hackles score FILE      emotions for any comments"""
_BAD_CREDENTIALS = (
    "Reddit refused the credentials. Check reddit_client_id and reddit_client_secret, "
    "any password or token, and that the app still has access to the Data API."
)


def _refusal(path: str, response: Any) -> HacklesError:
    status = response.status_code
    if status < 300 or status in (408, 429) or status >= 500:
        return OutageError("Reddit", f"HTTP {status}", response.headers.get("retry-after", ""))
    if status == 401 or "access_token" in response.url:
        return HacklesError(_BAD_CREDENTIALS)
    problem = (
        "it is private, quarantined or banned, or the app has lost its access"
        if status == 403
        else "it does not exist, or is banned"
    )
    return UnavailableError(f"Reddit refused {path} (HTTP {status}): {problem}.", status)


class Reddit:
    """It acts as the app, unless it can `sign_in` as a user. Not for use from two threads."""

    def __init__(self, options: Mapping[str, str], limiter: RateLimiter, sign_in: bool = False):
        """`options` are the `reddit_` settings. Raises `HacklesError` if some are missing."""
        if missing := [f"reddit_{name}" for name in _NEEDED if not options[name]]:
            verb = "is" if len(missing) == 1 else "are"
            raise HacklesError(_NO_CREDENTIALS.format(missing=f"{', '.join(missing)} {verb}"))
        username, token = options["username"].rpartition("/")[2], options["refresh_token"].strip()
        self.signed_in = sign_in and bool(options["password"] or token)
        as_user = self.signed_in and not token
        self._praw = praw.Reddit(
            client_id=options["client_id"].strip(),
            client_secret=options["client_secret"].strip(),
            user_agent=f"python:hackles:{version('hackles')} (by /u/{username})",
            oauth_url=options["api_url"],
            reddit_url=options["auth_url"],
            username=username if as_user else None,
            password=options["password"] if as_user else None,
            refresh_token=token if self.signed_in and token else None,
            check_for_updates=False,
            check_for_async=False,
        )
        self._praw.read_only, self._limiter = not self.signed_in, limiter

    def get(self, path: str, **parameters: str | int) -> Any:
        """Raises `OutageError`, `UnavailableError`, or `HacklesError` for bad credentials."""
        return self._request("GET", path, params=parameters)

    def write_to_moderators(self, subreddit: str, subject: str, text: str) -> None:
        form = {"to": f"#{subreddit}", "subject": subject, "text": text}
        if (
            errors := self._request("POST", "/api/compose/", data=form)
            .get("json", {})
            .get("errors")
        ):
            raise UnavailableError(f"Reddit refused the modmail: {errors[0][0]}")

    def _request(self, method: str, path: str, **content: Any) -> Any:
        self._limiter.take()  # PRAW follows Reddit's headers too, where there are any
        try:
            reply = self._praw.request(method=method, path=path, **content)
        except exceptions.ResponseException as error:
            raise _refusal(path, error.response) from None
        except exceptions.RequestException as error:
            raise OutageError("Reddit", type(error.original_exception).__name__) from None
        except (exceptions.OAuthException, KeyError):  # the latter: a 401 that gives no reason
            raise HacklesError(_BAD_CREDENTIALS) from None
        except RedditAPIException as error:
            raise UnavailableError(f"Reddit refused {path}: {error}") from None
        except ValueError:
            reply = None
        if not isinstance(reply, dict | list):
            raise OutageError("Reddit", "a reply that cannot be read")
        return reply
