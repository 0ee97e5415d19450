"""Addresses of sites other than Reddit, and the ids of their items."""

import re
from contextlib import suppress
from ipaddress import ip_address

from yarl import URL

from hackles.formatting import plain
from hackles.schemas.errors import BadRecordError

_LIKE_AN_ADDRESS = re.compile(r"https?://|[\w-]+(\.[\w-]+)+(:\d+)?/", re.I)
_PATH = re.compile(r"[\w/.@%:-]{0,150}", re.ASCII)


def address_of(typed: str) -> str | None:
    """In lower case, with no query and no final slash; None if it is not meant as an address."""
    if not _LIKE_AN_ADDRESS.match(typed := typed.strip()):
        return None
    try:
        url = URL(typed if "://" in typed else f"https://{typed}")
        origin, path = str(url.origin()), url.raw_path.replace("%40", "@").rstrip("/")
    except ValueError:
        raise BadRecordError(f"{plain(typed)!r} is not an address") from None
    if url.user or url.password:
        raise BadRecordError("An address must not hold a user name or a password")
    if url.scheme == "http" and not _is_loopback(url.host or ""):
        raise BadRecordError(f"Plain http is only for this machine: write https{origin[4:]}{path}")
    if not _PATH.fullmatch(path):
        raise BadRecordError(f"{plain(typed)!r} is not the address of a community")
    return (origin + path).lower()


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def host_of(site: str) -> str:
    """With its port, and its folder if it has one."""
    return site.partition("://")[2]


def item_id(own: str, site: str) -> str:
    """Each site numbers its items from 1, so the site is part of the id.

    >>> item_id("c12", "https://example.org/forum")
    'c12@example.org~forum'
    """
    return f"{own}@{host_of(site).replace('/', '~')}"


def own_id(item: str) -> str:
    """What the site itself calls an item, without the letter for its kind."""
    return item[1:].partition("@")[0]
