"""Runs Reddit's live comments through one shard."""

import hashlib
import logging
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from hackles.agents.forecaster import Forecaster
from hackles.agents.keeper import Keeper
from hackles.agents.labeler import Labeler
from hackles.agents.shard import Announce, Shard
from hackles.runners.models import load_reader, load_versions
from hackles.runners.settings import Settings
from hackles.schemas.errors import HacklesError
from hackles.schemas.raw import author_hash
from hackles.schemas.records import Checkpoint
from hackles.storage.access import writing
from hackles.storage.folder import Folder
from hackles.streams.listener import Listener
from hackles.streams.reddit import Reddit

log = logging.getLogger(__name__)
REPORT_SECONDS = 600
NO_CREDENTIALS = """\
`watch` needs Reddit API credentials, and {missing} not set.

If you have a Reddit app, its id and secret are at https://www.reddit.com/prefs/apps.
Put them in hackles.toml, or in HACKLES_REDDIT_CLIENT_ID and its like:

    reddit_client_id = "..."
    reddit_client_secret = "..."
    reddit_username = "your user name, without u/"

Reddit is closing its public Data API, and new apps need its written agreement: see
https://support.reddithelp.com and r/redditdev for how to ask.

These work without credentials:

    hackles demo            a synthetic day
    hackles replay FILE...  Pushshift and Arctic Shift dumps
    hackles score FILE      emotions for any comments"""


def watch(subreddits: Sequence[str], settings: Settings, announce: Announce) -> None:
    """Runs until it is interrupted, or Reddit refuses it."""
    reddit, folder = _reddit(settings), Folder(Path(settings.data))
    reader = load_reader(settings)

    with writing(folder, settings.clickhouse, "watch") as store, ThreadPoolExecutor(1) as aside:
        secret, name = folder.secret(), "watch"
        if settings.clickhouse:  # installations that share a server each keep their own place
            name += "-" + hashlib.sha256(secret).hexdigest()[:8]
        stored = (checkpoint for checkpoint in store.checkpoints() if checkpoint.shard == name)
        checkpoint = next(stored, Checkpoint(name, live=True))
        versions = load_versions(store)
        forecaster = Forecaster(versions, settings.learn)
        shard = Shard(store, reader, forecaster, checkpoint, settings.alert_heat, announce)
        labeler = Labeler(reddit, versions.store, subreddits, settings.label_seconds)
        keeper = Keeper(versions)
        learning: Future[None] | None = None
        listener = Listener(reddit, subreddits, author_hash(secret), checkpoint.cursor)
        interval = max(settings.poll_seconds, listener.shortest_interval)
        names = ", ".join(f"r/{subreddit}" for subreddit in subreddits)
        log.info("Watching %s, every %.3g s. Press Ctrl-C to stop.", names, interval)
        next_report = 0.0
        while True:
            started = time.monotonic()
            batch = listener.poll()
            shard.process(batch)
            now = int(time.time())
            store.add_labels(labeler.fetch(now))
            if settings.learn and (not learning or learning.done()):
                if learning:
                    learning.result()  # its failure ends the process, like any other
                learning = aside.submit(keeper.catch_up, now)
            for gap in batch.gaps:
                log.warning(
                    "r/%s: Reddit no longer lists %d s of comments; recorded as a gap",
                    gap.subreddit,
                    gap.end - gap.start,
                )
            if started >= next_report:
                counts = shard.counts
                log.info("%d comments and %d alerts so far", counts["comments"], counts["alerts"])
                next_report = started + REPORT_SECONDS
            time.sleep(max(0, started + interval - time.monotonic()))


def _reddit(settings: Settings) -> Reddit:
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
    )
