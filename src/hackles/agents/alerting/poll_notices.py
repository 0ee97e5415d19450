"""Tells a team that its community cannot be read, while other sources keep the feed alive."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from hackles.agents.alerting.feed_health import STALL_SECONDS
from hackles.agents.alerting.poll_health import PollHealth
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.titles import defused
from hackles.formatting import duration
from hackles.schemas.communities import Describe
from hackles.schemas.incidents import Message, NoticeKind, Scope

REFUSED_SECONDS = 45  # by then it has been tried twice
REPEAT_SECONDS = 7 * 86_400


class PollMonitor:
    def __init__(
        self,
        health: PollHealth,
        outbox: Incidents,
        routes: Callable[[str, int], list[str] | None],
        describe: Describe,
        console: str,
        scope: Scope,
    ) -> None:
        """`routes` names those that are owed a community's notice; None in its quiet hours."""
        self._health, self._outbox, self._routes = health, outbox, routes
        self._describe, self._link, self._scope = describe, f"{console}/health", scope

    def run(self, now: int) -> list[Message]:
        """Puts what is due in the outbox, and returns it."""
        polls = [one for one in self._health.latest() if self._scope.covers(one["subreddit"])]
        told = sorted(self._outbox.messages(now - REPEAT_SECONDS, now), key=lambda one: one.at)
        last = {one.subreddit: one.kind for one in told if one.kind in ("unreadable", "readable")}
        new = []
        for notice in self._due(polls, last, now):
            if (routes := self._routes(notice.subreddit, now)) is not None:
                notice.routes = routes
                new.append(notice)
        self._outbox.add_messages(new)
        return new

    def _due(
        self, polls: list[dict[str, Any]], last: Mapping[str, str], now: int
    ) -> Iterator[Message]:
        # If every site is down, the notice of a stalled feed says so once.
        some_live = any(poll["state"] == "live" for poll in polls)
        for poll in polls:
            name, state, lasted = poll["subreddit"], poll["state"], now - poll["since"]
            refused = state == "refused" and lasted >= REFUSED_SECONDS
            down = state == "down" and lasted >= STALL_SECONDS and some_live
            if (refused or down) and last.get(name) != "unreadable":
                cause = defused(poll["problem"].replace("`", ""), 300)
                text = f"No alert has been possible there for {duration(lasted)}. {cause}"
                yield self._notice(
                    "unreadable", name, now, "cannot be read", f"{text} Hackles keeps trying."
                )
            elif state == "live" and last.get(name) == "unreadable":
                yield self._notice(
                    "readable", name, now, "can be read again", "Hackles is catching up."
                )

    def _notice(self, kind: NoticeKind, name: str, now: int, news: str, text: str) -> Message:
        subject, text = f"{self._describe(name).display} {news}", f"{text}\n\nConsole: {self._link}"
        return Message(
            f"{kind}-{name}-{now}", kind, name, now, subject, text, console_link=self._link
        )
