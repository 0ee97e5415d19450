"""The live sources that the settings ask for, for one process and for Kafka alike."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from hackles.agents.learning.labeler import Labeler
from hackles.agents.learning.store import Learning
from hackles.agents.supervisor import Check, running
from hackles.app.reddit import open_reddit
from hackles.app.settings import Settings
from hackles.console.server import listen, serving
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch
from hackles.streams.fields import author_hash
from hackles.streams.inbox import ClosedError, Inbox
from hackles.streams.push import endpoint
from hackles.streams.push.openapi import ITEMS
from hackles.streams.push.receiver import Receiver
from hackles.streams.reddit.polling import POLLS_A_MINUTE, Listener

log = logging.getLogger(__name__)
TURN_SECONDS = 1


class Feed:
    """Making one checks that there is a source."""

    def __init__(self, subreddits: Sequence[str], settings: Settings) -> None:
        self._subreddits, self._settings, self._inbox = subreddits, settings, Inbox()
        polls = not settings.push_token or (subreddits and settings.reddit_client_id)
        self._reddit = open_reddit(settings) if polls else None
        self._check: Check = lambda: None
        self.interval = max(settings.poll_seconds, 60 * len(subreddits) / POLLS_A_MINUTE)

    @contextmanager
    def open(self, secret: bytes, cursor: str, labels: Learning | None = None) -> Iterator[None]:
        """With a store for `labels`, it fetches those too, between polls."""
        settings, hash_author = self._settings, author_hash(secret)
        with ExitStack() as stack:
            if settings.push_token:
                receiver = Receiver(hash_author, self._subreddits, settings.label_seconds)
                stack.enter_context(self._receiving(receiver))
            if reddit := self._reddit:
                names, policy = self._subreddits, settings.policies().of
                screened = [name for name in names if policy(name).screen_model]
                listener = Listener(reddit, names, hash_author, cursor, screened)
                labeler = Labeler(reddit, labels, names, settings.label_seconds) if labels else None

                def poll(stop: threading.Event) -> None:
                    try:
                        self._poll(listener, labeler, stop)
                    except ClosedError:
                        pass
                    except HacklesError as error:
                        if not settings.push_token:
                            raise
                        log.error("%s From now on, only what is pushed is taken.", error)

                self._check = stack.enter_context(running(poll, parting=0))
            stack.callback(self._inbox.close)  # first, so that the endpoint can still answer
            yield

    def turn(self, keep: Callable[[Batch], None]) -> Batch | None:
        """Hands `keep` what comes within a second. A source is answered when that has returned."""
        self._check()
        return self._inbox.drain(keep, TURN_SECONDS)

    @contextmanager
    def _receiving(self, receiver: Receiver) -> Iterator[None]:
        host, port = self._settings.push_host, self._settings.push_port
        listening, address = listen(host, port, "take pushes")
        app = endpoint.application(self._settings.push_token, receiver, self._inbox)
        with listening, serving(app, listening):
            log.info("Taking pushes at %s%s", address, ITEMS)
            yield

    def _poll(self, listener: Listener, labeler: Labeler | None, stop: threading.Event) -> None:
        names = ", ".join(f"r/{subreddit}" for subreddit in self._subreddits)
        log.info("Watching %s, every %.3g s. Press Ctrl-C to stop.", names, self.interval)
        due = 0.0
        while not stop.wait(max(0, due - time.monotonic())):
            due = time.monotonic() + self.interval
            self._inbox.put(batch := listener.poll()).result()
            for gap in batch.gaps:
                log.warning(
                    "r/%s: Reddit no longer lists %d s of comments; recorded as a gap",
                    gap.subreddit,
                    gap.end - gap.start,
                )
            if labeler and (found := labeler.fetch(int(time.time()))).labels:
                self._inbox.put(found).result()
