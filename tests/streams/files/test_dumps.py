import bz2
import gzip
import json
import lzma
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hackles.schemas.errors import HacklesError
from hackles.schemas.events import DeadLetter
from hackles.streams.files import unpacking
from hackles.streams.files.decompressors import zstd
from hackles.streams.files.dumps import read_events
from hackles.streams.files.ordering import Sorter
from hackles.streams.files.unpacking import DamagedFileError
from hackles.streams.reddit.saved.dumps import read_dump
from tests.support.files import only
from tests.support.records import DAY, HASH, T0, comment, dump, ndjson


def long_window(data):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(data) + packer.flush()


PACKERS = [bytes, long_window, gzip.compress, lambda d: bz2.compress(d, 1), lzma.compress]
packers = pytest.mark.parametrize("pack", PACKERS, ids=["plain", "zst", "gz", "bz2", "xz"])


@pytest.fixture
def read(tmp_path):
    def read_bytes(data, subreddits=()):
        (tmp_path / "dump").write_bytes(data)
        return list(read_events(str(tmp_path / "dump"), HASH, only(*subreddits)))

    return read_bytes


@packers
def test_any_packing_in_one_part_or_two(read, pack):
    assert [event.id for event in read(pack(ndjson(DAY)))] == [record["id"] for record in DAY]
    assert read(pack(ndjson(DAY[:9])) + pack(ndjson(DAY[9:]))) == read(ndjson(DAY))


def test_the_long_window_is_really_long():
    with pytest.raises(zstd.ZstdError, match="memory"):
        zstd.decompress(long_window(ndjson(DAY)))


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"\n{", b"\n\0\0{"),
    ],
)
def test_files_as_people_save_them(read, save):
    assert read(save(ndjson(DAY[:20]))) == read(ndjson(DAY[:20]))


@given(st.lists(st.text("aé€😀\u2028\n"), max_size=8), st.integers(1, 200), st.booleans())
def test_reads_may_end_anywhere(tmp_path_factory, bodies, chunk, filtered):
    records = [comment(f"c{n}", body=body, subreddit="Ab"[n % 2]) for n, body in enumerate(bodies)]
    path = tmp_path_factory.getbasetemp() / "chunked"
    path.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unpacking, "_CHUNK", chunk)
        events = list(read_events(str(path), HASH, only("a") if filtered else only()))
    assert [event.text for event in events] == (bodies[::2] if filtered else bodies)


def test_the_filter_is_exact_and_keeps_line_numbers(read, monkeypatch):
    monkeypatch.setattr(unpacking, "_CHUNK", 300)
    records = [
        *(comment(f"x{n}", subreddit="newsroom") for n in range(5)),
        comment("mention", subreddit="other", crosspost={"subreddit": "news"}),
        comment("wanted", subreddit="News"),
        comment("bad", subreddit="news", created_utc=None),
    ]
    event, letter = read(ndjson(records), ["news"])
    assert (event.id, letter.source[-6:]) == ("wanted", "dump:8")


@pytest.mark.parametrize("pack", PACKERS[1:], ids=["zst", "gz", "bz2", "xz"])
@pytest.mark.parametrize("tail", [b"", b"\xff" * 3000], ids=["cut", "corrupt"])
def test_damage_keeps_what_came_before_and_says_where(tmp_path, pack, tail):
    rng = random.Random(0)
    records = [comment(f"c{n}", body=rng.randbytes(50).hex()) for n in range(3000)]
    packed = pack(ndjson(records))
    (tmp_path / "dump").write_bytes(packed[: len(packed) * 2 // 3] + tail)
    kept = []
    with pytest.raises(DamagedFileError, match=r"cut off or corrupt after line [\d,]+"):
        kept.extend(read_dump(str(tmp_path / "dump"), HASH))
    assert [event.id for event in kept[:1200]] == [record["id"] for record in records[:1200]]


def test_a_plain_file_cut_in_mid_line_is_damaged_too(tmp_path):
    (tmp_path / "dump").write_bytes(ndjson(DAY[:5])[:-20])
    kept = []
    with pytest.raises(DamagedFileError, match="cut off in line 5"):
        kept.extend(read_dump(str(tmp_path / "dump"), HASH))
    assert [isinstance(record, DeadLetter) for record in kept] == [False] * 4 + [True]


@pytest.mark.parametrize(
    "data",
    [
        b"Some notes\n",
        ndjson(DAY[:5]).decode().encode("utf-16"),
        random.Random(0).randbytes(10_000),
    ],
    ids=["notes", "utf-16", "noise"],
)
def test_other_data_is_refused(read, data):
    with pytest.raises(HacklesError, match=r"not Reddit data \(line 1"):
        read(data)


def test_a_mostly_bad_file_is_stopped(read):
    with pytest.raises(DamagedFileError, match="most records are bad"):
        read(ndjson([comment()] + [comment(created_utc=None)] * 5000))


def test_an_endless_line_is_refused(read):
    with pytest.raises(DamagedFileError, match="line 2 is over 8 MiB"):
        read(gzip.compress(ndjson([comment()]) + b"x" * 2**24, 1))


@given(st.permutations([comment(f"z{9 - n}", time=T0 + n // 2) for n in range(10)] * 2))
def test_row_order_makes_no_difference(tmp_path_factory, records):
    sorter = Sorter()
    sorter.add(read_dump(str(dump(tmp_path_factory.getbasetemp() / "shuffled", records)), HASH))
    assert "".join(event.id[1] for batch in sorter.events() for event in batch) == "8967452301"
    assert (sorter.size, sorter.repeats) == (10, 10)
    sorter.close()
