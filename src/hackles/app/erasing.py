"""Keeps erasing for as long as a process runs."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hackles.agents.retention.store import Erasures
from hackles.agents.supervisor import Check, running
from hackles.app.settings import Settings
from hackles.app.stores import open_connection
from hackles.storage.folder import Folder

GLANCE_SECONDS, LONGEST_PAUSE = 2, 300
REST = 20  # times as long as a sweep took: in a large store, one rewrites whole parts
DAY = 86_400


@contextmanager
def erasing(
    settings: Settings, leads: Callable[[], bool] = lambda: True, retire: bool = True
) -> Iterator[Check]:
    """With `retire`, it also drops the numbers that are past `number_days`."""

    def erase(stop: threading.Event) -> None:
        took, retired = 0.0, 0
        while not stop.wait(min(LONGEST_PAUSE, max(GLANCE_SECONDS, REST * took))):
            if leads():
                started, now = time.monotonic(), int(time.time())
                erasures.sweep()
                took = time.monotonic() - started
                if retire and now >= retired + DAY:
                    erasures.retire(now - DAY * settings.number_days)
                    retired = now

    with open_connection(Folder(Path(settings.data)), settings.clickhouse) as own:
        erasures = Erasures(own.client, own.clock, own.folder)
        with running(erase) as check:
            yield check
