"""Clients for a ClickHouse server, and for the engine embedded in this process."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import clickhouse_connect
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.binding import quote_identifier
from clickhouse_connect.driver.exceptions import ClickHouseError

from hackles.schemas.errors import HacklesError
from hackles.storage.migrate import migrate

DATABASE = "hackles"
StoreError = ClickHouseError
"""For code that may not import the driver."""
# Its failures reach us as exceptions; its own log would show each again, with a traceback.
logging.getLogger("clickhouse_connect").setLevel(logging.CRITICAL)


@contextmanager
def explained(what: str = "ClickHouse failed") -> Iterator[None]:
    """A full disk or a missing grant is the user's to mend, so it gets a message."""
    try:
        yield
    except ClickHouseError as error:
        raise HacklesError(f"{what}: {str(error).strip().splitlines()[0]}") from None


def connect_server(url: str, create: bool = True, upgrade: bool = False) -> Client:
    """Others share a server, so a database of an older format is refused unless `upgrade`."""
    try:
        parts = urlsplit(url)
        place = f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError
    except ValueError:
        raise HacklesError(
            "The ClickHouse address should look like http://user:password@host:8123/database."
        ) from None
    with explained(f"Cannot use ClickHouse at {place}"):
        client = clickhouse_connect.get_client(
            dsn=parts._replace(path="").geturl(),
            interface=parts.scheme,
            secure=parts.scheme == "https",
            autogenerate_session_id=False,
            form_encode_query_params=True,
            # By default, a recent server holds each small insert for up to 200 ms.
            settings={"async_insert": 0} if create else {},
        )
        return _prepared(client, parts.path.strip("/") or DATABASE, create, upgrade)


def connect_embedded(folder: Path) -> Client:
    """The caller must hold the folder: see `Folder.hold`."""
    if "?" in str(folder):
        raise HacklesError(f"The embedded store cannot be in a path with a '?': {folder}")
    folder.mkdir(0o700, exist_ok=True)
    with explained(f"Cannot open the store in {folder}"):
        client = clickhouse_connect.get_client(interface="chdb", path=str(folder))
        return _prepared(client, DATABASE, create=True, upgrade=True)


def _prepared(client: Client, database: str, create: bool, upgrade: bool) -> Client:
    try:
        name = quote_identifier(database)
        if not client.command(f"EXISTS DATABASE {name}"):
            if not create:
                raise HacklesError(f"The ClickHouse server has no database {name}.")
            client.command(f"CREATE DATABASE IF NOT EXISTS {name}")
        client.database = database
        migrate(client, upgrade)
    except BaseException:
        client.close()
        raise
    return client
