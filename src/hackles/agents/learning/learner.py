"""Feeds each new label to its subreddit's online model."""

import logging
from datetime import UTC, datetime
from itertools import groupby
from typing import TYPE_CHECKING

from hackles.agents.learning.versions import Versions
from hackles.models.forecast.online import standardised
from hackles.schemas.models import Examples, OnlineState

if TYPE_CHECKING:
    from hackles.models.forecast.learning import OnlineModel

log = logging.getLogger(__name__)
STEP = 600
"""What has been learnt comes into use at multiples of this many seconds."""
LABELS_AT_ONCE = 20_000


class Learner:
    def __init__(self, versions: Versions) -> None:
        self._versions, self._store = versions, versions.store
        self._models: dict[str, OnlineModel] = {}
        self._done = self._in_hand = 0

    def catch_up(self, until: int) -> None:
        """Every label known before `until` must be in the store."""
        until -= until % STEP
        if until <= self._done:
            return
        if self._in_hand:  # the last call failed, so the models may be ahead of the stored states
            self._models.clear()
        periods = self._store.labels_by_period(STEP, self._done, until)
        waiting = 0
        for end, labels in periods:
            waiting += labels
            if waiting >= LABELS_AT_ONCE or end == periods[-1][0]:
                self._in_hand = end
                self._learn(self._store.unlearnt(self._done, end))
                self._done, self._in_hand, waiting = end, 0, 0
        self._done = until

    def skip(self) -> str:
        """Leaves out the labels on which it failed."""
        if not self._in_hand:
            return ""
        self._done, self._in_hand = self._in_hand, 0
        self._models.clear()
        return f"some labels from before {datetime.fromtimestamp(self._done, UTC):%F %R} UTC"

    def _learn(self, examples: Examples) -> None:
        if not len(examples.at):
            return
        self._load(set(examples.subreddit) - self._models.keys())
        starter, inputs = self._versions.starter, examples.inputs
        versions = self._versions.at(examples.at)
        logits = starter.forest.logits(inputs) + self._versions.added(versions, inputs)
        columns = versions, logits, standardised(starter, inputs, logits), examples.controversial
        ends = examples.at - examples.at % STEP + STEP
        rows = zip(*(c.tolist() for c in (ends, examples.subreddit, *columns)), strict=True)
        states = []
        for end, step in groupby(rows, lambda row: row[0]):
            taught = {}
            for _, subreddit, *example in step:
                model = taught[subreddit] = self._models[subreddit]
                if model.learn(*example):
                    log.info("The rate of controversy in %s has shifted; adapting", subreddit)
            states += [model.state(end) for model in taught.values()]
        self._store.add_states(states)

    def _load(self, subreddits: set[str]) -> None:
        if subreddits:
            from hackles.models.forecast.learning import OnlineModel  # river takes a second

            stored = self._store.states(subreddits, 2**32 - 1, 0)
            for state in (*map(OnlineState, subreddits), *stored):
                self._models[state.subreddit] = OnlineModel(state)
