import gzip
import json
import lzma
import struct
import zlib

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.streams.decoding import DEEPEST, parse_json
from hackles.streams.files import documents, unpacking
from hackles.streams.files.decompressors import zstd
from hackles.streams.files.lines import LONGEST_LINE
from tests.support.files import listing, read, zipped
from tests.support.records import comment, ndjson

GOOD = ndjson([comment()])
HEADER = b"id,link_id,subreddit,created_utc,body\n"
LONG = ndjson([comment(body="x" * 200_000)]) * 40


def parquet(body, rows, **options):
    first = pa.repeat(pa.scalar(0, pa.int8()), rows)
    columns = {k: pa.DictionaryArray.from_arrays(first, [v]) for k, v in comment(body=body).items()}
    out = pa.BufferOutputStream()
    pq.write_table(pa.table(columns), out, compression="zstd", write_statistics=False, **options)
    return out.getvalue().to_pybytes()


def with_huge_dictionary(packed):
    block = packed[12:16] + bytes([40]) + packed[17:20]
    return packed[:12] + block + struct.pack("<I", zlib.crc32(block)) + packed[24:]


BOMBS = {
    "zst": (lambda: zstd.compress(LONG), "500 times its size"),
    "xz": (lambda: lzma.compress(LONG, preset=1), "500 times its size"),
    "zip": (lambda: zipped({"a": bytes(2**23)}), "500 times its size"),
    "parquet page": (lambda: parquet("x" * 2**23, 1), "500 times its size"),
    "parquet rows": (lambda: parquet("x", 10**5), "500 times its size"),
    "parquet dictionary": (lambda: parquet("x" * 10**5, 5000), "500 times its size"),
    "hidden dictionary": (lambda: parquet("x" * 10**5, 5000, store_schema=False), "500 times"),
    "xz dictionary": (lambda: with_huge_dictionary(lzma.compress(GOOD)), "over 512 MiB"),
    "blank": (lambda: GOOD + b"\r\n" * (LONGEST_LINE // 2 + 2**20), "is blank after line"),
    "line": (lambda: GOOD + b"x" * (LONGEST_LINE + 1) + b"\n", "line 2 is over 8 MiB"),
    "csv line": (lambda: HEADER + b"x" * 2 * LONGEST_LINE, "line 2 is over 8 MiB"),
    "open quote": (lambda: HEADER + b'a,"b\n' + (b"x" * 999 + b"\n") * 9000, "line 2 .* unclosed"),
    "arrays": (lambda: b"[" * 10**6, "more than 500 levels"),
    "objects": (lambda: b'{"a":' * 10**6, "more than 500 levels"),
    "value": (lambda: b'[{"a":"' + b"x" * 2**22, "one JSON value has over"),
    "fields": (lambda: b'[{"a":[' + b"0," * 2**20, "one JSON value has over"),
}


@pytest.mark.parametrize(("make", "message"), BOMBS.values(), ids=BOMBS)
def test_a_file_past_a_limit_is_refused(monkeypatch, make, message):
    monkeypatch.setattr(unpacking, "FREE_BYTES", 2**20)
    monkeypatch.setattr(documents, "LARGEST_VALUE", 2**21 + 99)
    with pytest.raises(HacklesError, match=message):
        read(make())


def test_real_packing_is_far_from_the_limit(monkeypatch):
    monkeypatch.setattr(unpacking, "FREE_BYTES", 0)
    records = [comment(f"c{n}", body="The same notice. " * 60) for n in range(3000)]
    assert len(read(gzip.compress(ndjson(records)))) == 3000


def test_an_array_may_be_larger_than_any_one_value(monkeypatch):
    monkeypatch.setattr(documents, "LARGEST_VALUE", 1000)
    monkeypatch.setattr(unpacking, "_CHUNK", 500)
    records = [comment(f"c{n}", body="x" * 400) for n in range(3000)]
    assert len(read(json.dumps({"data": records}))) == 3000


def test_the_nesting_limit_is_exact_and_above_a_deep_thread():
    assert parse_json(b"[" * DEEPEST + b"]" * DEEPEST)
    with pytest.raises(BadRecordError, match="more than 500 levels"):
        parse_json(b"[" * (DEEPEST + 1) + b"]" * (DEEPEST + 1))
    thread = listing()
    for depth in range(90):
        thread = listing({"kind": "t1", "data": comment(f"c{depth}", replies=thread)})
    assert len(read(json.dumps(thread))) == len(read(ndjson([thread]))) == 90
