"""Opens the console on a store."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from urllib.parse import urlsplit

from hackles.agents.job import Job
from hackles.agents.retention.job import ErasingJob
from hackles.agents.retention.store import Erasures
from hackles.agents.states import JobStates
from hackles.agents.supervisor import Supervisor
from hackles.app.alerts import Routing
from hackles.app.platforms import community_name, describe
from hackles.app.reloading import SettingsReloader
from hackles.app.settings import CONSOLE_PORT, Settings
from hackles.app.stores import open_connection, server_store, writing
from hackles.console.context import ConsoleContext
from hackles.console.guard import LOOPBACK, Guard
from hackles.console.logins import Logins
from hackles.console.server import console_application
from hackles.schemas.errors import HacklesError
from hackles.screening.review.api import review_router
from hackles.screening.review.cases import Review
from hackles.screening.review.store import ReviewStore
from hackles.storage.journal import Store
from hackles.web.server import listen, serving

log = logging.getLogger(__name__)
_EVERYWHERE = ("0.0.0.0", "::")


def serve(settings: Settings) -> None:
    """Runs until it is interrupted."""
    opened = server_store if settings.clickhouse else writing
    with (
        opened(settings, "serve", create=bool(settings.clickhouse)) as store,
        console(settings),
        open_connection(settings) as own,
    ):
        jobs: list[Job] = [SettingsReloader(settings)]
        if store.folder:  # a server has its keeper
            jobs.append(ErasingJob(Erasures(own.client, own.clock, own.folder), number_days=None))
        Supervisor("serve", JobStates(store.client, store.clock, retry_on_outage=False)).run(jobs)


@contextmanager
def console(settings: Settings) -> Iterator[str]:
    """Gives its address. The caller must hold the store."""
    host, public = settings.console_host, urlsplit(settings.console_url).hostname
    check_exposure(settings)
    # A proxy knows one port only.
    port = CONSOLE_PORT if public and settings.console_port is None else settings.console_port
    listening, local = _listen(host, port)
    with (
        listening,
        open_connection(settings) as store,
    ):
        address = settings.console_url.rstrip("/") or local
        with serving(_application(settings, store, public or host), listening):
            log.info("The console is at %s", address)
            yield address


def _application(settings: Settings, store: Store, host: str) -> Guard:
    routing = cache(lambda: Routing(settings))

    def route_names(subreddit: str) -> list[str]:
        with suppress(HacklesError):  # `serve` sends nothing, so it runs even with a bad route
            return [route.name for route in routing().of(subreddit)]
        return []

    policies, users = settings.policies(), settings.console_users
    review = Review(ReviewStore(store.client, store.clock, False), policies, describe)
    context = ConsoleContext(store, policies, describe, route_names, review.in_use)
    app = console_application(context, community_name, [review_router(review)])
    logins = Logins(users, settings.folder.secret(), store.clock) if users else None
    return Guard(app, [host], logins)


def check_exposure(settings: Settings) -> None:
    """Refuses an address that others could reach without a login."""
    host, public = settings.console_host, urlsplit(settings.console_url).hostname
    if not settings.console_users and not {host, public or host} <= set(LOOPBACK):
        raise HacklesError(
            f"The console would be open to others at {public or host}, so it needs a login. "
            "Add names and passwords to `console_users`."
        )
    if host in _EVERYWHERE and not public:
        raise HacklesError(f"With `console_host` {host}, set `console_url` to the address in use.")


def _listen(host: str, port: int | None) -> tuple[socket.socket, str]:
    if port is None:
        with suppress(HacklesError):  # as when another store's console has the usual port
            return listen(host, CONSOLE_PORT, "serve the console")
    return listen(host, port or 0, "serve the console")
