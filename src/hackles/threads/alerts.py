"""When a thread raises an alert, and when a later turn is a new incident."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import count
from math import inf
from typing import Any, NamedTuple

from msgspec.structs import replace

from hackles.schemas.communities import Describe, without_site
from hackles.schemas.events import Kind
from hackles.schemas.records import (
    STALE_FIGHT_SECONDS,
    STALE_SECONDS,
    Alert,
    AlertKind,
    Entry,
    incident_id,
)
from hackles.threads.fight_reasons import fight_reasons
from hackles.threads.fights import Exchange, FightModel, Fights
from hackles.threads.heat import Heat
from hackles.threads.hostility import HostileComment

FAR_HOTTER = 1.5
FEWEST_NEW_ATTACKS, ENOUGH_NEW_ATTACKS = 3, 6
UNSEEN_SECONDS = 15
"""A comment this shortly before a verdict cannot have been read by whoever gave it."""


class AlertRules(NamedTuple):
    threshold: Callable[[str, AlertKind], float] = lambda subreddit, kind: inf
    """A subreddit's heat for an angry alert, or its probability for a fight."""
    fight_model: FightModel = lambda features: 0.0
    closed_at: Callable[[Alert], int | None] = lambda alert: None
    """When the team judged or resolved it, if it has."""
    describe: Describe = without_site


SILENT = AlertRules()


class Raised(NamedTuple):
    may_alert: bool
    """Whether the comment would raise an angry alert, given heat enough."""
    alerts: list[Alert]
    update: Alert | None
    """A fight that has had its alert, as it stands with this comment."""


