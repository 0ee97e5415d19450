"""Finds replayed entries whose baseline was taken before all earlier comments were stored."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec.structs import replace

from hackles.models.text.scorer import Scorer
from hackles.schemas.records import Checkpoint, Entry
from hackles.storage.journal import Store
from hackles.storage.replays import ReplayedRows
from hackles.threads.baseline import BUCKET, WINDOW, baselines


class Restamper:
    """That happens when files come out of time order, or when several workers share them."""

    def __init__(self, store: Store, scorer: Scorer, checkpoint: Checkpoint) -> None:
        """It looks at the time that this replay covered, and the week after it."""
        self._rows, self._model = ReplayedRows(store.client, store.clock), scorer.emotion_model.name
        self._start, last = self._rows.span(checkpoint)
        self._end = last + WINDOW + BUCKET
        since = max(0, self._start - WINDOW - BUCKET)
        sums = store.anger_sums(self._model, since, self._end, BUCKET)
        self._baselines = baselines(scorer.emotion_model.typical_anger, sums)

    def stale_threads(self) -> list[str]:
        """Those that have no live entry: what was seen live stands."""
        chosen, stale = (self._model, self._start, self._end, BUCKET), set()
        for subreddit, bucket, usual, spread, topic in self._rows.stamps(*chosen):
            right = self._baselines[subreddit].at(bucket * BUCKET)
            if (usual, spread) != right[:2] or topic not in (0, right[2]):
                stale.add((subreddit, bucket))
        return self._rows.threads_in(stale, BUCKET)

    def restamped(self, entries: Iterable[Entry]) -> list[Entry]:
        """All of them, so that after a kill their threads are derived again from the start."""
        found = []
        for entry in sorted(entries, key=attrgetter("at")):
            if entry.emotion_model == self._model and self._start <= entry.at <= self._end:
                usual, spread, topic = self._baselines[entry.subreddit].at(entry.at)
                topic *= bool(entry.text_features)
                entry = replace(entry, usual_anger=usual, anger_spread=spread, usual_topic=topic)
            found.append(entry)
        return found
