"""Runs a job aside."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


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
