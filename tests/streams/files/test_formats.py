"""Every kind of file gives the same events as the clean dump."""

import csv
import gzip
import io
import json
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hackles.schemas.errors import HacklesError
from hackles.schemas.events import DeadLetter, Event
from hackles.schemas.tables import Block
from hackles.streams.files import unpacking
from hackles.streams.files.records import sources
from hackles.streams.files.unpacking import DamagedFileError
from hackles.streams.files.writers import WRITERS
from hackles.streams.reddit.saved.dumps import read_dump
from tests.support.files import listing, only, read, zipped
from tests.support.records import HASH, T0, comment, ndjson, post

READ = {"retrieved_on": T0 + 10**6}
POST = post(title="Cats &amp; dogs", selftext="Which?", stickied=True)
COMMENTS = [
    comment("c1", body='&gt; said\n\nNo, "really"; café\t😀', controversiality=1, **READ),
    comment("c2", time=T0 + 1, body="NaN", parent="c1", is_submitter=True),
    comment("c3", time=T0 + 2, body="  =1+1", author=None, controversiality=0, **READ),
]
RECORDS = [POST, *COMMENTS]


def saved_thread():
    first, reply, last = ({"kind": "t1", "data": each | {"replies": ""}} for each in COMMENTS)
    more = {"kind": "more", "data": {"id": "c9", "children": ["c9"]}}
    first["data"]["replies"] = listing(reply, more)
    return [listing({"kind": "t3", "data": POST}), listing(first, last)]


def table(dated=False):
    frame = pd.DataFrame(RECORDS)
    times = ["created_utc", "retrieved_on"] if dated else []
    return frame.assign(**{name: pd.to_datetime(frame[name], unit="s") for name in times})


FORMATS = {
    "thread": lambda: json.dumps(saved_thread()),
    "pretty thread": lambda: "\ufeff" + json.dumps(saved_thread(), indent=2).replace("\n", "\r\n"),
    "a listing on each line": lambda: ndjson(saved_thread()),
    "array": lambda: json.dumps(RECORDS, ensure_ascii=False),
    "array in lines": lambda: "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]\n",
    "jq": lambda: "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "archive's reply": lambda: json.dumps({"data": RECORDS, "metadata": {"a": 1}}, indent=1),
    "morechildren": lambda: json.dumps({"json": {"errors": [], "data": {"things": RECORDS}}}),
    "upper-case keys": lambda: ndjson([{k.upper(): v for k, v in r.items()} for r in RECORDS]),
    "csv": lambda: table().to_csv(),
    "csv with dates": lambda: table(dated=True).to_csv(date_format="%d %b %Y %I:%M:%S %p"),
    "csv from a spreadsheet": lambda: (
        "\ufeffsep=;\r\nMy export\r\n;;\r\n"
        + table()
        .rename(columns=lambda name: f"{name.replace('_', ' ').title()} ")
        .to_csv(sep=";", decimal=",", lineterminator="\r\n", index=False)
    ),
    "tsv": lambda: table().to_csv(sep="\t", quoting=csv.QUOTE_ALL),
    "csv.gz": lambda: gzip.compress(table().to_csv().encode()),
    "parquet": lambda: table().to_parquet(row_group_size=3),
    "parquet with dates": lambda: table(dated=True).astype({"subreddit": "category"}).to_parquet(),
    "parquet of text": lambda: table().astype("string").to_parquet(),
    "parquet.gz": lambda: gzip.compress(table().to_parquet()),
    "zip": lambda: zipped(
        {"a.json": json.dumps(POST), "b/c": table()[1:].to_parquet(), "__MACOSX/._a": "x"}
    ),
}
formats = pytest.mark.parametrize("save", FORMATS.values(), ids=FORMATS)


@formats
def test_each_format_gives_the_dumps_events(save):
    clean = read(ndjson(RECORDS))
    assert [e.text for e in clean if isinstance(e, Event)][:2] == [
        "Cats & dogs",
        '> said\n\nNo, "really"; café\t😀',
    ]
    assert len(clean) == 6
    assert read(save()) == read(save(), ["testing"]) == clean
    assert read(save(), ["other"]) == []


@formats
def test_each_format_can_be_piped(save):
    os.mkfifo(pipe := Path("pipe"))
    with ThreadPoolExecutor() as pool:
        pool.submit(pipe.write_bytes, data.encode() if isinstance(data := save(), str) else data)
        assert read(pipe) == read(ndjson(RECORDS))


def test_a_piped_line_is_given_before_the_next_is_sent():
    out, into = os.pipe()
    with open(into, "wb", 0) as writer, open(out, "rb"):
        writer.write(ndjson(COMMENTS[:1]))
        files = sources(f"/dev/fd/{out}", only().new_finder)
        assert [record for _, record, *_ in next(next(files).batches)] == COMMENTS[:1]
        files.close()


