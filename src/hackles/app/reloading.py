"""Applies changes to the settings file while a process runs."""

import logging
from collections.abc import Callable, Collection

from hackles.agents.job import Job
from hackles.app.settings import Settings
from hackles.schemas.errors import HacklesError
from hackles.schemas.policy import Policies, Policy

log = logging.getLogger(__name__)
GLANCE_SECONDS = 0.5
_RELOADED = {*Policy.__struct_fields__, "subreddits"}


class SettingsReloader(Job):
    """Policies and routes follow the file. If it is broken, the last good ones stay."""

    name, needs_lead = "settings", False

    def __init__(
        self,
        running: Settings,
        check: Callable[[Settings], object] = lambda settings: None,
        watched: Collection[str] = (),
    ) -> None:
        """`check` raises `HacklesError` for settings that must not come into force."""
        self._running, self._check = running, check
        self._read = self._applied = running
        self._at_start = running.policies().copy()
        self._watches_tables = bool(watched) and set(watched) == self._at_start.own.keys()

    def run(self) -> float:
        try:
            last, self._read = self._read, self._running.reread()
            # An editor may be in the middle of saving, so a change counts once it is read twice.
            if self._read == last != self._applied:
                self._check(last)
                self._running.policies().follow(last.policies())
                self._applied = last
                log.info("The settings have changed; their policies and routes are now in force")
            names = ", ".join(self._needing_restart())
            warning = names and f"Restart Hackles to apply the change to: {names}."
        except HacklesError as error:
            warning = f"{error} The last good settings stay in force."
        if warning and warning != self.warning:
            log.warning("%s", warning)
        self.warning = warning
        return GLANCE_SECONDS

    def _needing_restart(self) -> list[str]:
        running, wanted = self._running, self._applied
        fixed = (name for name in Settings.__struct_fields__ if name not in _RELOADED)
        names = [name for name in fixed if getattr(running, name) != getattr(wanted, name)]
        before, after = self._at_start, running.policies()
        if self._watches_tables and before.own.keys() != after.own.keys():
            names.append("the list of communities")
        if _screen_models(before, after) != _screen_models(after, before):
            names.append("screen_model")
        return names


def _screen_models(policies: Policies, other: Policies) -> dict[str, str]:
    return {name: policies.of(name).screen_model for name in ("", *policies.own, *other.own)}
