"""Wires the settings' screening models to the screener."""

import logging
import os
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hackles.agents.job import Job
from hackles.app.platforms import describe, image_hosts
from hackles.app.settings import Settings
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Scope
from hackles.schemas.policy import Policies
from hackles.screening.store import Screenings

if TYPE_CHECKING:
    from hackles.screening.downloads import Downloader
    from hackles.screening.job import Screener
    from hackles.screening.model.model import Screen

log = logging.getLogger(__name__)
GLANCE_SECONDS = 2
NICENESS = 10


class ScreeningJob(Job):
    """It loads its models in its first round, so that a damaged one stops no alert."""

    name = "screening"

    def __init__(self, store: Screenings, settings: Settings, scope: Scope) -> None:
        self._store, self._settings, self._scope = store, settings, scope
        self._policies = settings.policies().copy()
        self._screener: Screener | None = None

    def run(self) -> float:
        self._screener = self._screener or self._open()
        return 0 if self._screener.run() else GLANCE_SECONDS

    def skip(self) -> str:
        return self._screener.skip() if self._screener else ""

    def _open(self) -> "Screener":
        from hackles.screening.job import Screener

        _give_way()
        settings, downloader = (
            self._settings,
            open_downloader(self._settings, self._scope.subreddits),
        )
        folders = model_folders(self._policies, self._scope)
        screens = {folder: load_screen(folder) for folder in folders}
        log.info("Screening image posts with the model in %s", ", ".join(folders))
        return Screener(
            self._store, screens, self._policies, self._scope, downloader, settings.learn
        )


def model_folders(policies: Policies, scope: Scope) -> set[str]:
    in_scope = map(policies.of, scope.subreddits or ("", *policies.own))
    return {policy.screen_model for policy in in_scope} - {""}


def open_downloader(settings: Settings, communities: Collection[str]) -> "Downloader":
    from hackles.screening.downloads import Downloader
    from hackles.screening.model.pictures import LARGEST_BYTES

    return Downloader(
        [*image_hosts(communities or settings.policies().own), *settings.screen_hosts],
        LARGEST_BYTES,
    )


def load_screen(folder: str) -> "Screen":
    from hackles.screening.model.model import Screen

    try:
        return Screen.load(Path(folder).expanduser())
    except HacklesError as error:
        raise HacklesError(f"`screen_model`: {error}") from None


def drop_unwanted_copies(store: Screenings, settings: Settings, scope: Scope) -> None:
    """On a server, other subreddits may be another installation's, with other settings."""
    policies = settings.policies()
    for name in store.keeping():
        ours = scope.covers(name) or not settings.clickhouse
        if ours and not policies.of(name).screen_practice:
            store.drop_kept(name)
            log.info(
                "`screen_practice` is off for %s, so its kept cases are deleted",
                describe(name).display,
            )


def _give_way() -> None:
    """Only on Linux has a thread its own priority, which the threads that it starts inherit."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, 0, NICENESS)
