"""Notices a feed that is stalled, late or refused, and the time that Hackles was down."""

from collections.abc import Callable, Iterator

from hackles.agents.alerting.feed_health import STALL_SECONDS, FeedHealth
from hackles.agents.alerting.notice_wording import NoticeWriter
from hackles.agents.alerting.store import Incidents
from hackles.schemas.events import Gap, GapReason
from hackles.schemas.incidents import Message, Scope

DOWN_SECONDS = 120
NOTICES_APART = 6 * 3600
DAY, WEEK = 86_400, 7 * 86_400


class FeedMonitor:
    """Records each as a gap at once. Its notice waits until some team's quiet hours are over."""

    def __init__(
        self,
        health: FeedHealth,
        outbox: Incidents,
        writer: NoticeWriter,
        routes: Callable[[int], list[str] | None],
        scope: Scope,
    ) -> None:
        """`routes` names those that are owed a notice at a time; None if every team is asleep."""
        self._health, self._outbox, self._writer = health, outbox, writer
        self._routes, self._scope = routes, scope
        self._clock = self._clock_moved = 0

    def run(self, now: int) -> list[Message]:
        """Puts what is due in the outbox, and returns it."""
        last = self._health.check_in(self._scope.shard, now)
        if last and now - last >= DOWN_SECONDS:
            self._add_gaps(last, now, "down")
        stalled = self._is_stalled(now)
        if stalled:
            self._add_gaps(self._clock, now, "stalled")
        if (routes := self._routes(now)) is None:
            return []
        told = {m.id: m for m in self._outbox.messages(now - WEEK, now + WEEK) if not m.subreddit}
        recent = {m.kind for m in told.values() if abs(now - m.at) < NOTICES_APART}
        due = [*self._endings(told, now), *self._troubles(stalled, now)]
        new = {
            one.kind: one
            for one in due
            if one.id not in told and (one.kind in ("down", "recovered") or one.kind not in recent)
        }
        for notice in new.values():
            notice.routes = routes
        self._outbox.add_messages(list(new.values()))
        return list(new.values())

    def is_over(self, message: Message) -> bool:
        """Whether it tells of a stall that has ended."""
        clock = self._health.feed_clock(self._scope.shard) if message.kind == "stall" else 0
        return bool(clock) and clock != _since(message)

    def _is_stalled(self, now: int) -> bool:
        clock = self._health.feed_clock(self._scope.shard)
        # As at a start, which gives the feed its time to catch up.
        if clock != self._clock or now < self._clock_moved:
            self._clock, self._clock_moved = clock, now
        return now - WEEK < clock < now and now - self._clock_moved >= STALL_SECONDS

    def _troubles(self, stalled: bool, now: int) -> Iterator[Message]:
        state = self._health.state(self._scope.shard)
        if stalled:
            yield self._writer.stall(self._clock, now)
        elif state["feed"] == "refused":
            yield self._writer.refused(state["refused"], state["refusal_reasons"], now)
        elif state["feed"] == "late":
            for gap in self._gaps("late", now)[:1]:
                yield self._writer.late(gap, state["lag_seconds"], now)

    def _endings(self, told: dict[str, Message], now: int) -> Iterator[Message]:
        for gap in self._gaps("down", now):
            yield self._writer.down(gap, now)
        stalls = [_since(one) for one in told.values() if one.kind == "stall"]
        ends = {gap.start: gap.end for gap in self._gaps("stalled", now)} if stalls else {}
        for since in stalls:
            if since != self._clock and since in ends:
                yield self._writer.recovered(since, ends[since], now)

    def _gaps(self, reason: GapReason, now: int) -> list[Gap]:
        mine = (g for g in self._health.gaps(now - DAY) if self._scope.covers(g.subreddit))
        return [gap for gap in mine if gap.reason == reason]

    def _add_gaps(self, start: int, end: int, reason: GapReason) -> None:
        names = self._scope.subreddits or [""]
        self._health.add_gaps([Gap(name, start, end, reason) for name in names])


def _since(notice: Message) -> int:
    return int(notice.id.rpartition("-")[2])
