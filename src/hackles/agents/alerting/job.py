"""The job that turns alerts and trouble into messages, and sends them."""

from hackles.agents.alerting.alerter import Alerter
from hackles.agents.alerting.notices import DOWN_SECONDS, FeedMonitor
from hackles.agents.alerting.notifier import Notifier
from hackles.agents.alerting.store import Incidents
from hackles.agents.job import Job

GLANCE_SECONDS = 0.4  # for a new alert
REVIEW_SECONDS = 15  # for everything that depends on the time


class AlertingJob(Job):
    name, critical, patience = "alerting", True, DOWN_SECONDS

    def __init__(
        self, store: Incidents, alerter: Alerter, monitor: FeedMonitor, notifier: Notifier
    ) -> None:
        self._store, self._alerter = store, alerter
        self._monitor, self._notifier = monitor, notifier
        self._seen, self._next_review, self._owed = (0, 0), 0.0, 0

    def run(self) -> float:
        alerts, clock = self._store.alert_times(), self._store.clock
        if review := clock.monotonic() >= self._next_review:
            self._monitor.run(clock.now())
            self._next_review = clock.monotonic() + REVIEW_SECONDS
        if due := review or alerts != self._seen:
            # A worker's clock may be a little ahead of this one.
            self._alerter.run(min(max(clock.now(), alerts[1]), clock.now() + REVIEW_SECONDS))
            self._seen = alerts
        if due or self._owed:
            self._owed = self._notifier.run()
        return GLANCE_SECONDS

    def reset(self) -> None:
        self._next_review = 0.0

    def close(self) -> None:
        self._notifier.close()
