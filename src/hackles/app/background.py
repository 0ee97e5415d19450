"""The jobs that `watch` and a cluster's keeper share, under one supervisor."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from hackles.agents.alerting.alerter import Alerter
from hackles.agents.alerting.feed_health import FeedHealth
from hackles.agents.alerting.job import REVIEW_SECONDS, AlertingJob
from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.notice_wording import NoticeWriter
from hackles.agents.alerting.notices import FeedMonitor
from hackles.agents.alerting.notifier import Notifier
from hackles.agents.alerting.poll_health import PollHealth
from hackles.agents.alerting.poll_notices import PollMonitor
from hackles.agents.alerting.routes import Route
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.agents.alerting.watchdog import Heartbeat, Watchdog, tell_of_stop
from hackles.agents.job import Job, Periodic
from hackles.agents.learning.job import LearningJob
from hackles.agents.retention.job import ErasingJob
from hackles.agents.retention.store import Erasures
from hackles.agents.states import JobStates
from hackles.agents.supervisor import Supervisor
from hackles.app.alerts import Routing
from hackles.app.models import load_versions
from hackles.app.platforms import describe
from hackles.app.reloading import SettingsReloader
from hackles.app.screening import ScreeningJob, drop_unwanted_copies, model_folders
from hackles.app.settings import Settings
from hackles.app.stores import open_connection
from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.schemas.incidents import Scope
from hackles.screening.store import Screenings
from hackles.storage.folder import FullDiskError
from hackles.storage.journal import Store


class BackgroundJobs(ExitStack):
    """Alerting, erasing, learning and screening. Make it once the store is open."""

    def __init__(
        self,
        settings: Settings,
        routing: Routing,
        scope: Scope,
        term: Callable[[], int] = lambda: 1,
        unreachable: Callable[[], list[str]] = list,
        clock: Clock = SYSTEM_CLOCK,
    ) -> None:
        """`term` is as `Supervisor` takes it. `unreachable` names other services that are lost."""
        super().__init__()
        self._settings, self._routing, self._scope = settings, routing, scope
        self._term, self._clock, self._unreachable = term, clock, unreachable
        states = JobStates(self.connect().client, clock, retry_on_outage=False)
        self._supervisor = Supervisor(scope.shard or "keeper", states, term)

    def connect(self) -> Store:
        """Each job needs a connection of its own, or one's long query would hold up another."""
        return self.enter_context(open_connection(self._settings, self._clock))

    def troubles(self) -> list[str]:
        """The services without which it can send no alert, and that have stopped answering."""
        stuck = AlertingJob.name in self._supervisor.stuck()
        return ["its database"] * stuck + self._unreachable()

    def run(
        self, console: str, own: Sequence[Job], learning_limits: Callable[[], list[int]] = list
    ) -> None:
        """Runs them and the role's `own` jobs, until it is interrupted or a critical one fails."""
        settings, clock, eraser = self._settings, self._clock, self.connect()

        def awake(now: int) -> list[Route]:
            return self._routing.for_notices(now) or []

        watched = self._scope.subreddits
        jobs = [
            *own,
            self._alerting(console),
            ErasingJob(Erasures(eraser.client, clock, eraser.folder), settings.number_days),
            LearningJob(load_versions(self.connect()), settings.learn, learning_limits),
            self._poll_notices(console),
            *self._screening(),
            SettingsReloader(settings, lambda newer: Routing(newer, watched), watched),
            Watchdog(self.troubles, awake, NoticeWriter(console), clock),
        ]
        if settings.heartbeat_url:
            jobs.append(
                Heartbeat(
                    settings.heartbeat_url, lambda: self._supervisor.stuck() or self.troubles()
                )
            )
        try:
            self._supervisor.run(jobs)
        except FullDiskError:
            now = clock.now()
            tell_of_stop(NoticeWriter(console).full_disk(now), awake(now), settings.folder)
            raise

    def _alerting(self, console: str) -> Job:
        client, routing, scope = self.connect().client, self._routing, self._scope
        store, health = Incidents(client, self._clock), FeedHealth(client, self._clock)
        thresholds = AlertThresholds(self._settings.policies(), store)
        alerter = Alerter(store, thresholds, MessageWriter(console, describe), routing.names, scope)
        monitor = FeedMonitor(
            health, store, NoticeWriter(console), routing.names_for_notices, scope
        )
        notifier = Notifier(store, routing.find, scope, monitor.is_over, self._term)
        return AlertingJob(store, alerter, monitor, notifier)

    def _poll_notices(self, console: str) -> Job:
        client, clock, routes = self.connect().client, self._clock, self._routing.names_if_awake
        stores = PollHealth(client, clock), Incidents(client, clock)
        monitor = PollMonitor(*stores, routes, describe, console, self._scope)
        return Periodic("checking polls", lambda: monitor.run(clock.now()), REVIEW_SECONDS)

    def _screening(self) -> list[Job]:
        settings, store = self._settings, Screenings(self.connect().client, self._clock)
        drop_unwanted_copies(store, settings, self._scope)
        used = model_folders(settings.policies(), self._scope)
        return [ScreeningJob(store, settings, self._scope)] if used else []
