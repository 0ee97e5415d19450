"""Decides which incidents the team is told of, and when."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import sqrt

from hackles.agents.alerting.budget import Budget
from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.schemas.incidents import Message, Scope

HOUR, DAY, WEEK = 3600, 86_400, 7 * 86_400
TONE_EVERY_SECONDS = 300
TONE_COMMENTS, TONE_THREADS, TONE_TIMES, TONE_DEVIATIONS = 30, 3, 1.5, 5


class Alerter:
    """All that it must remember is in the stored messages."""

    def __init__(
        self,
        store: Incidents,
        thresholds: AlertThresholds,
        writer: MessageWriter,
        routes: Callable[[str], list[str]],
        scope: Scope,
    ) -> None:
        """`routes` names those that are owed a subreddit's messages."""
        self._store, self._thresholds, self._writer = store, thresholds, writer
        self._routes, self._scope = routes, scope
        self._next_tone = 0

    def run(self, now: int) -> list[Message]:
        """Puts what is due in the outbox, and returns it."""
        self._thresholds.refresh()
        incidents, told = defaultdict(list), defaultdict(list)
        for incident in self._store.incidents(now - WEEK, now, self._scope.live):
            if self._scope.covers(incident.subreddit):
                incidents[incident.subreddit].append(incident)
        # A replay that is run again must find the messages of its first run, later ones too.
        for message in self._store.messages(now - WEEK, now + WEEK):
            told[message.subreddit].append(message)
        new = []
        for name, week in incidents.items():
            budget = Budget(week, told[name], self._thresholds, pretending=not self._routes(name))
            new += budget.messages(self._writer, now)
        if self._scope.live:
            new += self._tone(told, now)
        for message in new:
            message.routes = self._routes(message.subreddit)
        self._store.add_messages(new)
        return new

    def _tone(self, told: dict[str, list[Message]], now: int) -> Iterator[Message]:
        if now < self._next_tone <= now + TONE_EVERY_SECONDS:  # the clock may have been set back
            return
        self._next_tone = now + TONE_EVERY_SECONDS
        for name, comments, threads, mean, usual, spread in self._store.recent_anger(
            now - HOUR, now
        ):
            if (
                self._scope.covers(name)
                and comments >= TONE_COMMENTS
                and threads >= TONE_THREADS
                and mean
                >= max(TONE_TIMES * usual, usual + TONE_DEVIATIONS * spread / sqrt(comments))
                and not any(m.kind == "tone" and m.at > now - DAY for m in told[name])
                and not self._thresholds.policies.of(name).is_quiet(now)
            ):
                yield self._writer.tone(name, comments, mean, usual, now)
