"""Writes a table as JSON lines, CSV or Parquet, a block of rows at a time."""

import csv
import io
from collections.abc import Iterable
from typing import Any, BinaryIO

import msgspec

from hackles.schemas.tables import Block

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_json_lines(blocks: Iterable[Block], out: BinaryIO) -> None:
    encode = msgspec.json.Encoder().encode_lines
    for block in blocks:
        out.write(encode(block.rows()))


def write_csv(blocks: Iterable[Block], out: BinaryIO) -> None:
    for number, block in enumerate(blocks):
        text = io.StringIO()
        writer = csv.writer(text)
        if not number:
            writer.writerow(block.names)
        columns = [
            map(_cell, column) if "String" in kind else column
            for kind, column in zip(block.types, block.columns, strict=True)
        ]
        writer.writerows(zip(*columns, strict=True))
        out.write(text.getvalue().encode())


def write_parquet(blocks: Iterable[Block], out: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    kinds = {"Array": pa.list_(pa.string()), "String": pa.string(), "Float": pa.float64()}
    blocks = iter(blocks)
    head = next(blocks)
    schema = pa.schema(
        (name, next((kind for word, kind in kinds.items() if word in theirs), pa.int64()))
        for name, theirs in zip(head.names, head.types, strict=True)
    )
    with pq.ParquetWriter(out, schema, compression="zstd") as writer:
        for block in blocks:
            writer.write(pa.table(block.columns, schema=schema))


def _cell(value: Any) -> str:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    text = "; ".join(value) if isinstance(value, list) else value or ""
    risky = text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if risky else text


WRITERS = {"jsonl": write_json_lines, "csv": write_csv, "parquet": write_parquet}
