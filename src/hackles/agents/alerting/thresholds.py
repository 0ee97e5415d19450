"""Each subreddit's alert threshold: its setting, moved by the team's verdicts."""

from hackles.agents.alerting.store import Incidents
from hackles.schemas.policy import Policies

LATEST_VERDICTS = 30
FALSE_ALARM_STEP, USEFUL_STEP = 1.04, 0.98  # they balance when two alerts in three are useful
LOWEST, HIGHEST = 0.8, 1.5
FRESH_SECONDS = 5


class AlertThresholds:
    """Without a store, verdicts do not count: a replay must not depend on them."""

    def __init__(self, policies: Policies, store: Incidents | None = None) -> None:
        self.policies, self._store = policies, store
        self._verdicts: dict[str, tuple[int, int]] = {}
        self._expiry = 0.0

    def refresh(self, now: bool = False) -> None:
        if self._store and (now or self._store.clock.monotonic() >= self._expiry):
            self._verdicts = self._store.verdicts(LATEST_VERDICTS)
            self._expiry = self._store.clock.monotonic() + FRESH_SECONDS

    def of(self, subreddit: str) -> float:
        useful, false = self._verdicts.get(subreddit, (0, 0))
        tuning = min(HIGHEST, max(LOWEST, FALSE_ALARM_STEP**false * USEFUL_STEP**useful))
        return self.policies.of(subreddit).threshold * tuning
