"""Turns scored events into journal entries."""

from collections.abc import Sequence

from msgspec.structs import astuple

from hackles.models.forecast.text_features import Reading, in_units
from hackles.schemas.emotions import ANGER
from hackles.schemas.events import Event, Item, Kind
from hackles.schemas.inputs import TOPIC
from hackles.schemas.records import Entry
from hackles.storage.journal import Store
from hackles.threads.baseline import BUCKET, WINDOW, Baseline, baselines

_ITEM_FIELDS = len(Item.__struct_fields__)
_AHEAD = 86_400
_OTHERS_LAG = 6 * BUCKET


class BaselineEnricher:
    """Gives each entry its subreddit's baseline, which is a function of the earlier journal.

    What one call stamps must be in the journal before the next call. If the subreddits are
    `shared` with other shards, their recent comments are read in whenever a new bucket begins.
    """

    def __init__(
        self, store: Store, model: str, typical_anger: tuple[float, float], shared: bool
    ) -> None:
        self._store, self._model, self._typical = store, model, typical_anger
        self._baselines: dict[str, Baseline] = {}
        self._valid, self._shared, self._read_at = range(0), shared, 0

    def stamp(self, events: Sequence[Event], reading: Reading) -> list[Entry]:
        if not events:
            return []
        first, last = min(e.at for e in events), max(e.at for e in events)
        if first not in self._valid or last not in self._valid:
            self._valid = range(first, last + _AHEAD)
            sums = self._store.anger_sums(
                self._model, first - WINDOW - BUCKET, last + _AHEAD, BUCKET
            )
            self._baselines, self._read_at = baselines(self._typical, sums), last
        elif self._shared and last // BUCKET > self._read_at // BUCKET:
            start = self._read_at // BUCKET * BUCKET - _OTHERS_LAG
            for subreddit, *row in self._store.anger_sums(self._model, start, last, BUCKET):
                self._baselines[subreddit].put(*row)
            self._read_at = last
        entries = []
        for event, emotions, text_features in zip(events, *map(in_units, reading), strict=True):
            baseline = self._baselines[event.subreddit.lower()]
            usual, spread, topic = baseline.at(event.at)
            stamps = (
                emotions,
                self._model,
                usual,
                spread,
                text_features,
                topic if text_features else 0.0,
            )
            entries.append(Entry(*astuple(event)[:_ITEM_FIELDS] + stamps))
            if event.kind is Kind.COMMENT and emotions and not (event.bot or event.moderator):
                anger = emotions[ANGER]
                baseline.add(event.at // BUCKET, 1, anger, anger**2, text_features[TOPIC])
        return entries
