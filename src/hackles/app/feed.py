"""The live sources that the settings ask for, for one process and for Kafka alike."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from hackles.agents.supervisor import Check, running
from hackles.app.follow_up import FollowUp
from hackles.app.platforms import describe
from hackles.app.score_service import text_scorer
from hackles.app.settings import Settings
from hackles.app.sources import by_site, open_source, polled_names
from hackles.clock import Clock
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Batch, PollStatus
from hackles.storage.journal import Store
from hackles.streams.cursor import Cursor, decode_cursor, encode_cursors
from hackles.streams.fields import author_hash
from hackles.streams.inbox import ClosedError, Inbox
from hackles.streams.polling import Poller
from hackles.streams.push import endpoint
from hackles.streams.push.openapi import ITEMS
from hackles.streams.push.receiver import Receiver
from hackles.streams.reddit.pushed import RedditItems
from hackles.streams.site_reader import SiteReader
from hackles.streams.source import Source
from hackles.web.server import listen, serving

log = logging.getLogger(__name__)
TURN_SECONDS = 1
PARTING_SECONDS = 2  # for a query to end; a request to a site is not waited for
NOTE_PUSHES_SECONDS = 60


class Feed:
    """Each site is read on a thread of its own, so that one's outage delays no other."""

    def __init__(self, names: Sequence[str], settings: Settings, clock: Clock, share: float = 1):
        """Checks that each community has a source. `share` is of each site's rate limit."""
        self._names, self._settings, self._clock, self._inbox = names, settings, clock, Inbox()
        polled = polled_names(names, settings)
        self._secret = settings.folder.secret()
        self._sources = [
            (own, open_source(own, settings, self._secret, clock, share))
            for own in by_site(polled).values()
        ]
        self._readers: list[SiteReader] = []
        self._cursors: dict[SiteReader, Cursor] = {}
        self._in_order = threading.Lock()
        self._watermarks: dict[str, int] = {}
        self._next_push_note = 0.0
        self._check: Check = lambda: None

    @property
    def interval(self) -> float:
        """The longest time between two polls of a community, once the feed is open."""
        return max((reader.timetable.interval for reader in self._readers), default=0)

    @contextmanager
    def open(self, cursor: str, connect: Callable[[], Store] | None = None) -> Iterator[None]:
        """If it can `connect` to the store, it reads labels, locks, removals and edits too."""
        settings, saved = self._settings, decode_cursor(cursor)
        self._readers = [self._reader(*source, saved, connect) for source in self._sources]
        self._cursors = {reader: reader.poller.cursor() for reader in self._readers}
        for part in self._cursors.values():
            self._watermarks |= {name: max(1, place.polled) for name, place in part.places.items()}
        with ExitStack() as stack:
            if settings.push_token:
                self._watermarks[""] = 1  # nothing is known to have been pushed yet
                hash_author, delay = author_hash(self._secret), settings.label_seconds
                items = RedditItems(hash_author, self._names, delay, self._clock)
                stack.enter_context(self._receiving(Receiver(items, self._clock)))
            loops = (partial(self._read, reader) for reader in self._readers)
            self._check = stack.enter_context(running(*loops, parting=PARTING_SECONDS))
            stack.callback(self._inbox.close)  # first, so that the endpoint can still answer
            yield

    def turn(self, keep: Callable[[Batch], None]) -> Batch | None:
        """Hands `keep` what comes within a second. A source is answered when that has returned."""
        self._check()
        return self._inbox.drain(lambda batch: keep(self._completed(batch)), TURN_SECONDS)

    def put(self, batch: Batch) -> None:
        """Blocks until it is stored."""
        self._inbox.put(batch).result()

    def _completed(self, batch: Batch) -> Batch:
        """With every source's watermark, since a worker may have seen no batch before it."""
        if "" in batch.watermarks and self._clock.monotonic() >= self._next_push_note:
            batch.statuses.append(PollStatus("", "live", "", batch.tick, batch.tick, 0, 0))
            self._next_push_note = self._clock.monotonic() + NOTE_PUSHES_SECONDS
        self._watermarks = {n: at for n, at in (self._watermarks | batch.watermarks).items() if at}
        batch.watermarks = dict(self._watermarks)
        return batch

    def _reader(
        self,
        names: Sequence[str],
        source: Source,
        saved: Cursor,
        connect: Callable[[], Store] | None,
    ) -> SiteReader:
        settings, poller = self._settings, Poller(source, names, saved, self._clock)
        screened = [name for name in names if settings.policies().of(name).screen_model]
        reader = partial(SiteReader, poller, settings.poll_seconds, describe, self._clock, screened)
        if not connect:
            return reader()
        follow_up = FollowUp(source, connect(), lambda: names, settings.label_seconds)
        return reader(follow_up.tasks, follow_up.labeler.waiting)

    def _read(self, reader: SiteReader, stop: threading.Event) -> None:
        names = ", ".join(describe(name).display for name in reader.poller.communities)
        log.info(
            "Watching %s, every %.3g s. Press Ctrl-C to stop.", names, reader.timetable.interval
        )
        with suppress(ClosedError):
            while not stop.wait(reader.due_in()):
                if batch := reader.step():
                    with (
                        self._in_order
                    ):  # a cursor must not be stored ahead of another site's batch
                        self._cursors[reader] = reader.poller.cursor()
                        batch.cursor = encode_cursors(self._cursors.values())
                        stored = self._inbox.put(batch)
                    stored.result()
                self._require_a_source()

    def _require_a_source(self) -> None:
        """With nothing left to read, waiting would only hide a typo or a lost key."""
        reasons = [reader.hopeless() for reader in self._readers]
        if all(reasons) and not self._settings.push_token:
            raise HacklesError("\n".join(reasons))

    @contextmanager
    def _receiving(self, receiver: Receiver) -> Iterator[None]:
        host, port = self._settings.push_host, self._settings.push_port
        listening, address = listen(host, port, "take pushes")
        token, score = self._settings.push_token, text_scorer(self._settings)
        app = endpoint.push_application(token, receiver, self._inbox, score)
        with listening, serving(app, listening):
            log.info("Taking pushes at %s%s", address, ITEMS)
            yield
