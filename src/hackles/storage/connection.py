"""Clients for a ClickHouse server, and for the engine embedded in this process."""

import logging
from pathlib import Path
from urllib.parse import urlsplit

import clickhouse_connect
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.binding import quote_identifier
from clickhouse_connect.driver.exceptions import ClickHouseError

from hackles.schemas.errors import HacklesError
from hackles.storage.migrate import migrate

DATABASE = "hackles"
# Its failures reach us as exceptions; its own log would show each again, with a traceback.
logging.getLogger("clickhouse_connect").setLevel(logging.CRITICAL)


def connect_server(url: str) -> Client:
    try:
        parts = urlsplit(url)
        place = f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError
    except ValueError:
        raise HacklesError(
            "The ClickHouse address should look like http://user:password@host:8123/database."
        ) from None
    try:
        client = clickhouse_connect.get_client(
            dsn=parts._replace(path="").geturl(),
            interface=parts.scheme,
            secure=parts.scheme == "https",
            autogenerate_session_id=False,
            form_encode_query_params=True,
        )
        return _prepared(client, parts.path.strip("/") or DATABASE)
    except ClickHouseError as error:
        cause = str(error).strip().splitlines()[0]
        raise HacklesError(f"Cannot use ClickHouse at {place}: {cause}") from None


def connect_embedded(folder: Path) -> Client:
    """The caller must hold the folder: see `folder.hold`."""
    if "?" in str(folder):
        raise HacklesError(f"The embedded store cannot be in a path with a '?': {folder}")
    try:
        return _prepared(
            clickhouse_connect.get_client(interface="chdb", path=str(folder)), DATABASE
        )
    except ClickHouseError as error:
        raise HacklesError(f"Cannot open the store in {folder}: {error}") from None


def _prepared(client: Client, database: str) -> Client:
    try:
        name = quote_identifier(database)
        if not client.command(f"EXISTS DATABASE {name}"):
            client.command(f"CREATE DATABASE IF NOT EXISTS {name}")
        client.database = database
        migrate(client)
    except BaseException:
        client.close()
        raise
    return client
