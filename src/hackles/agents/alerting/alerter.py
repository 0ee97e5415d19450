"""Decides which incidents the team is told of, and when."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import sqrt

from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.schemas.incidents import Incident, Message, Scope, handling
from hackles.schemas.policy import Policy
from hackles.schemas.records import STALE_SECONDS

HOUR, DAY, WEEK = 3600, 86_400, 7 * 86_400
RESERVED = 0.4  # of the budget, for threads well past the threshold
WELL_PAST = 1.25
WORSE = 1.5  # times the heat that the team was told of
WORSE_AFTER_SECONDS = 600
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
        new = [
            m for name in incidents for m in self._threads(name, incidents[name], told[name], now)
        ]
        if self._scope.live:
            new += self._tone(told, now)
        for message in new:
            message.routes = self._routes(message.subreddit)
        self._store.add_messages(new)
        return new

    def _threads(
        self, subreddit: str, week: list[Incident], told: list[Message], now: int
    ) -> Iterator[Message]:
        policy = self._thresholds.policies.of(subreddit)
        if policy.is_quiet(now):
            return
        recent = [incident for incident in week if incident.at > now - 2 * DAY]
        actions = self._store.actions([incident.thread_id for incident in recent])
        open_ = [one for one in recent if not handling(actions[one.thread_id]).silenced(now)]
        last = {thread: m for m in sorted(told, key=lambda m: m.at) for thread in m.thread_ids}
        # What was only pretended in shadow mode does not use up the budget once that ends.
        counted = [m for m in told if m.routes or not self._routes(subreddit)]
        spent = sum(m.kind in ("alert", "worse") and now - DAY < m.at <= now for m in counted)
        threshold = self._thresholds.of(subreddit)

        for incident in sorted(open_, key=lambda one: -one.heat):
            if spent >= policy.daily_alerts or incident.last_comment_at < now - STALE_SECONDS:
                continue
            before = last.get(incident.thread_id)
            if before and before.kind != "digest":
                if before.kind == "worse" or not _is_worse(incident, before, now):
                    continue
                message = self._writer.worse(incident, before, now)
            else:
                # A new alert has just passed the threshold. An older one must still be past it.
                fresh = not before and incident.at >= now - STALE_SECONDS
                floor = 0 if fresh else threshold * (WORSE if before else 1)
                heat = incident.peak_heat if fresh else incident.heat
                if heat < max(floor, _bar(policy, threshold, spent, week)):
                    continue
                message = self._writer.alert(incident, now)
            last[incident.thread_id], spent = message, spent + 1
            yield message

        due = policy.local(now).replace(hour=policy.digest_hour, minute=0, second=0)
        if due.timestamp() > now:
            due = policy.local(now - DAY).replace(hour=policy.digest_hour, minute=0, second=0)
        held = [one for one in open_ if one.thread_id not in last and one.at < due.timestamp()]
        if held:
            digest = self._writer.digest(sorted(held, key=lambda one: -one.peak_heat), due, now)
            if all(message.id != digest.id for message in told):
                yield digest

    def _tone(self, told: dict[str, list[Message]], now: int) -> Iterator[Message]:
        if now < self._next_tone:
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


def _bar(policy: Policy, threshold: float, spent: int, week: list[Incident]) -> float:
    """The heat that earns a message now. Waiting to see the day's worst would be too late.

    So it is the peak that the week's incidents passed as often as the budget allows.
    """
    days = 1 + (max(one.at for one in week) - min(one.at for one in week)) // DAY
    peaks = sorted((one.peak_heat for one in week), reverse=True)
    usual = peaks[policy.daily_alerts * days - 1] if len(peaks) > policy.daily_alerts * days else 0
    reserved = spent >= policy.daily_alerts - int(RESERVED * policy.daily_alerts)
    return max(usual, WELL_PAST * threshold * reserved)


def _is_worse(incident: Incident, told: Message, now: int) -> bool:
    told_of = max(told.heat, incident.alert_heat)
    return now - told.at >= WORSE_AFTER_SECONDS and incident.heat >= WORSE * told_of
