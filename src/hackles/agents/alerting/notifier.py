"""Empties the outbox. A message is recorded as sent after it went, so a kill may repeat one."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, wait

from msgspec.structs import replace

from hackles.agents.alerting.routes import LONGEST_RETRY_AFTER, Route
from hackles.agents.alerting.store import Incidents
from hackles.agents.supervisor import in_background
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Delivery, Message, Scope, handling

log = logging.getLogger(__name__)
GIVE_UP_SECONDS = 86_400
LONGEST_WAIT = 600
PARTING_SECONDS = 10


class Notifier:
    """Each route goes at its own pace, so a slow one holds up no other."""

    def __init__(
        self,
        store: Incidents,
        find: Callable[[str, str], Route | None],
        scope: Scope,
        is_over: Callable[[Message], bool] = lambda message: False,
        leads: Callable[[], object] = lambda: True,
    ) -> None:
        """`find` takes a subreddit and a route's name. `is_over` knows an outdated notice."""
        self._scope, self._is_over, self._leads = scope, is_over, leads
        self._store, self._find = store, find
        self._sending: dict[str, Future[None]] = {}

    def run(self) -> int:
        """Starts the deliveries that are due, and returns how many are owed in all."""
        for name in [name for name, sending in self._sending.items() if sending.done()]:
            self._sending.pop(name).result()
        owed = [one for one in self._store.owed() if self._is_mine(*one[:2])]
        now = self._store.clock.now()
        for message, delivery, stored_at in owed:
            # A longer wait than any route may ask for means that the clock was set back.
            waits = now < delivery.next_at <= now + LONGEST_RETRY_AFTER
            if delivery.route not in self._sending and not waits:
                self._sending[delivery.route] = in_background(
                    self._attempt, message, delivery, stored_at
                )
        return len(owed)

    def flush(self) -> int:
        """Tries whatever is due, and returns how many deliveries are left to try later."""
        while (owed := self.run()) and self._sending:
            wait(self._sending.values())
        return owed

    def close(self) -> None:
        wait(self._sending.values(), PARTING_SECONDS)

    def _is_mine(self, message: Message, delivery: Delivery) -> bool:
        if message.subreddit:
            return self._scope.covers(message.subreddit)
        return bool(self._find("", delivery.route))

    def _attempt(self, message: Message, delivery: Delivery, stored_at: int) -> None:
        now, route = self._store.clock.now(), self._find(message.subreddit, delivery.route)
        delivery = replace(delivery, attempts=delivery.attempts + 1, state="dropped")
        if not route:
            delivery.problem = "the route is no longer in use"
        elif now > stored_at + GIVE_UP_SECONDS:
            delivery.problem = "it could not be delivered for a day"
        elif message.kind in ("alert", "worse") and self._silenced(message, now):
            delivery.problem = "the thread was dealt with first"
        elif message.kind == "worse" and not self._store.was_told(message, delivery.route):
            delivery.problem = "this route never had the alert"
        elif self._is_over(message):
            delivery.problem = "the trouble was over first"
        elif not self._leads():  # asked last, since the store may have kept this thread waiting
            return
        else:
            try:
                route.send(message)
                delivery.state = "sent"
            except Exception as error:  # whatever a route does, it must not stop the monitoring
                pause = max(getattr(error, "wait", 0), min(LONGEST_WAIT, 2**delivery.attempts))
                delivery.state, delivery.problem = "waiting", type(error).__name__
                if isinstance(error, HacklesError):  # any other's text may hold the address
                    delivery.problem = str(error)
                delivery.next_at = self._store.clock.now() + pause
        if delivery.problem:
            outcome = "will be tried again" if delivery.state == "waiting" else "is dropped"
            log.warning("%s to %s %s: %s", message.id, delivery.route, outcome, delivery.problem)
        self._store.add_delivery(delivery)

    def _silenced(self, message: Message, now: int) -> bool:
        (thread_id,) = message.thread_ids
        incidents = self._store.of_threads([thread_id])[thread_id]
        about = next((i for i in incidents if i.incident_id in message.incident_ids), None)
        state = about.handling if about else handling(self._store.actions([thread_id])[thread_id])
        return state.silenced(now)
