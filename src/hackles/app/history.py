"""A site's past, for a replay: fetched from the site, or read from its saved replies."""

import hashlib
import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

from tqdm import tqdm

from hackles.app.platforms import PLATFORMS, community_name, describe
from hackles.app.settings import Settings
from hackles.app.sources import open_source
from hackles.clock import Clock
from hackles.formatting import plain
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.schemas.events import VOTES, Batch, DeadLetter, Event, ItemUpdate, Kind, Label
from hackles.streams.addresses import address_of
from hackles.streams.fields import author_hash
from hackles.streams.files.reading import FileReading
from hackles.streams.files.replies import saved_replies
from hackles.streams.history import fetch_history
from hackles.streams.source import Access, Listing

log = logging.getLogger(__name__)
DEFAULT_DAYS = 7
Found = Iterator[Event | DeadLetter | Label | ItemUpdate]


class History:
    def __init__(self, reading: FileReading, settings: Settings, clock: Clock) -> None:
        self._reading, self._settings, self._clock = reading, settings, clock

    def fetched(self, typed: str, since: int) -> Found:
        name, clock = community_name(typed), self._clock
        source = open_source([name], self._settings, self._settings.folder.secret(), clock)
        if not since:
            log.info("Fetching the last %d days; --since sets another start", DEFAULT_DAYS)
        since = since or clock.now() - DEFAULT_DAYS * 86_400
        with tqdm(desc=describe(name).display, unit=" items", disable=None, leave=False) as bar:
            for batch in fetch_history(source, [name], since, clock):
                yield from self._records(batch, source.has_downvotes())
                bar.update(len(batch.events))

    def saved(self, paths: list[str], site: str) -> Found:
        if not (address := address_of(site if "://" in site else f"https://{site}")):
            raise HacklesError(
                f"--site is {plain(site)!r}. Write an address, like https://lemmy.example."
            )
        access = Access({}, author_hash(self._settings.folder.secret()), self._clock)
        outlines: dict[str, Event] = {}
        posts: set[str] = set()
        labels: list[Label] = []
        strangers, understood = [], False
        for place, reply in (one for path in paths for one in saved_replies(path)):
            if not (listing := _listing(address, reply, access)):
                digest = hashlib.sha256(place.encode()).hexdigest()
                strangers.append(
                    DeadLetter(place, "no comments or posts of Lemmy or Discourse", digest)
                )
                continue
            understood = True
            posts.update(event.id for event in listing.batch.events if event.kind is Kind.POST)
            for post in listing.outlines:
                outlines[post.id] = min(outlines.get(post.id, post), post, key=lambda one: one.at)
            for record in self._records(listing.batch, votes=True):
                if isinstance(record, Label):
                    labels.append(record)
                else:
                    yield record
        if not understood:
            raise HacklesError(f"{plain(paths[0])} holds no reply of Lemmy's or Discourse's API.")
        # No reply says whether its server has downvotes, and without them every label would be 0.
        if any(label.controversial for label in labels):
            yield from labels
        elif labels:
            log.info("No comment has split votes, as where downvotes are off. None gets a label.")
        yield from strangers
        yield from self._records(
            Batch([outlines[id_] for id_ in outlines.keys() - posts], 0), votes=False
        )

    def explain_refusal(self, paths: Sequence[object]) -> None:
        """Raises if a file that was not Reddit's is another site's."""
        access = Access({}, author_hash(b""), self._clock)
        for path in (path for path in paths if isinstance(path, str) and path != "-"):
            reply = None
            with suppress(HacklesError, StopIteration), closing(saved_replies(path)) as replies:
                reply = next(replies)[1]
            if (found := _listing("https://site.example", reply, access)) and found.batch.events:
                raise HacklesError(
                    f"{plain(path)} is from Lemmy or Discourse. Name its site with --site URL."
                )

    def _records(self, batch: Batch, votes: bool) -> Found:
        """A post is kept whatever its time, since its comments need it."""
        sieve, delay = self._reading.sieve, self._settings.label_seconds
        flags = {one.id: VOTES[one.what] for one in batch.updates if votes and one.what in VOTES}
        for event in batch.events:
            if event.kind is Kind.POST and (not sieve or sieve.wants(event.subreddit)):
                yield event
            elif event.kind is Kind.COMMENT and self._reading.wants(event):
                yield event
                if event.id in flags and (due := event.created_utc + delay) <= self._clock.now():
                    place = event.id, event.thread_id, event.subreddit, event.created_utc
                    yield Label(*place, due, flags[event.id])
        yield from batch.dead_letters
        yield from {(one.id, one.what): one for one in batch.updates if _is_outcome(one)}.values()


def _listing(address: str, reply: Any, access: Access) -> Listing | None:
    for platform in PLATFORMS if isinstance(reply, dict) else ():
        with suppress(BadRecordError, LookupError, TypeError, AttributeError):
            if listing := platform.read_saved(address, reply, access):
                return listing
    return None


def _is_outcome(update: ItemUpdate) -> bool:
    return update.what == "deleted" or (
        update.kind is Kind.POST and update.what in ("removed", "up")
    )
