"""Retrains the periodic model, and promotes it if it does better on later threads."""

import logging
from datetime import UTC, datetime

import numpy as np

from hackles.agents.learning.versions import Versions
from hackles.models.forecast import boosted, metrics
from hackles.schemas.errors import HacklesError
from hackles.schemas.models import Examples, Numbers, Retraining

log = logging.getLogger(__name__)
DAY = 86_400
MOST_LABELS = 500_000
FEWEST_NEW_LABELS = 5_000
GROWTH = 0.25  # of the labels last trained on, which keeps the cost in proportion to the input
SAMPLED = 16  # one in this many forecasts of unflagged comments
LATER = 0.25  # of the examples, for validation
FEWEST_FLAGS = 100  # examples on each side: a comment gives one for each horizon
ROUNDS = 60
PROOF = 2  # standard errors by which new trees must beat those in use
GENTLY = {"learning_rate": 0.04, "num_leaves": 8, "lambda_l2": 400, "num_threads": 1}


class Trainer:
    def __init__(self, versions: Versions) -> None:
        self._versions, self._store = versions, versions.store
        self._checked = self._in_hand = 0

    def catch_up(self, until: int) -> None:
        """Retrains at each midnight, UTC, by which enough new labels had come."""
        until -= until % DAY
        if until <= self._checked:
            return
        runs = [row for row in self._versions.history() if row.version == row.number]
        since, used, new = (runs[-1].at, runs[-1].labels, 0) if runs else (0, 0, 0)
        for midnight, labels in self._store.labels_by_period(DAY, since, until):
            new += labels
            if new >= max(FEWEST_NEW_LABELS, GROWTH * used):
                self._in_hand = midnight
                run = self.retrain(midnight)
                self._in_hand = 0
                log.info(
                    "Retrained on %d labels, as version %d: %s", run.labels, run.number, run.note
                )
                used, new = run.labels, 0
        self._checked = until

    def skip(self) -> str:
        """Records the retraining that failed, so that not even a restart meets it again."""
        if not self._in_hand:
            return ""
        run = self._new(self._in_hand, note="skipped, since it kept failing")
        run.labels = self._known(run.at)
        self._record(run)
        self._in_hand = 0
        return f"the retraining of {datetime.fromtimestamp(run.at, UTC):%Y-%m-%d}"

    def retrain(self, at: int) -> Retraining:
        """On the labels known before `at`. The run is recorded whatever comes of it."""
        promotions = self._promotions()
        examples = self._store.sample(at, MOST_LABELS, SAMPLED)
        run = self._new(at, note="too few controversial comments to learn from and to test on")
        run.labels, trees = self._known(at), ""
        if len(starts := examples.thread_start):
            later = starts >= np.quantile(starts, 1 - LATER)
            earlier, latest = examples.where(~later), examples.where(later)
            if all(_enough(part) for part in (earlier, latest)):
                trees = self._grow(earlier)
                self._judge(run, boosted.Forest(trees), latest)
        self._record(run, trees, judged_against=promotions)
        return run

    def roll_back(self, version: int | None, at: int) -> Retraining:
        """To this version; by default, to the one that the current one replaced."""
        promoted = self._promotions()
        current, choices = promoted[-1] if promoted else 0, sorted({0, *promoted})
        if version is None and not current:
            raise HacklesError("The starter is in use, and there is nothing before it.")
        if version is None:
            version = [0, *promoted][promoted.index(current)]
        if version not in choices:
            raise HacklesError(
                f"Version {version} was never in use. Choose from {', '.join(map(str, choices))}."
            )
        run = self._new(at, note=f"rolled back from version {current}")
        run.promoted = True
        self._record(run, version=version)
        return run

    def _known(self, at: int) -> int:
        return min(MOST_LABELS, sum(n for _, n in self._store.labels_by_period(DAY, 0, at)))

    def _promotions(self) -> list[int]:
        return [row.version for row in self._versions.history() if row.promoted]

    def _new(self, at: int, note: str) -> Retraining:
        return Retraining(0, at, self._versions.starter.name, 0, False, note)

    def _record(
        self,
        run: Retraining,
        trees: str = "",
        version: int | None = None,
        judged_against: list[int] | None = None,
    ) -> None:
        """Gives it the next free number. A person's rollback meanwhile outranks a retraining."""
        while True:
            run.number = len(self._store.retrainings()) + 1
            run.version = run.number if version is None else version
            if run.promoted and judged_against not in (None, self._promotions()):
                run.promoted, run.note = False, "the version in use changed while it trained"
            if self._store.add_retraining(run, trees if run.promoted else ""):
                return

    def _grow(self, examples: Examples) -> str:
        # Each subreddit's overall rate is the online model's to learn, and is taken as given here.
        logits = self._versions.starter.forest.logits(examples.inputs)
        return boosted.grow(examples, ROUNDS, logits + boosted.levels(examples, logits), **GENTLY)

    def _judge(self, run: Retraining, candidate: boosted.Forest, examples: Examples) -> None:
        inputs, flags, weights = examples.inputs, examples.controversial, examples.weight
        threads = np.unique(examples.thread_id.astype(str), return_inverse=True)[1]
        first = self._versions.starter.forest.logits(inputs)
        in_use = self._versions.at(np.full(len(inputs), run.at))

        def measure(logits: Numbers) -> tuple[Numbers, float]:
            logits = logits + boosted.levels(examples, logits)
            losses = metrics.losses(flags, logits) * weights / weights.sum()
            return losses, metrics.auc(flags, logits, threads)[0]

        new, run.auc = measure(first + candidate.logits(inputs))
        old, run.incumbent_auc = measure(first + self._versions.added(in_use, inputs))
        run.loss, run.incumbent_loss = float(new.sum()), float(old.sum())
        gains = old - new
        noise = metrics.standard_error(gains - gains.sum() * weights / weights.sum(), threads)
        run.promoted = bool(gains.sum() > PROOF * noise and run.auc >= run.incumbent_auc)
        verdict = "better" if run.promoted else "not clearly better"
        run.note = f"{verdict} than version {in_use[0]} on the latest threads"


def _enough(examples: Examples) -> bool:
    flags = examples.controversial
    return bool(min(flags.sum(), (~flags).sum()) >= FEWEST_FLAGS)
