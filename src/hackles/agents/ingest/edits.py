"""Finds the edits among items that have been seen before, and stores them."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from hackles.agents.ingest.baselines import BaselineEnricher
from hackles.agents.ingest.tombstones import TombstoneFilter
from hackles.agents.ingest.updates import UpdateHandler
from hackles.agents.retention.store import Erasures
from hackles.models.forecast.text_features import TextReader
from hackles.schemas.erasure import EDITED, Erasure, name_of
from hackles.schemas.events import Event, ItemUpdate, Kind
from hackles.schemas.records import STALE_SECONDS, Checkpoint, Entry, identity
from hackles.storage.journal import Store
from hackles.storage.revisions import REVISED, Revisions, StoredText, as_edit


class Edit(NamedTuple):
    event: Event
    text: StoredText
    """That which it replaces."""
    row: Entry
    """The journal's."""
    earlier: list[Entry]
    """The item's versions before this one, oldest first."""
    entry: Entry


class EditHandler:
    """An edit replaces an item's text and scores. The engine gets it as one more entry."""

    def __init__(
        self,
        store: Store,
        reader: TextReader,
        enricher: BaselineEnricher,
        tombstones: TombstoneFilter,
        handler: UpdateHandler,
        text_seconds: int,
    ) -> None:
        self._store, self._reader, self._enricher = store, reader, enricher
        self._tombstones, self._handler, self._text_seconds = tombstones, handler, text_seconds
        self._revisions = Revisions(store.client, store.clock)
        self._erasures = Erasures(store.client, store.clock)

    def file(self, repeats: Sequence[Event], checkpoint: Checkpoint, now: int) -> list[Entry]:
        """Returns an entry for each edit that has new scores.

        The text is stored last: until then, the same event counts as an edit again.
        """
        if not (edits := [one for one in self._find(repeats, now) if not _is_old_request(one)]):
            return []
        orders = [Erasure(EDITED + name_of(e.row.kind, e.row.id), whole=False) for e in edits]
        self._erasures.order(orders)
        scored = [e for e in edits if e.entry.emotions and not _scores_like(e.entry, e.earlier[-1])]
        self._revisions.add_revisions([v for one in scored for v in (one.earlier[0], one.entry)])
        rows = list(map(_rescored, scored))
        self._store.add_entries(rows, checkpoint.shard, checkpoint.batch + 1)
        self._handler.file([_approval(one.row, now) for one in edits if _is_approval(one)])
        numbers = {identity(one.row): one.entry.revision for one in edits}
        self._store.add_texts([one.event for one in edits], self._text_seconds, numbers)
        self._erasures.order(orders)  # again, in case an outage has outlasted the first
        return [as_edit(row, one.entry) for row, one in zip(rows, scored, strict=True)]

    def _find(self, repeats: Sequence[Event], now: int) -> list[Edit]:
        texts = self._revisions.texts(repeats)
        latest = {identity(event): event for event in sorted(repeats, key=attrgetter("edited_at"))}
        changed = [e for key, e in latest.items() if key in texts and _differs(e, texts[key])]
        rows = self._revisions.current(changed := self._tombstones.unerased(changed))
        events = [_stamped(e, rows[identity(e)], now) for e in changed if identity(e) in rows]
        if not events:
            return []
        history = self._revisions.history(rows.values())
        reading = self._reader.start([event.words for event in events])()
        edits = []
        for event, entry in zip(
            events, self._enricher.enrich(events, reading, new=False), strict=True
        ):
            text, row = texts[identity(event)], rows[identity(event)]
            entry.revision = text.revision + 1
            event.edited_at = max(event.edited_at, text.edited_at)  # a removed copy may bear none
            earlier = [one for one in history[identity(event)] if one.revision < entry.revision]
            edits.append(Edit(event, text, row, earlier or [row], entry))
        return edits


def _differs(event: Event, stored: StoredText) -> bool:
    if event.words is None:  # removed, whatever time it bears
        return stored.state == "present" and not stored.erased
    if event.edited_at < stored.edited_at:
        return False
    if stored.state != "present":
        return True
    if stored.erased:
        return event.edited_at > stored.edited_at
    return (event.text, event.selftext) != (stored.text, stored.selftext)


def _stamped(event: Event, row: Entry, now: int) -> Event:
    """It counts from now, unless it was made too long ago to be news."""
    late = 0 < event.edited_at < now - STALE_SECONDS
    at = max(row.at, event.edited_at if late else now)
    return replace(event, at=at, backfilled_at=now * late)


def _is_old_request(edit: Edit) -> bool:
    """With no time to go by, only its scores show that a text is one which was replaced."""
    replaced = (one for one in edit.earlier[:-1] if one.emotions)
    return not edit.event.edited_at and any(_scores_like(edit.entry, one) for one in replaced)


def _scores_like(entry: Entry, other: Entry) -> bool:
    scores = attrgetter("emotions", "text_features", "scores")
    return bool(scores(entry) == scores(other))


def _rescored(edit: Edit) -> Entry:
    """A comment that was first seen as removed gets its author too."""
    names = REVISED + ("author", "bot", "moderator", "poster") * (not edit.row.emotions)
    return replace(edit.row, **{name: getattr(edit.entry, name) for name in names})


def _is_approval(edit: Edit) -> bool:
    return edit.row.kind == Kind.COMMENT and edit.text.state == "removed" != edit.event.state


def _approval(row: Entry, now: int) -> ItemUpdate:
    return ItemUpdate(Kind.COMMENT, row.id, row.thread_id, "up", now)
