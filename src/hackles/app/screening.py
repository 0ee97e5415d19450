"""Wires the settings' screening models to the screener, and keeps it running."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hackles.agents.supervisor import Check, running
from hackles.app.settings import Settings
from hackles.app.stores import open_connection
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Scope
from hackles.screening.store import Screenings
from hackles.storage.folder import Folder

if TYPE_CHECKING:
    from hackles.screening.downloads import Downloader
    from hackles.screening.model.model import Screen

log = logging.getLogger(__name__)
GLANCE_SECONDS = 2
NICENESS = 10


@contextmanager
def screening(
    settings: Settings, scope: Scope, leads: Callable[[], bool] = lambda: True
) -> Iterator[Check]:
    """Runs on threads of its own while `leads`. Call what it gives often: that raises its bugs."""
    policies = settings.policies()
    in_scope = map(policies.of, scope.subreddits or ("", *policies.own))
    folders = {policy.screen_model for policy in in_scope} - {""}

    with open_connection(Folder(Path(settings.data)), settings.clickhouse) as own:
        store = Screenings(own.client, own.clock)
        _drop_unwanted_copies(store, settings, scope)
        jobs = [_job(store, folders, settings, scope, leads)] if folders else []
        with running(*jobs) as check:
            yield check


def open_downloader(settings: Settings) -> "Downloader":
    from hackles.screening.downloads import Downloader
    from hackles.screening.model.pictures import LARGEST_BYTES

    return Downloader(settings.screen_hosts, LARGEST_BYTES)


def _job(
    store: Screenings,
    folders: Collection[str],
    settings: Settings,
    scope: Scope,
    leads: Callable[[], bool],
) -> Callable[[threading.Event], None]:
    from hackles.screening.job import Screener

    downloader = open_downloader(settings)
    screens = {folder: _load(folder) for folder in folders}
    screener = Screener(store, screens, settings.policies(), scope, downloader, settings.learn)

    def screen(stop: threading.Event) -> None:
        _give_way()
        worked = True
        while not stop.wait(0 if worked else GLANCE_SECONDS):
            worked = leads() and screener.run()

    return screen


def _load(folder: str) -> "Screen":
    from hackles.screening.model.model import Screen

    try:
        screen = Screen.load(Path(folder).expanduser())
    except HacklesError as error:
        raise HacklesError(f"`screen_model`: {error}") from None
    log.info("Screening image posts with the model in %s", folder)
    return screen


def _drop_unwanted_copies(store: Screenings, settings: Settings, scope: Scope) -> None:
    """On a server, other subreddits may be another installation's, with other settings."""
    policies = settings.policies()
    for name in store.keeping():
        ours = scope.covers(name) or not settings.clickhouse
        if ours and not policies.of(name).screen_practice:
            store.drop_kept(name)
            log.info("`screen_practice` is off for r/%s, so its kept cases are deleted", name)


def _give_way() -> None:
    """Only on Linux has a thread its own priority, which the threads that it starts inherit."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(NICENESS)