@settings(max_examples=40)
@given(
    st.lists(st.text('a€😀"\\\n\r,;{}[] ', min_size=1), min_size=1, max_size=4),
    st.integers(1, 99),
    st.sampled_from([None, 0, 2]),
)
def test_reads_may_end_anywhere(bodies, chunk, indent):
    records = [comment(f"c{n}", body=body) for n, body in enumerate(bodies)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unpacking, "_CHUNK", chunk)
        patch.setattr("hackles.streams.files.formats._HEAD", 80)
        for data in (
            json.dumps(records, indent=indent, ensure_ascii=False),
            pd.DataFrame(records).to_csv(lineterminator="\r\n"),
        ):
            assert [event.text for event in read(data)] == bodies


def test_an_array_is_as_tolerant_as_a_dump():
    record = json.dumps(comment(body="\ud800 TAB", score=float("nan"))).replace("TAB", "\t")
    assert [event.text for event in read(f"[{record}]")] == ["\ufffd \t"]


def test_a_reply_asked_for_as_raw_json_is_not_unescaped():
    raw = comment(body="type &amp;", body_html="<p>type &amp;amp;</p>")
    escaped = comment(body="type &amp;amp;", body_html="&lt;p&gt;")
    assert [event.text for event in read(json.dumps(listing(raw, escaped)))] == ["type &amp;"] * 2


def test_a_dump_may_start_with_a_line_like_a_document():
    letter, *rest = read(b"[" * 2000 + b"\n" + ndjson(RECORDS))
    assert (letter.reason, rest) == ("JSON nested more than 500 levels deep", read(ndjson(RECORDS)))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:-30], "cut off"),
        (lambda data: data[:-1], "cut off"),
        (lambda data: data.replace(b'"c3",', b'"c3" ?'), r"line \d+: not JSON"),
        (lambda data: data.replace(b"=1+1", b"\xe9"), r"not UTF-8 text after line \d+"),
    ],
)
def test_a_damaged_array_keeps_what_came_before(damage, message):
    Path("array").write_bytes(damage(json.dumps(RECORDS, indent=1).encode()))
    kept = []
    with pytest.raises(DamagedFileError, match=message):
        kept.extend(read_dump("array", HASH))
    assert [event.id for event in kept[:3]] == ["t1", "c1", "c2"]


def test_bad_rows_are_dead_letters_with_their_lines():
    rows = [
        "id,link_id,subreddit,created_utc,body",
        f'a,t,s,{T0},"two\nlines"',
        "b,t,s,1.7E+09,secret",
        f"1.23E+45,t,s,{T0},secret",
        "c,t,s,01/02/2024 10:00,secret",
        f"d,t,s,{T0},secret, more",
    ]
    _, *letters = read("\n".join(rows))
    causes = ["rounded by a spreadsheet", "made a number of `id`", "could swap", "over 5 cells"]
    assert [letter.source for letter in letters] == [f"file:{n}" for n in (4, 5, 6, 7)]
    assert all(cause in letter.reason for cause, letter in zip(causes, letters, strict=True))
    assert "secret" not in str(letters)


def test_a_single_precision_time_is_refused():
    frame = pd.DataFrame([comment(time=T0 + 12_345)]).astype({"created_utc": "float32"})
    with pytest.raises(HacklesError, match="rounded"):
        read(frame.to_parquet())


@pytest.mark.parametrize("save", ["to_csv", "to_parquet"])
def test_a_table_keeps_the_second_reading(save):
    record = comment(controversiality=1, retrieved_on=T0 + 5, _meta={"retrieved_2nd_on": T0 + 999})
    assert read(getattr(pd.DataFrame([record]), save)())[1].controversial is True


def corpus(new):
    speaker, root, reply = ("speaker", "conversation_id", "reply_to")
    if not new:
        speaker, root, reply = ("user", "root", "reply-to")
    utterances = [
        {
            "id": r["id"],
            speaker: r["author"] or "[deleted]",
            root: "t1",
            reply: r["parent_id"][3:] if "body" in r else None,
            "timestamp": r["created_utc"],
            "text": r.get("body") or r["selftext"],
            "meta": {"top_level_comment": "c1" if "body" in r else None, "retrieved_on": -1},
        }
        for r in RECORDS
    ]
    about = {"title": POST["title"], "subreddit": "testing", "stickied": True}
    return {
        "utterances.jsonl": ndjson(utterances),
        "conversations.json": json.dumps(
            {"t1": {"meta": about, "vectors": []} if new else about}
        ).encode(),
        "index.json": b'{"version": 1}',
    }


