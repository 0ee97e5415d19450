"""A Lemmy community's name is its address on the server that is polled."""

import re

from hackles.streams.addresses import address_of, host_of

_ADDRESS = re.compile(r"(https?://[^/]+)/c/([\w%-]+)(?:@([\w.:-]+))?")
_HANDLE = re.compile(r"!(\w+)@([\w.:-]+)")


def name_on(site: str, name: str, home: str) -> str:
    """`home` is the server that the community belongs to, if that may be another."""
    return f"{site}/c/{name}{f'@{home}' * (home not in ('', host_of(site)))}".lower()


def parts_of(typed: str) -> tuple[str, str, str] | None:
    """The site, the community's own name, and its home server if that is named."""
    if handle := _HANDLE.fullmatch(typed.strip()):
        typed = f"https://{handle[2]}/c/{handle[1]}"
    found = _ADDRESS.fullmatch(address_of(typed) or "")
    return (found[1], found[2], found[3] or "") if found else None
