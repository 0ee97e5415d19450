"""Runs jobs aside."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from typing import Any

Check = Callable[[], None]
"""Call it often: it raises what has ended a job."""


def in_background(job: Callable[..., None], *arguments: Any) -> Future[None]:
    """A pool's thread would keep the process from stopping for as long as an outage lasts."""
    future: Future[None] = Future()

    def run() -> None:
        try:
            job(*arguments)
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name=job.__name__, daemon=True).start()
    return future


@contextmanager
def running(*jobs: Callable[[threading.Event], None], parting: float = 12) -> Iterator[Check]:
    """Each job gets an event that tells it to stop, and then has `parting` seconds."""
    stop = threading.Event()
    futures = [in_background(job, stop) for job in jobs]

    def check() -> None:
        for future in futures:
            if future.done():
                future.result()

    try:
        yield check
    finally:
        stop.set()
        wait(futures, parting)
