"""Each subreddit's alert thresholds: its settings, moved by the team's verdicts."""

from collections import defaultdict
from math import prod

from hackles.agents.alerting.store import Incidents
from hackles.models.fights.model import load_fight_model
from hackles.schemas.communities import Describe
from hackles.schemas.incidents import Action, handling
from hackles.schemas.policy import Policies
from hackles.schemas.records import Alert, AlertKind
from hackles.threads.alerts import AlertRules

LATEST_VERDICTS = 30  # of each kind
CLOSED_THREADS = 200  # in each subreddit
STEPS = {"false_alarm": 1.04, "useful": 0.98}  # they balance when two alerts in three are useful
LOWEST, HIGHEST = 0.8, 1.5
ODDS_POWER = 3  # takes a fight's threshold about as far as one step of sensitivity
FRESH_SECONDS = 2


class AlertThresholds:
    """Without a store, verdicts do not count: a replay must not depend on them."""

    def __init__(self, policies: Policies, store: Incidents | None = None) -> None:
        self.policies, self._store = policies, store
        self._actions: dict[str, list[Action]] = {}
        self._tuning: dict[tuple[str, str], float] = {}
        self._expiry, self._seen = 0.0, (0, 0)

    def rules(self, describe: Describe) -> AlertRules:
        return AlertRules(self.of, load_fight_model().probability, self.closed_at, describe)

    def refresh(self, now: bool = False) -> None:
        if self._store and (now or self._store.clock.monotonic() >= self._expiry):
            seen = self._store.action_times()
            if seen != self._seen:
                self._read_verdicts(self._store)
            self._expiry, self._seen = self._store.clock.monotonic() + FRESH_SECONDS, seen

    def of(self, subreddit: str, kind: AlertKind) -> float:
        """A heat for angry alerts, and a probability for fights."""
        setting = self.policies.of(subreddit).threshold(kind)
        tuning = self._tuning.get((subreddit, kind), 1.0)
        if kind == "angry":
            return setting * tuning
        raised: float = setting * tuning**ODDS_POWER
        return raised / (raised + (1 - setting))

    def closed_at(self, alert: Alert) -> int | None:
        return handling(self._actions.get(alert.thread_id, ()), alert).closed_at

    def _read_verdicts(self, store: Incidents) -> None:
        threads = store.closed_threads(CLOSED_THREADS)
        self._actions, judged = store.actions(threads), defaultdict(list)
        for incidents in store.of_threads(threads).values():
            for one in incidents:
                if step := STEPS.get(one.handling.verdict):
                    judged[one.subreddit, one.kind].append((one.handling.closed_at, step))
        self._tuning = {
            key: min(HIGHEST, max(LOWEST, prod(s for _, s in sorted(steps)[-LATEST_VERDICTS:])))
            for key, steps in judged.items()
        }
