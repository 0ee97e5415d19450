"""Opens the store that the user chose: a server if there is a URL, else the data folder's.

Whatever opens a folder's store first erases what has expired since it was last open.
"""

import logging
import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Any

from clickhouse_connect.driver import Client
from tenacity import Retrying, retry_if_exception_type, stop_after_delay

from hackles.agents.alerting.feed_health import REPORTS as FEED_REPORTS
from hackles.agents.alerting.poll_health import REPORTS as POLL_REPORTS
from hackles.agents.learning.reports import REPORTS as FORECAST_REPORTS
from hackles.agents.retention.store import Erasures
from hackles.agents.states import REPORTS as JOB_REPORTS
from hackles.analysis.explain_hostility import REPORTS as HOSTILITY_REPORTS
from hackles.analysis.preview.store import REPORTS as PREVIEW_REPORTS
from hackles.app.settings import Settings
from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.models.text.card import other_scores
from hackles.schemas.errors import HacklesError
from hackles.schemas.tables import Block, Reader
from hackles.screening.store import REPORTS as SCREENING_REPORTS
from hackles.storage import relay
from hackles.storage.connection import connect_embedded, connect_server, explained
from hackles.storage.exports import EXPORTS, STATUS, item_exports, read_report
from hackles.storage.folder import BusyError, Folder, FullDiskError, Holder
from hackles.storage.journal import Store

log = logging.getLogger(__name__)
PATIENCE_SECONDS = 3
_UPGRADING = ("migrate", "watch", "worker", "keeper")
"""Starting one of these is how a shared database is upgraded. Other commands never migrate it."""
REPORTS = (
    item_exports(other_scores())
    | EXPORTS
    | STATUS
    | FORECAST_REPORTS
    | SCREENING_REPORTS
    | FEED_REPORTS
    | POLL_REPORTS
    | JOB_REPORTS
    | PREVIEW_REPORTS
    | HOSTILITY_REPORTS
)


@contextmanager
def writing(
    settings: Settings, command: str, create: bool = True, clock: Clock = SYSTEM_CLOCK
) -> Iterator[Store]:
    """A folder has one writer at a time, even when all that it holds is the secret."""
    folder, url = settings.folder, settings.clickhouse

    def read(name: str, /, **parameters: Any) -> Generator[Block, None, None]:
        with explained(), closing(connect_embedded(folder.database)) as own:
            yield from _answer(own, folder, name, **parameters)

    if not (create or url):
        _require_store(folder)
    with explained(), folder.hold(command, PATIENCE_SECONDS), ExitStack() as stack:
        client = (
            connect_server(url, create, command in _UPGRADING)
            if url
            else connect_embedded(folder.database)
        )
        stack.enter_context(closing(client))
        if url:
            yield Store(client, clock)
            return
        Erasures(client, clock, folder).sweep()
        address = stack.enter_context(relay.serve(read))
        folder.announce(Holder(os.getpid(), command, *address))
        yield Store(client, clock, folder)


@contextmanager
def open_connection(settings: Settings, clock: Clock = SYSTEM_CLOCK) -> Iterator[Store]:
    """A second connection to a store that is open, for a thread that must not wait on the first."""
    folder, url = settings.folder, settings.clickhouse
    with closing(connect_server(url) if url else connect_embedded(folder.database)) as client:
        yield Store(client, clock, None if url else folder)


@contextmanager
def server_store(settings: Settings, command: str, create: bool = True) -> Iterator[Store]:
    if not settings.clickhouse:
        raise HacklesError(
            f"`hackles {command}` needs a ClickHouse server, which all roles share. "
            "Name it with --clickhouse or HACKLES_CLICKHOUSE."
        )
    with (
        explained(),
        closing(connect_server(settings.clickhouse, create, command in _UPGRADING)) as client,
    ):
        yield Store(client)


@contextmanager
def reading(settings: Settings, command: str, create: bool = False) -> Iterator[Reader]:
    folder, url = settings.folder, settings.clickhouse
    with explained(), ExitStack() as stack:
        if url:
            client = stack.enter_context(closing(connect_server(url, create)))
        else:
            _require_store(folder)
            busy = retry_if_exception_type(BusyError)
            retrying = Retrying(retry=busy, stop=stop_after_delay(PATIENCE_SECONDS), reraise=True)
            if holder := retrying(_hold_or_find_holder, folder, command, stack):
                yield partial(relay.ask, holder)
                return
            client = stack.enter_context(closing(connect_embedded(folder.database)))
            try:
                Erasures(client, folder=folder).sweep()
            except FullDiskError as error:  # reading must stay possible
                log.warning("What is due has not been erased. %s", error)
        yield partial(_answer, client, None if url else folder)


def _answer(
    client: Client, folder: Folder | None, name: str, /, **parameters: Any
) -> Generator[Block, None, None]:
    """A report or, the one change that may be asked of a folder's holder, `forget`."""
    if name != "forget":
        yield from read_report(REPORTS, client, name, **parameters)
        return
    erasures = Erasures(client, folder=folder)
    found = [erasures.forget(one, parameters["whole"]) for one in parameters["names"]]
    erasures.sweep()
    yield Block(["comments", "posts"], ["UInt64"] * 2, list(map(list, zip(*found, strict=True))))


def _require_store(folder: Folder) -> None:
    if not folder.database.is_dir():
        raise HacklesError(
            f"There is no store in {folder.path}. "
            "Fill it with `hackles replay` or `hackles watch`, or name another with --data."
        )


def _hold_or_find_holder(folder: Folder, command: str, stack: ExitStack) -> Holder | None:
    try:
        stack.enter_context(folder.hold(command, wait=0.1))
    except BusyError:
        holder = folder.holder()
        if holder and holder.port:
            return holder
        raise
    return None
