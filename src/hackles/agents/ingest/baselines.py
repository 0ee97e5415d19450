"""Turns scored events into journal entries."""

from collections.abc import Sequence

from msgspec.structs import astuple

from hackles.models.forecast.text_features import Reading, in_units
from hackles.models.text.scorer import Scorer
from hackles.schemas.emotions import ANGER, EMOTIONS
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

    What one call returns must be in the journal before the next call. If the subreddits are
    `shared` with other shards, their recent comments are read in whenever a new bucket begins.
    """

    def __init__(self, store: Store, scorer: Scorer, shared: bool) -> None:
        self._store, self._other_scores = store, scorer.outputs[len(EMOTIONS) :]
        self._model, self._typical = scorer.emotion_model.name, scorer.emotion_model.typical_anger
        self._baselines: dict[str, Baseline] = {}
        self._valid, self._shared, self._read_at = range(0), shared, 0

    def enrich(self, events: Sequence[Event], reading: Reading, new: bool = True) -> list[Entry]:
        """Unless they are `new`, the baseline has counted them already."""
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
        for event, units, features in zip(events, *map(in_units, reading), strict=True):
            baseline = self._baselines[event.subreddit]
            usual, spread, topic = baseline.at(event.at)
            emotions = units[: len(EMOTIONS)]
            scores = dict(zip(self._other_scores, units[len(EMOTIONS) :], strict=False))
            added = emotions, self._model, usual, spread, features, topic * bool(features), scores
            entries.append(Entry(*astuple(event)[:_ITEM_FIELDS] + added))
            counts = event.kind is Kind.COMMENT and not (event.bot or event.moderator)
            if new and counts and emotions:
                anger = emotions[ANGER]
                baseline.add(event.at // BUCKET, 1, anger, anger**2, features[TOPIC])
        return entries
