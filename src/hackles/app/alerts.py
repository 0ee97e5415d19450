"""Wires the settings' routes to the alerter and the notifier, and keeps them running."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from hackles.agents.alerting import routes
from hackles.agents.alerting.alerter import Alerter
from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.moderation import ModerationPoller
from hackles.agents.alerting.notifier import Notifier
from hackles.agents.alerting.routes import Route
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.agents.ingest.updates import UpdateHandler
from hackles.agents.supervisor import Check, running
from hackles.app.reddit import open_reddit
from hackles.app.settings import Settings
from hackles.app.stores import open_connection, writing
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Scope
from hackles.storage.folder import Folder
from hackles.streams.reddit.client import Reddit

GLANCE_SECONDS = 0.4  # for a new alert
REVIEW_SECONDS = 15  # for everything that depends on the time
MODERATION_SECONDS = 60


class Routing:
    """Making one checks every address in the settings."""

    def __init__(self, settings: Settings, watched: Collection[str] = ()) -> None:
        self._settings, self._policies = settings, settings.policies()
        self._reddit, self._one_at_a_time = cache(self._sign_in), threading.Lock()
        self.of, self._places = cache(self._of), ("", *self._policies.own, *watched)
        for subreddit in self._places:
            self.of(subreddit)
        policies = self._policies.default, *self._policies.own.values()
        if any(policy.modmail for policy in policies) and not self._reddit().signed_in:
            raise HacklesError("`modmail` needs `reddit_password` or `reddit_refresh_token`.")

    def names(self, subreddit: str) -> list[str]:
        """Of the routes that are owed its messages."""
        return [route.name for route in self._in_use(subreddit)]

    def find(self, subreddit: str, name: str) -> Route | None:
        """With no subreddit, among those of all."""
        places = [subreddit] if subreddit else self._places
        return next((r for place in places for r in self._in_use(place) if r.name == name), None)

    def _in_use(self, subreddit: str) -> list[Route]:
        return [] if self._policies.of(subreddit).shadow else self.of(subreddit.lower())

    def _of(self, subreddit: str) -> list[Route]:
        policy = self._policies.of(subreddit)
        place = f" of r/{subreddit}" * (subreddit in self._policies.own)
        found = [
            routes.service(url, f"Address {number} in `notify`{place}")
            for number, url in enumerate(policy.notify, 1)
        ]
        if policy.webhook:
            found.append(routes.webhook(policy.webhook, policy.webhook_secret))
        if policy.modmail and subreddit:
            found.append(routes.modmail(subreddit, self._compose))
        return list({route.name: route for route in found}.values())

    def _sign_in(self) -> Reddit:
        return open_reddit(self._settings, sign_in=True)

    def _compose(self, subreddit: str, subject: str, text: str) -> None:
        with self._one_at_a_time:
            self._reddit().write_to_moderators(subreddit, subject, text)


@contextmanager
def alerting(
    settings: Settings,
    routing: Routing,
    console: str,
    scope: Scope,
    leads: Callable[[], bool] = lambda: True,
) -> Iterator[Check]:
    """Runs on threads of its own while `leads`."""

    def tell(stop: threading.Event) -> None:
        thresholds = AlertThresholds(settings.policies(), store)
        alerter = Alerter(store, thresholds, MessageWriter(console), routing.names, scope)
        seen, review, owed = None, 0.0, 0
        with closing(Notifier(store, routing.find, scope)) as notifier:
            while not stop.wait(GLANCE_SECONDS):
                if not leads():
                    continue
                alerts = store.alert_times()
                if due := alerts != seen or time.monotonic() >= review:
                    alerter.run(max(int(time.time()), alerts[1]))
                    seen, review = alerts, time.monotonic() + REVIEW_SECONDS
                if due or owed:
                    owed = notifier.run()

    def walk(stop: threading.Event) -> None:
        handler = UpdateHandler(own, settings.label_seconds)
        poller = ModerationPoller(open_reddit(settings, sign_in=True), store, handler, scope)
        while not stop.wait(MODERATION_SECONDS):
            if leads():
                poller.run(int(time.time()))

    with open_connection(Folder(Path(settings.data)), settings.clickhouse) as own:
        store = Incidents(own.client, own.clock)
        with running(tell, *[walk] * bool(settings.reddit_client_id)) as check:
            yield check


def notify_of_replay(settings: Settings, routing: Routing, threads: Collection[str]) -> int:
    """Applies the policy as of these threads' alerts. Returns the deliveries that failed."""
    with writing(Folder(Path(settings.data)), settings.clickhouse, "replay") as opened:
        store, writer = (
            Incidents(opened.client, opened.clock),
            MessageWriter(settings.console_address()),
        )
        alerts = [(name, at) for id_, name, at in store.replayed_alerts() if id_ in threads]
        if not alerts:
            return 0
        scope = Scope({name.lower() for name, _ in alerts}, live=False)
        alerter = Alerter(store, AlertThresholds(settings.policies()), writer, routing.names, scope)
        soon = {at + later for _, at in alerts for later in (0, 900)}
        hourly = {(at // 3600 + hours) * 3600 for _, at in alerts for hours in range(1, 26)}
        for now in sorted(soon | hourly):
            alerter.run(now)
        with closing(Notifier(store, routing.find, scope)) as notifier:
            return notifier.flush()
