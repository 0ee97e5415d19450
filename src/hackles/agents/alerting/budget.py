"""Chooses which of a subreddit's incidents get a message now. Fights come first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.schemas.incidents import Incident, Message
from hackles.schemas.records import STALE_FIGHT_SECONDS, STALE_SECONDS, AlertKind

DAY = 86_400
KEPT_FOR_FIGHTS = 0.4  # of the budget, at least
HOTTER = 1.5  # times the heat that the team was told of
MORE_ATTACKS, TIMES_THE_ATTACKS = 5, 3
WORSE_AFTER_SECONDS = 600
FIGHT_WAIT_SECONDS = 600
"""An angry thread with an attack in it waits this long, so that a fight gets the only message."""


class Budget:
    """Does no I/O, so that a backtest decides as the alerter does."""

    def __init__(
        self,
        week: Sequence[Incident],
        told: Sequence[Message],
        thresholds: AlertThresholds,
        pretending: bool,
    ) -> None:
        """One subreddit's incidents and messages. It is `pretending` if it has no route."""
        subreddit = week[0].subreddit
        self._week, self._told, self._pretending = week, told, pretending
        self._policy = thresholds.policies.of(subreddit)
        self._angry_at = thresholds.of(subreddit, "angry")
        self._days = 1 + (max(one.at for one in week) - min(one.at for one in week)) // DAY
        ordered = sorted(told, key=lambda message: message.at)
        self._last = {id_: message for message in ordered for id_ in message.incident_ids}

    def messages(self, writer: MessageWriter, now: int) -> list[Message]:
        if self._policy.is_quiet(now):
            return []
        open_ = self._open(now)
        return [*self._alerts(open_, writer, now), *self._digest(open_, writer, now)]

    def _open(self, now: int) -> list[Incident]:
        recent = [one for one in self._week if one.at > now - 2 * DAY]
        fights = defaultdict(list)
        for one in recent:
            if one.kind == "fight":
                fights[one.thread_id].append(one)
        return [
            one
            for one in sorted(recent, key=lambda one: one.urgency, reverse=True)
            if (one.kind == "fight" or not any(_explains(f, one) for f in fights[one.thread_id]))
            and not one.handling.silenced(now)
        ]

    def _alerts(self, open_: list[Incident], writer: MessageWriter, now: int) -> Iterator[Message]:
        budget = self._policy.daily_alerts
        spent = sum(
            one.kind in ("alert", "worse") and now - DAY < one.at <= now and self._was_seen(one)
            for one in self._told
        )
        fights_a_day = sum(one.kind == "fight" for one in self._week) // self._days
        for_others = budget - max(round(KEPT_FOR_FIGHTS * budget), fights_a_day)
        for incident in open_:
            told = self._last.get(incident.incident_id)
            if told and told.kind != "digest":
                if spent >= for_others or not self._is_worse(incident, told, now):
                    continue
                seen = self._was_seen(told)  # if not, this is the first that the team hears of it
                message = writer.worse(incident, told, now) if seen else writer.alert(incident, now)
            else:
                room = budget if incident.kind == "fight" else for_others
                if spent >= room or not self._earns(incident, told, now):
                    continue
                message = writer.alert(incident, now)
            self._last[incident.incident_id], spent = message, spent + 1
            yield message

    def _digest(self, open_: list[Incident], writer: MessageWriter, now: int) -> Iterator[Message]:
        hour = self._policy.digest_hour
        due = self._policy.local(now).replace(hour=hour, minute=0, second=0)
        if due.timestamp() > now:
            due = self._policy.local(now - DAY).replace(hour=hour, minute=0, second=0)
        held = [i for i in open_ if i.incident_id not in self._last and i.at < due.timestamp()]
        if held:
            held.sort(key=lambda one: (one.kind == "fight", one.peak), reverse=True)
            digest = writer.digest(held, due, now)
            if all(message.id != digest.id for message in self._told):
                yield digest

    def _was_seen(self, message: Message) -> bool:
        """What was only pretended in shadow mode does not count once that ends."""
        return bool(message.routes) or self._pretending

    def _earns(self, incident: Incident, digest: Message | None, now: int) -> bool:
        if incident.kind == "fight":
            since = max(now - STALE_FIGHT_SECONDS, digest.at if digest else 0)
            return incident.last_at >= since and incident.peak >= self._usual_worst("fight")
        if incident.shared and not self._policy.send_shared_anger:
            return False
        if incident.attack_ids and now - incident.at < FIGHT_WAIT_SECONDS:
            return False
        if incident.last_at < now - STALE_SECONDS:
            return False
        # A new alert has just passed the threshold. An older one must still be past it.
        if not digest and incident.at >= now - STALE_SECONDS:
            return incident.peak >= self._usual_worst("angry")
        floor = self._angry_at * (HOTTER if digest else 1)
        return incident.heat_now >= max(floor, self._usual_worst("angry"))

    def _usual_worst(self, kind: AlertKind) -> float:
        """The peak that the week's incidents passed as often as the budget allows.

        Waiting to see the day's worst would be too late.
        """
        peaks = sorted((one.peak for one in self._week if one.kind == kind), reverse=True)
        fitting = self._policy.daily_alerts * self._days
        return peaks[fitting - 1] if len(peaks) > fitting else 0

    def _is_worse(self, incident: Incident, told: Message, now: int) -> bool:
        """After a verdict, a far worse turn is a new incident instead."""
        if incident.handling.verdict or (told.kind == "worse" and self._was_seen(told)):
            return False
        if now - told.at < WORSE_AFTER_SECONDS or now - incident.last_at > STALE_SECONDS:
            return False
        if incident.kind == "fight":
            needed = max(told.attacks + MORE_ATTACKS, told.attacks * TIMES_THE_ATTACKS)
            return len(incident.attack_ids) >= needed
        return incident.heat_now >= HOTTER * max(told.heat, incident.heat)


def _explains(fight: Incident, angry: Incident) -> bool:
    """The fight's message is enough, unless it was closed and over before the thread turned."""
    closed = fight.handling.closed_at
    return closed is None or angry.at <= max(closed, fight.last_at + STALE_SECONDS)
