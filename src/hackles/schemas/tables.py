"""Rows on their way out of the store."""

from collections.abc import Callable, Generator, Iterator
from typing import Any

from msgspec import Struct


class Block(Struct):
    names: list[str]
    types: list[str]
    """ClickHouse's names for them."""
    columns: list[list[Any]]

    def rows(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.names, row, strict=True)) for row in zip(*self.columns, strict=True))


Reader = Callable[[str], Generator[Block, None, None]]
"""A report's name to its rows. The first block is empty, and tells the columns."""