@pytest.mark.parametrize("new", [False, True])
def test_convokit(new):
    archived_outcome = dict.fromkeys(("is_submitter", "controversiality"))
    clean = read(ndjson([record | archived_outcome for record in RECORDS]))
    (folder := Path("corpus")).mkdir()
    for name, data in corpus(new).items():
        (folder / name).write_bytes(data)
    assert read(folder) == read(folder / "utterances.jsonl", ["testing"]) == clean
    assert read(zipped({f"corpus/{name}": data for name, data in corpus(new).items()})) == clean


def test_a_convokit_conversation_may_start_at_a_comment():
    meta = {"permalink": "/r/testing/comments/t1/a_question/c1/", "top_level_comment": "c1"}
    utterance = {"id": "c1", "speaker": "synthetic_c1", "conversation_id": "c1", "reply_to": None}
    utterance |= {"timestamp": T0, "text": "Hi", "meta": meta}
    assert read(ndjson([utterance])) == read(ndjson([comment(body="Hi")]))


def test_in_a_folder_a_stranger_or_a_damaged_file_does_not_stop_the_rest():
    (folder := Path("saved")).mkdir()
    with pytest.raises(HacklesError, match="holds no files"):
        read(folder)
    files = {"README": "Notes\n", "a": json.dumps([POST])[:-1], "b": json.dumps(COMMENTS[0])}
    for name, text in (files | {".DS_Store": "x"}).items():
        (folder / name).write_text(text)
    (folder / "photo").write_bytes(b"\xff\xd8\xff\xe0\0\x10JFIF")
    kept = []
    with pytest.raises(DamagedFileError, match=r"saved/a: .* cut off"):
        kept.extend(read_dump(str(folder), HASH))
    assert [getattr(each, "id", None) or each.source for each in kept] == [
        "t1",
        "c1",
        "saved/README:1",
        "saved/photo:1",
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({"[Content_Types].xml": "<x/>"}), "is a workbook"),
        (zipped({"a.zip": zipped({"a": "{}"})}), "zip within a zip"),
        (zipped({"a": "{}"}, zipfile.ZIP_BZIP2), "Unzip it first"),
        (zipped({"a": "{}"})[:-10], "cut off or corrupt"),
        (table().to_parquet()[:-10], "cut off or corrupt"),
        (pd.DataFrame({"city": ["Lyon"]}).to_parquet(), "Its columns are `city`"),
        (table().to_csv().encode("cp1252", "replace"), r"line 5: .* \"CSV UTF-8\""),
        (table().to_csv().encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(data, message):
    with pytest.raises(HacklesError, match=message):
        read(data)


def exported(form, bodies):
    names = ["id", "thread_id", "subreddit", "created_utc", "body", "emotion_model"]
    types = ["String"] * 3 + ["UInt32", "String", "String"]
    rows = [(f"c{n}", "t1", "testing", T0, body, "model") for n, body in enumerate(bodies)]
    blocks = [[[] for _ in names], [list(column) for column in zip(*rows, strict=True)]]
    WRITERS[form]([Block(names, types, columns) for columns in blocks], out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize("form", WRITERS)
def test_an_export_replays(form):
    bodies = ["=1+1", "'=1", "'tis", "- a\r\n- b", "type &amp;", "é", ""]
    assert [event.text for event in read(exported(form, bodies))] == bodies


@pytest.mark.parametrize("start", ["=", "+", "-", "@", "\t", "\r", " =", "\n@", "＝"])
def test_an_exported_cell_is_never_a_formula(start):
    (row,) = csv.DictReader(io.StringIO(exported("csv", [f"{start}A1"]).decode(), ""))
    assert row["body"] == f"'{start}A1"


def test_csv_for_excel_is_marked_as_utf8_and_fits_its_cells():
    (row,) = csv.DictReader(io.StringIO(exported("excel", ["😀" * 20_000]).decode()))
    assert (row["\ufeffid"], row["body"]) == ("c0", "😀" * 16_383)


@settings(max_examples=300)
@given(st.sampled_from([save() for save in FORMATS.values()]), st.integers(0, 2**16), st.data())
def test_any_damage_gives_records_or_a_message(data, place, more):
    data = data.encode() if isinstance(data, str) else data
    place %= len(data)
    data = data[:place] + more.draw(st.binary(max_size=3)) + data[place + 2 :]
    try:
        said = [each.reason for each in read(data) if isinstance(each, DeadLetter)]
    except HacklesError as error:
        said = [str(error)]
    assert all(text.encode() and "really" not in text and "synthetic_" not in text for text in said)


def test_damaged_parquet_statistics_do_not_abort_the_process():
    with pytest.raises(DamagedFileError, match="corrupt"):
        read(Path(__file__).parent / "fuzzed/bad-histogram.parquet")
