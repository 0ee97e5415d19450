"""Turns rows whose columns and types are not known beforehand into a table."""

import json
import pickle
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from tempfile import TemporaryFile
from typing import Any

from hackles.schemas.tables import Block
from hackles.streams.fields import storable

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(\.\d+)?")
_TYPES = {bool: "Bool", int: "Int64", float: "Float64", datetime: "Timestamp"}


class Spool:
    """Rows wait in a temporary file. `last` gives the final columns, with their types."""

    def __init__(self, last: Mapping[str, str]) -> None:
        self._last, self._file = last, TemporaryFile()  # noqa: SIM115
        self._kinds: dict[str, set[str]] = {}
        self.size = 0

    def add(self, rows: list[dict[str, Any]]) -> None:
        pickle.dump(rows, self._file)
        self.size += 1
        for row in rows:
            for name, value in row.items():
                if name not in self._last:
                    self._kinds.setdefault(name, set()).add(_kind(value))

    def blocks(self) -> Iterator[Block]:
        types = {name: _column_type(kinds) for name, kinds in self._kinds.items()} | {**self._last}
        self._file.seek(0)
        yield _block(types, [])
        for _ in range(self.size):
            yield _block(types, pickle.load(self._file))

    def close(self) -> None:
        self._file.close()


def _kind(value: object) -> str:
    """In CSV everything is text, and `-3` would be taken for the start of a formula."""
    if value is None or value == "":
        return ""
    if type(value) is int and abs(value) >= 2**63:
        return "String"
    if isinstance(value, str) and (number := _NUMBER.fullmatch(value)):
        return "Float64" if number[1] else "Int64"
    return _TYPES.get(type(value), "Timestamp" if isinstance(value, datetime) else "String")


def _column_type(kinds: set[str]) -> str:
    kinds = kinds - {""}
    if kinds == {"Int64", "Float64"}:
        return "Float64"
    return kinds.pop() if len(kinds) == 1 else "String"


def _block(types: Mapping[str, str], rows: Sequence[Mapping[str, Any]]) -> Block:
    columns = [[_cast(row.get(name), kind) for row in rows] for name, kind in types.items()]
    return Block(list(map(storable, types)), list(types.values()), columns)


def _cast(value: Any, kind: str) -> Any:
    if kind != "String":
        if value != value:
            return None
        if isinstance(value, str):
            return None if not value else int(value) if kind == "Int64" else float(value)
        return value
    if value is None or isinstance(value, str):
        return value and storable(value)
    is_json = isinstance(value, dict | list)
    return storable(json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value))
