"""Writes a table as JSON lines, CSV or Parquet, a block of rows at a time."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import msgspec

from hackles.schemas.tables import Block

_FORMULA = re.compile(r"'*(?:[\t\r]|[\s\0]*[-=+@－＝＋＠])")
_LONGEST_CELL = 32_767


def write_json_lines(blocks: Iterable[Block], out: BinaryIO) -> None:
    encode = msgspec.json.Encoder().encode_lines
    for block in blocks:
        out.write(encode(block.rows()))


def write_csv(blocks: Iterable[Block], out: BinaryIO) -> None:
    _write_csv(blocks, out, _cell)


def write_excel_csv(blocks: Iterable[Block], out: BinaryIO) -> None:
    """Excel needs a byte-order mark to see UTF-8; many programs would take it for text."""
    out.write(codecs.BOM_UTF8)
    _write_csv(blocks, out, _excel_cell)


def _write_csv(blocks: Iterable[Block], out: BinaryIO, cell: Callable[[Any], str]) -> None:
    for number, block in enumerate(blocks):
        text = io.StringIO()
        writer = csv.writer(text)
        if not number:
            writer.writerow(map(guarded, block.names))
        columns = [
            map(cell, column) if "String" in kind else column
            for kind, column in zip(block.types, block.columns, strict=True)
        ]
        writer.writerows(zip(*columns, strict=True))
        out.write(text.getvalue().encode())


def write_parquet(blocks: Iterable[Block], out: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    kinds = {"Array": pa.list_(pa.string()), "String": pa.string(), "Float": pa.float64()}
    kinds |= {"Bool": pa.bool_(), "Timestamp": pa.timestamp("us", "UTC")}
    blocks = iter(blocks)
    head = next(blocks)
    schema = pa.schema(
        (name, next((kind for word, kind in kinds.items() if word in theirs), pa.int64()))
        for name, theirs in zip(head.names, head.types, strict=True)
    )
    with pq.ParquetWriter(out, schema, compression="zstd") as writer:
        for block in blocks:
            writer.write(pa.table(block.columns, schema=schema))


def guarded(text: str) -> str:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _cell(value: Any) -> str:
    return guarded("; ".join(value) if isinstance(value, list) else value or "")


def _excel_cell(value: Any) -> str:
    """Excel spills a longer cell into the rows below, where it could start a formula."""
    return _cell(value).encode("utf-16-le")[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore")


WRITERS: dict[str, Callable[[Iterable[Block], BinaryIO], None]] = {
    "jsonl": write_json_lines,
    "csv": write_csv,
    "excel": write_excel_csv,
    "parquet": write_parquet,
}
