"""Tells of trouble without the store: by a direct notice, and by a heartbeat that stops."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress

import requests

from hackles.agents.alerting.notice_wording import NoticeWriter
from hackles.agents.alerting.notices import NOTICES_APART
from hackles.agents.alerting.routes import TIMEOUT_SECONDS, Route
from hackles.agents.job import Job
from hackles.clock import Clock
from hackles.schemas.errors import HacklesError
from hackles.schemas.incidents import Message
from hackles.storage.folder import Folder

log = logging.getLogger(__name__)
GLANCE_SECONDS = 5
HEARTBEAT_SECONDS = 60


class Watchdog(Job):
    """The outbox is in the store, so a notice of the store's outage cannot wait there.

    The feed monitor sends the notice that it is over.
    """

    name, needs_lead = "watchdog", False

    def __init__(
        self,
        troubles: Callable[[], Sequence[str]],
        routes: Callable[[int], list[Route]],
        writer: NoticeWriter,
        clock: Clock,
    ) -> None:
        """`troubles` names the services that do not answer. `routes` takes the time."""
        self._troubles, self._routes, self._writer, self._clock = troubles, routes, writer, clock
        self._notices: dict[str, tuple[Message, set[str]]] = {}

    def run(self) -> float:
        now, problems = self._clock.now(), []
        self._notices = {
            service: self._notices.get(service) or (self._writer.outage(service, now), set())
            for service in self._troubles()
        }
        for notice, told in self._notices.values():
            for route in (route for route in self._routes(now) if route.name not in told):
                try:
                    route.send(notice)
                    told.add(route.name)
                except HacklesError as error:
                    problems.append(f"{route.name}: {error}")
        if problems:
            raise HacklesError("; ".join(problems))
        return GLANCE_SECONDS


def tell_of_stop(notice: Message, routes: Sequence[Route], folder: Folder) -> None:
    """As the process ends. The folder remembers, so that each restart does not tell again."""
    with suppress(OSError):
        if routes and abs(notice.at - int(folder.note("stopped") or 0)) >= NOTICES_APART:
            folder.keep_note("stopped", str(notice.at))
            for route in routes:
                with suppress(HacklesError):
                    route.send(notice)


class Heartbeat(Job):
    """Requests an address each minute while all is well, so that its silence can be noticed."""

    name = "heartbeat"

    def __init__(self, url: str, troubled: Callable[[], object]) -> None:
        self._url, self._troubled = url, troubled

    def run(self) -> float:
        if self._troubled():
            return GLANCE_SECONDS
        try:
            with requests.get(
                self._url, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True
            ) as reply:
                status = reply.status_code
        except (requests.RequestException, ValueError) as error:  # its text holds the address
            raise HacklesError(f"`heartbeat_url`: {type(error).__name__}") from None
        if not 200 <= status < 300:
            raise HacklesError(f"`heartbeat_url` answered HTTP {status}")
        return HEARTBEAT_SECONDS
