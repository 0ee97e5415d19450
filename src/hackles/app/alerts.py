"""Wires the settings' routes to the alerter and the notifier."""

import threading
from collections.abc import Collection
from contextlib import closing
from functools import cache

from hackles.agents.alerting import routes
from hackles.agents.alerting.alerter import Alerter
from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.notifier import Notifier
from hackles.agents.alerting.routes import Route
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.app.platforms import describe
from hackles.app.reddit import sign_in
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.schemas.communities import community_key
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Scope
from hackles.schemas.policy import Policy
from hackles.streams.reddit.client import Reddit
from hackles.streams.reddit.platform import SITE


class Routing:
    """Making one checks every address in the settings."""

    def __init__(self, settings: Settings, watched: Collection[str] = ()) -> None:
        self._settings, self._policies = settings, settings.policies()
        self._reddit, self._one_at_a_time = cache(self._sign_in), threading.Lock()
        self._watched = watched
        self._made: dict[str, tuple[Policy, list[Route]]] = {}
        for subreddit in self._places():
            self.of(subreddit)
        policies = self._policies.default, *self._policies.own.values()
        if any(policy.modmail for policy in policies) and not self._reddit().signed_in:
            raise HacklesError("`modmail` needs `reddit_password` or `reddit_refresh_token`.")

    def of(self, subreddit: str) -> list[Route]:
        """Under its policy as that is now, whether in shadow mode or not."""
        policy, made = self._policies.of(subreddit), self._made.get(subreddit)
        if not made or made[0] is not policy:
            made = self._made[subreddit] = policy, self._make(subreddit, policy)
        return made[1]

    def for_notices(self, now: int) -> list[Route] | None:
        """Those of every team that is not in its quiet hours; None if there is no such team."""
        teams = self._watched or self._policies.own or [""]
        awake = [name for name in teams if not self._policies.of(name).is_quiet(now)]
        found = {route.name: route for name in awake for route in self._in_use(name)}
        return list(found.values()) if awake else None

    def names_for_notices(self, now: int) -> list[str] | None:
        found = self.for_notices(now)
        return None if found is None else sorted(route.name for route in found)

    def names_if_awake(self, subreddit: str, now: int) -> list[str] | None:
        return None if self._policies.of(subreddit).is_quiet(now) else self.names(subreddit)

    def names(self, subreddit: str) -> list[str]:
        """Of the routes that are owed its messages."""
        return [route.name for route in self._in_use(subreddit)]

    def find(self, subreddit: str, name: str) -> Route | None:
        """With no subreddit, among those of all."""
        places = [subreddit] if subreddit else self._places()
        return next((r for place in places for r in self._in_use(place) if r.name == name), None)

    def _in_use(self, subreddit: str) -> list[Route]:
        return [] if self._policies.of(subreddit).shadow else self.of(community_key(subreddit))

    def _places(self) -> list[str]:
        return ["", *self._policies.own, *self._watched]

    def _make(self, subreddit: str, policy: Policy) -> list[Route]:
        place = f" of {describe(subreddit).display}" * (subreddit in self._policies.own)
        found = [
            routes.service(url, f"Address {number} in `notify`{place}", policy.mention)
            for number, url in enumerate(policy.notify, 1)
        ]
        if policy.webhook:
            found.append(routes.webhook(policy.webhook, policy.webhook_secret))
        if policy.modmail and subreddit and describe(subreddit).site == SITE:
            found.append(routes.modmail(subreddit, describe(subreddit).display, self._compose))
        return list({route.name: route for route in found}.values())

    def _sign_in(self) -> Reddit:
        return sign_in(self._settings)

    def _compose(self, subreddit: str, subject: str, text: str) -> None:
        with self._one_at_a_time:
            self._reddit().write_to_moderators(subreddit, subject, text)


def notify_of_replay(settings: Settings, routing: Routing, threads: Collection[str]) -> int:
    """Applies the policy as of these threads' alerts. Returns the deliveries that failed."""
    with writing(settings, "replay") as opened:
        store, writer = (
            Incidents(opened.client, opened.clock),
            MessageWriter(settings.console_address(), describe),
        )
        alerts = [(name, at) for id_, name, at in store.replayed_alerts() if id_ in threads]
        if not alerts:
            return 0
        scope = Scope({community_key(name) for name, _ in alerts}, live=False)
        alerter = Alerter(store, AlertThresholds(settings.policies()), writer, routing.names, scope)
        soon = {at + later for _, at in alerts for later in (0, 900)}
        hourly = {(at // 3600 + hours) * 3600 for _, at in alerts for hours in range(1, 26)}
        for now in sorted(soon | hourly):
            alerter.run(now)
        with closing(Notifier(store, routing.find, scope)) as notifier:
            return notifier.flush()
