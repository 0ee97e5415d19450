"""Where polling carries on after a restart."""

from collections.abc import Iterable

import msgspec
from msgspec import Struct


class Coverage(Struct, omit_defaults=True):
    newest: int
    """Every comment that was written before this time has been listed."""
    since: int | None = None
    """From this time on, none has been missed."""
    polled: int = 0
    """Its watermark: when it was last polled."""


class Cursor(Struct):
    places: dict[str, Coverage] = {}
    """By community."""
    to_backfill: dict[str, str] = {}
    """Thread ids, each with its community."""


def decode_cursor(text: str) -> Cursor:
    return msgspec.json.decode(text or "{}", type=Cursor)


def encode_cursors(parts: Iterable[Cursor]) -> str:
    """Those of several sites, as one."""
    whole = Cursor()
    for part in parts:
        whole.places |= part.places
        whole.to_backfill |= part.to_backfill
    return msgspec.json.encode(whole).decode()
