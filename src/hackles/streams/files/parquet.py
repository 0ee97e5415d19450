"""Rows of a Parquet file, a few at a time, however far its encodings would blow them up."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hackles.schemas.errors import HacklesError
from hackles.streams.files.dialect import Finder
from hackles.streams.files.sifting import Sieve
from hackles.streams.files.unpacking import BrokenOffError, check_growth

_MOST_ROWS, _BATCH_BYTES, _ROW_BYTES = 4096, 8 * 2**20, 100
_Row = tuple[int, dict[str, Any]]


def read_parquet(
    file: IO[bytes], name: str, finder: Finder, sieve: Sieve | None, *, whole: bool
) -> Iterator[_Row]:
    """Row numbers, and the columns that `finder` may need. With `whole`, all as they are."""
    size, done = file.seek(0, 2), 0
    try:
        for batch in _batches(file, name, size, finder, whole=whole):
            # The first rows show what the columns hold.
            yield from _rows(batch, done + 1, finder, sieve if done else None)
            done += len(batch)
    except BrokenOffError as error:
        raise error.after(name, done, "row") from None
    except (pa.ArrowException, OSError, ValueError) as error:
        # Arrow's own message may quote a cell.
        broken = BrokenOffError("is cut off or corrupt", f"Parquet: {type(error).__name__}")
        raise broken.after(name, done, "row") from None


def _batches(
    file: IO[bytes], name: str, size: int, finder: Finder, *, whole: bool
) -> Iterator[Any]:
    open_table = partial(pq.ParquetFile, file, buffer_size=2**20, pre_buffer=False)
    table = open_table()
    columns = _columns(table, name, finder, whole=whole)
    groups = list(map(table.metadata.row_group, range(table.num_row_groups)))
    check_growth(size, sum(max(0, g.total_byte_size + _ROW_BYTES * g.num_rows) for g in groups))
    paths, unpacked = list(columns.values()), 0
    read = None if whole else paths
    coded = open_table(metadata=table.metadata, read_dictionary=paths)
    for number, group in enumerate(groups):
        # Reading comes first: it raises on damage, where `group.column` aborts the process.
        if (first := next(coded.iter_batches(1, [number], paths, use_threads=False), None)) is None:
            continue
        samples = zip(columns, pa.Table.from_batches([first]).flatten().columns, strict=True)
        rows = min(_rows_that_fit(group.column(index), each.chunk(0)) for index, each in samples)
        for batch in table.iter_batches(rows, [number], read, use_threads=False):
            plain = pa.Table.from_batches([batch])
            if not whole:
                flat = plain.flatten()
                plain = pa.table(list(map(_plain, flat.columns)), flat.column_names)
            check_growth(size, unpacked := unpacked + plain.nbytes + len(plain))
            yield plain


def _columns(table: Any, name: str, finder: Finder, *, whole: bool) -> dict[int, str]:
    flat = {
        index: column.path
        for index, column in enumerate(table.schema)
        if not column.max_repetition_level and column.path.count(".") < 2
    }
    if not flat:
        raise HacklesError(f"{name} is not Reddit data: it has no column of plain values.")
    wanted = set(flat.values() if whole else finder.worth_reading(list(flat.values())))
    times = [index for index, column in flat.items() if finder.field_of(column) == "created_utc"]
    if not finder.texts_only and {table.schema[i].physical_type for i in times} == {"FLOAT"}:
        raise HacklesError(
            f"{name}: `{flat[times[0]]}` was rounded to 32 bits. Save it as integers."
        )
    return {index: column for index, column in flat.items() if column in wanted}


def _rows_that_fit(part: Any, sample: Any) -> int:
    """A dictionary or a shared prefix lets each row repeat a long value at no cost."""
    longest = 1
    if "DELTA_BYTE_ARRAY" in part.encodings or part.physical_type == "FIXED_LEN_BYTE_ARRAY":
        longest = part.total_uncompressed_size
    elif pa.types.is_dictionary(sample.type):
        longest = pc.max(pc.binary_length(sample.dictionary)).as_py()
    elif part.physical_type == "BYTE_ARRAY" and part.has_dictionary_page:
        longest = part.total_uncompressed_size
    room: int = _BATCH_BYTES + 100 * part.total_compressed_size
    return max(1, min(_MOST_ROWS, room // max(longest or 1, 1)))


def _rows(batch: Any, first: int, finder: Finder, sieve: Sieve | None) -> Iterator[_Row]:
    names = batch.column_names
    numbers: Collection[int] = range(first, first + len(batch))
    places = [column for column in names if finder.field_of(column) == "subreddit"]
    if sieve and len(places) == 1:
        named = batch[places[0]].cast(pa.string()).combine_chunks()
        spellings = sieve.spellings(pc.unique(named).to_pylist())
        wanted = pc.is_in(named, pa.array(spellings, pa.string()))
        numbers = [first + index for index in pc.indices_nonzero(wanted).to_pylist()]
        batch = batch.filter(wanted)
    columns = (column.to_pylist() for column in batch.columns)
    for number, values in zip(numbers, zip(*columns, strict=True), strict=True):
        yield number, dict(zip(names, values, strict=True))


def _plain(column: Any) -> Any:
    """Whole numbers, doubles, booleans or text."""
    kind = column.type
    if pa.types.is_timestamp(kind):
        return column.cast(pa.timestamp("s", kind.tz), safe=False).cast(pa.int64())
    if pa.types.is_integer(kind) or kind in (pa.float64(), pa.bool_()):
        return column
    return column.cast(pa.large_string())