class ThreadAlerts:
    """One thread's heat and fights, and the alerts that they have raised."""

    __slots__ = ("_angry", "_resting_on", "_rules", "fights", "heat", "raised")

    def __init__(self, rules: AlertRules, stored: Iterable[Alert] = (), live: bool = False) -> None:
        """Nobody was told of a replayed alert, so it holds back no `live` one."""
        self._rules, self.heat, self.fights = rules, Heat(), Fights(rules.fight_model)
        self.raised = {one.incident_id: one for one in sorted(stored, key=lambda one: one.at)}
        alerts = [one for one in self.raised.values() if one.live or not live]
        self._angry = next((one for one in reversed(alerts) if one.kind == "angry"), None)
        # Comments tie a stored alert to its exchange, however the thread has changed since.
        self._resting_on: dict[str, list[Alert]] = {}
        for fight in (one for one in alerts if one.kind == "fight"):
            for comment_id in fight.comment_ids:
                self._resting_on.setdefault(comment_id, []).append(fight)

    def look_ahead(self, entries: Iterable[Entry]) -> None:
        """Before they are added: a late comment may begin an exchange that has had its alert."""
        fights, openings = Fights(self._rules.fight_model), defaultdict(list)
        for entry in entries:
            if (exchange := fights.add(entry)) and not exchange.incident_id:
                openings[exchange].append(entry.id)
                if stored := self._stored_alert(exchange):
                    exchange.incident_id = stored.incident_id
                    for comment_id in openings[exchange]:
                        self._resting_on.setdefault(comment_id, [stored])

    def add(self, entry: Entry, forecast: float | None, now: int = 0) -> Raised:
        """`forecast` is the starter's, on a comment's arrival. What is stale `now` raises none."""
        may_alert = forecast is not None and self.heat.add(entry, forecast)
        if entry.revision and entry.kind == Kind.COMMENT:
            may_alert = self.heat.add_edit(entry)
        fight = update = angry = None
        if exchange := self.fights.add(entry):
            self._recognise(exchange)
            if entry.at >= now - STALE_FIGHT_SECONDS:
                fight = self._fight(entry, exchange)
                update = None if fight else self._update(entry, exchange)
        if may_alert and not entry.backfilled_at and entry.at >= now - STALE_SECONDS:
            angry = self._anger(entry)
        return Raised(may_alert, [one for one in (fight, angry) if one], update)

    def _anger(self, comment: Entry) -> Alert | None:
        heat = self.heat
        if heat.value < self._rules.threshold(comment.subreddit, "angry"):
            return None
        if self._angry:
            if (closed := self._rules.closed_at(self._angry)) is None:
                return None
            known = max(self._angry.heat, heat.peak_before(closed - UNSEEN_SECONDS))
            if heat.value < FAR_HOTTER * known:
                return None
        reasons, worst, ids = heat.explain(comment, self._rules.describe(comment.subreddit))
        self._angry = self._new(comment, "angry", reasons, worst, comment_ids=ids)
        self._angry.shared, self._angry.attack_ids = heat.is_shared(), heat.attack_ids()
        return self._angry

    def _stored_alert(self, exchange: Exchange) -> Alert | None:
        """That which rests on its latest comment, and not on an earlier version of it."""
        comment = exchange.comments[-1]
        return next((a for a in self._resting_on.get(comment.id, ()) if comment.at <= a.at), None)

    def _recognise(self, exchange: Exchange) -> None:
        stored = self._stored_alert(exchange)
        if stored and stored.incident_id != exchange.incident_id:
            if exchange.incident_id:
                exchange.keep_last(1)
            exchange.incident_id = stored.incident_id

    def _fight(self, comment: Entry, exchange: Exchange) -> Alert | None:
        if exchange.latest < self._rules.threshold(comment.subreddit, "fight"):
            return None
        if earlier := self.raised.get(exchange.incident_id):
            if not (since := _far_worse(exchange, earlier, self._rules.closed_at(earlier))):
                return None
            exchange.keep_last(len(since))
        alert = self._new(comment, "fight", **self._fight_fields(comment, exchange))
        exchange.incident_id = alert.incident_id
        return alert

    def _update(self, comment: Entry, exchange: Exchange) -> Alert | None:
        alert = self.raised.get(exchange.incident_id)
        return alert and replace(alert, at=comment.at, **self._fight_fields(comment, exchange))

    def _new(
        self, comment: Entry, kind: AlertKind, reasons: list[str], comment_id: str, **more: Any
    ) -> Alert:
        ids = (incident_id(comment.thread_id, kind, number) for number in count(1))
        id_ = next(one for one in ids if one not in self.raised)
        known = comment.thread_id, comment.subreddit, comment.at, self.heat.value
        link = partial(self._rules.describe(comment.subreddit).link, comment.thread_id)
        alert = Alert(*known, reasons, comment_id, link(comment_id), 0, id_, kind, **more)
        alert.thread_link, self.raised[id_] = link(), alert
        return alert

    def _fight_fields(self, comment: Entry, exchange: Exchange) -> dict[str, Any]:
        """Those of an `Alert` that change as a fight goes on."""
        comments, community = exchange.comments, self._rules.describe(comment.subreddit)
        attacks = [one for one in comments if one.is_attack]
        return {
            "reasons": fight_reasons(comments, exchange.probability, community.comment_noun),
            "comment_id": max(
                attacks or comments, key=lambda one: one.attack + one.features.rudeness
            ).id,
            "probability": exchange.probability,
            "comment_ids": [one.id for one in comments],
            "attack_ids": [one.id for one in attacks],
            "last_attack_at": (attacks or comments)[-1].created_utc,
        }


def _far_worse(exchange: Exchange, earlier: Alert, closed: int | None) -> list[HostileComment]:
    """The comments since it was closed, if they double its attacks or bring its first threat."""
    if closed is None:
        return []
    known = set(earlier.comment_ids)
    before: list[HostileComment] = []
    since: list[HostileComment] = []
    for one in exchange.comments:
        told = one.id in known and one.at <= earlier.at  # it may have been edited since
        (before if told or one.at < closed - UNSEEN_SECONDS else since).append(one)
    attacks_before, attacks_since = (sum(c.is_attack for c in part) for part in (before, since))
    doubled = attacks_since >= max(FEWEST_NEW_ATTACKS, min(attacks_before, ENOUGH_NEW_ATTACKS))
    first_threat = any(c.is_threat for c in since) and not any(c.is_threat for c in before)
    return since if doubled or first_threat else []
