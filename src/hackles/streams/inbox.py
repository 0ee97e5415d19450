"""Where live sources leave their batches, for the one thread that stores or publishes them."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from operator import attrgetter

from hackles.schemas.errors import HacklesError
from hackles.schemas.events import BATCH_EVENTS, Batch

MOST_WAITING = 20_000
"""Items, with one more for each thousand characters: about half a minute's work."""


class ClosedError(HacklesError):
    """The batch may not be stored, and the process is ending."""


class Inbox:
    def __init__(self) -> None:
        self._waiting: deque[tuple[Batch, int, Future[None]]] = deque()
        self._weight, self._changed, self._closed = 0, threading.Condition(), False

    @property
    def full(self) -> bool:
        return self._weight >= MOST_WAITING

    def put(self, batch: Batch) -> Future[None]:
        """The future is done once the batch is durable."""
        characters = sum(len(event.text) + len(event.selftext) for event in batch.events)
        weight = 1 + len(batch.events) + len(batch.updates) + len(batch.dead_letters)
        weight += characters // 1000
        future: Future[None] = Future()
        future.set_running_or_notify_cancel()  # a sender that gives up cannot take it back
        with self._changed:
            self._waiting.append((batch, weight, future))
            self._weight += weight
            self._changed.notify()
        if self._closed:
            self.close()
        return future

    def close(self) -> None:
        """Fails what is waiting, and whatever comes later."""
        with self._changed:
            self._closed = True
            while self._waiting:
                self._waiting.popleft()[2].set_exception(ClosedError("Hackles is stopping."))

    def drain(self, keep: Callable[[Batch], None], wait: float) -> Batch | None:
        """Hands what is waiting to `keep` as one batch, which it returns."""
        merged, futures, weight = Batch([], 0), [], 0
        with self._changed:
            self._changed.wait_for(lambda: self._waiting, wait)
            while self._waiting and weight < 2 * BATCH_EVENTS:
                batch, own, future = self._waiting.popleft()
                merged.take(batch)
                futures.append(future)
                weight += own
        if not futures:
            return None
        merged.events.sort(key=attrgetter("order"))
        try:
            keep(merged)
        except BaseException as error:
            why = str(error) if isinstance(error, HacklesError) else "Hackles is stopping."
            for future in futures:
                future.set_exception(ClosedError(why))
            raise
        with self._changed:
            self._weight -= weight
        for future in futures:
            future.set_result(None)
        return merged
