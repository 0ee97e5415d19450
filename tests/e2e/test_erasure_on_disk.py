"""That erased text is in no file, after real commands."""

import shutil
import subprocess
import sys
import time

from hackles.app.settings import Settings
from hackles.app.stores import writing
from tests.support.erasure import NOW, live, numbers
from tests.support.pushing import watching
from tests.support.records import (
    ANGRY,
    comment,
    dump,
    parsed,
    post,
    quarrel,
    run,
)
from tests.support.stores import exported, rows
from tests.support.waiting import eventually
from tests.support.world import DAY_SECONDS, play

DECOMPRESS = """
import os, sys, pathlib, struct, lz4.block
from hackles.streams.files.decompressors import zstd
for path in (pathlib.Path(at, name) for at, _, names in os.walk(sys.argv[1]) for name in names):
    try:
        data = path.read_bytes()
    except OSError:
        continue
    sys.stdout.buffer.write(data)
    while path.suffix == ".bin" and len(data) > 25:
        method, size, whole = struct.unpack_from("<BII", data, 16)
        block, data = data[25 : 16 + size], data[16 + size :]
        if len(block) == size - 9 and method in (0x82, 0x90):
            plain = lz4.block.decompress(block, whole) if method == 0x82 else zstd.decompress(block)
            sys.stdout.buffer.write(plain)
"""


def on_disk(folder, *words):
    """Those that are in any file's bytes, or in any column once decompressed."""
    everything = subprocess.check_output([sys.executable, "-c", DECOMPRESS, folder])
    return [word for word in words if word.encode() in everything]


def test_erased_text_is_in_no_file_while_watch_runs(tmp_path):
    folder, now = tmp_path / "store", int(time.time())
    words = [
        "quokka wombat",
        "numbat bilby",
        "dingo bandicoot",
        "potoroo bettong",
        "dunnart kowari",
    ]
    deleted, forgotten, title, expiring, refused = words
    with watching(folder, HACKLES_TEXT_HOURS="0.01") as feed:
        feed.send([post(time=now, title=title), *quarrel(time=now - 10)])
        for id, body in (("a", deleted), ("b", forgotten), ("c", expiring)):
            feed.send([comment(id, time=now, body=f"{body} " * 9), {"id": "x", "body": refused}])
        assert on_disk(folder, *words) == words[:4]
        feed.send({"name": "t1_a", "deleted": True})
        assert b"erased 1 comment" in run("forget", "t1_b", "--data", folder)[0]
        eventually(lambda: on_disk(folder, deleted, forgotten) == [])
        assert on_disk(folder, expiring) or time.time() > now + 34
        feed.send([comment("a", time=now, body=deleted), comment("b", time=now, body=forgotten)])
        eventually(lambda: on_disk(folder, *words, ANGRY) == [])
    assert len(exported(folder)["comments"]) == 12


def test_a_replay_is_kept_until_it_is_forgotten(tmp_path):
    words = "quokka wombat", "numbat bilby", "dingo bandicoot"
    records = [comment(f"c{n}", f"t{n}", body=f"{w} " * 9) for n, w in enumerate(words)]
    run("replay", dump(tmp_path / "in", records), env={"HACKLES_TEXT_HOURS": "0.0001"})
    folder = tmp_path / "default-store"
    run("forget", "--thread", "t0")
    run("forget", "t3_t1", "--text-only")
    assert on_disk(folder, *words) == [words[2]]
    assert "Left out 1" in run("replay", "in")[1]
    assert [row["body"] for row in parsed(run("export", "comments")[0])] == [
        None,
        records[2]["body"],
    ]
    assert "not clear" in run("forget", "t2", status=1)[1]


def test_a_backup_is_restored_elsewhere_and_erases_what_expired_meanwhile(tmp_path, reader):
    with writing(Settings(data=str(tmp_path / "store")), "watch") as store:
        play(store, reader, [post(), *quarrel()])
        live(store, reader, [comment("old", "t2", NOW - 3 * DAY_SECONDS, "quokka wombat " * 9)])
        before = numbers(store)
    subprocess.run(["tar", "-czf", "backup.tgz", "-C", "store", "."], check=True)
    shutil.rmtree(tmp_path / "store")
    (restored := tmp_path / "restored").mkdir()
    subprocess.run(["tar", "-xzf", "backup.tgz", "-C", restored], check=True)
    assert on_disk(restored, "quokka wombat")
    run("status", "--data", restored)
    assert not on_disk(restored, "quokka wombat")
    with writing(Settings(data=str(restored)), "watch") as store:
        assert numbers(store) == before
        assert len(rows(play(store, reader, [*quarrel(), comment("new")]), "comments")) == 12


def test_what_an_author_edits_out_is_in_no_file_and_no_title_is_in_the_log(tmp_path):
    folder, now = tmp_path / "store", int(time.time())
    with watching(folder) as feed:
        feed.send([post(time=now, title="Numbats"), comment(time=now, body="Call 555-0100")])
        assert on_disk(folder, "555-0100") == ["555-0100"]
        feed.send([comment(time=now, body="Write to me", edited=now + 1), *quarrel(time=now)])
        eventually(lambda: on_disk(folder, "555-0100", "Write to me") == ["Write to me"])
        assert ("ALERT" in feed.role.log, "Numbats" in feed.role.log) == (True, False)


KILLED_AFTER_THE_REWRITE = """
import os, sys
from hackles.agents.retention.store import Erasures
from hackles.app.settings import Settings
from hackles.app.stores import writing
with writing(Settings(data=sys.argv[1]), "watch") as store:
    row = "t1", 2, "c1", "expired" + "words", 1
    store.client.insert("texts", [row], ["thread_id", "kind", "id", "text", "expires"])
    Erasures._drop_old_parts = lambda self: os._exit(0)
    Erasures(store.client).sweep()
"""


def test_a_command_that_only_reads_drops_what_a_killed_sweep_left(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED_AFTER_THE_REWRITE, tmp_path], check=True)
    assert on_disk(tmp_path, "expiredwords") == ["expiredwords"]
    run("status", "--data", tmp_path)
    assert on_disk(tmp_path, "expiredwords") == []
