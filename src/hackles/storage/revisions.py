"""The scores that edited items have had. The journal holds only the latest."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from hackles.schemas.events import Event
from hackles.schemas.records import Entry, Identity, identity
from hackles.storage.database import Database
from hackles.storage.sql import VALUES

REVISED = ("revision", "emotions", "emotion_model", "text_features", "usual_topic", "scores")
"""The fields of an entry that an edit changes."""
_OWN = ("at", "backfilled_at", *REVISED)
_COLUMNS = [name.replace("text_features", "cues") for name in _OWN]


class StoredText(NamedTuple):
    text: str
    selftext: str
    state: str
    erased: bool
    edited_at: int
    revision: int


class Revisions(Database):
    def texts(self, events: Sequence[Event]) -> dict[Identity, StoredText]:
        rows = self._rows_of(events, "texts FINAL", StoredText._fields)
        return {key: StoredText(*row) for key, row in rows}

    def current(self, events: Sequence[Event]) -> dict[Identity, Entry]:
        rows = self._rows_of(events, "journal FINAL", Entry.__struct_encode_fields__)
        return {key: Entry(*row) for key, row in rows}

    def add_revisions(self, entries: Sequence[Entry]) -> None:
        rows = [(*identity(entry), *attrgetter(*_OWN)(entry)) for entry in entries]
        self._insert("revisions", ("thread_id", "kind", "id", *_COLUMNS), rows)

    def history(self, rows: Collection[Entry]) -> dict[Identity, list[Entry]]:
        """Of the journal's rows that have been edited: each version, oldest first."""
        by_key, found = {identity(row): row for row in rows if row.revision}, defaultdict(list)
        sql = f"""SELECT thread_id, kind, id, {", ".join(_COLUMNS)} FROM revisions FINAL
            WHERE thread_id IN {VALUES} ORDER BY revision"""
        for row in self._query_each(sql, {thread_id for thread_id, *_ in by_key}):
            if (key := tuple(row[:3])) in by_key:
                found[key].append(replace(by_key[key], **dict(zip(_OWN, row[3:], strict=True))))
        return found

    def as_they_came(self, rows: Collection[Entry]) -> list[Entry]:
        """The journal's rows as the engine takes them: each original, and then its edits."""
        if not (history := self.history(rows)):
            return list(rows)
        return [as_edit(row, one) for row in rows for one in history.get(identity(row), [row])]


def as_edit(row: Entry, version: Entry) -> Entry:
    """An edit was written when it counts from. Its author is the row's, which may be erased."""
    written = version.at if version.revision else row.created_utc
    return replace(row, created_utc=written, **{name: getattr(version, name) for name in _OWN})
