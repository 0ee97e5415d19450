"""Rows on their way out of the store."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any, Protocol

from msgspec import Struct

Rows = list[dict[str, Any]]


class Block(Struct):
    names: list[str]
    types: list[str]
    """ClickHouse's names for them."""
    columns: list[list[Any]]

    def rows(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.names, row, strict=True)) for row in zip(*self.columns, strict=True))


class Reader(Protocol):
    def __call__(self, report: str, /, **parameters: Any) -> Generator[Block, None, None]:
        """The first block is empty, and tells the columns."""


def rows(blocks: Iterable[Block]) -> Rows:
    return [row for block in blocks for row in block.rows()]
