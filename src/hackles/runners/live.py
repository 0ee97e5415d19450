"""Batches from Reddit, for one process and for Kafka alike."""

import logging
import time
from collections.abc import Iterator, Sequence

from hackles.runners.settings import Settings
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch
from hackles.streams.listener import Listener
from hackles.streams.reddit import Reddit

log = logging.getLogger(__name__)
NO_CREDENTIALS = """\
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

    hackles demo            a synthetic day
    hackles replay FILE...  Pushshift and Arctic Shift dumps
    hackles score FILE      emotions for any comments"""


def open_reddit(settings: Settings, sign_in: bool = False) -> Reddit:
    needed = ("reddit_client_id", "reddit_client_secret", "reddit_username")
    if missing := [name for name in needed if not getattr(settings, name)]:
        verb = "is" if len(missing) == 1 else "are"
        raise HacklesError(NO_CREDENTIALS.format(missing=f"{', '.join(missing)} {verb}"))
    return Reddit(
        settings.reddit_client_id.strip(),
        settings.reddit_client_secret.strip(),
        settings.reddit_username.rpartition("/")[2],
        settings.reddit_api_url,
        settings.reddit_auth_url,
        *(settings.reddit_password, settings.reddit_refresh_token.strip()) if sign_in else (),
    )


def polls(listener: Listener, subreddits: Sequence[str], settings: Settings) -> Iterator[Batch]:
    interval = max(settings.poll_seconds, listener.shortest_interval)
    names = ", ".join(f"r/{subreddit}" for subreddit in subreddits)
    log.info("Watching %s, every %.3g s. Press Ctrl-C to stop.", names, interval)
    while True:
        started = time.monotonic()
        yield (batch := listener.poll())
        for gap in batch.gaps:
            log.warning(
                "r/%s: Reddit no longer lists %d s of comments; recorded as a gap",
                gap.subreddit,
                gap.end - gap.start,
            )
        time.sleep(max(0, started + interval - time.monotonic()))
