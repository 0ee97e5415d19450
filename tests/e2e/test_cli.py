"""The commands, as separate processes."""

import csv
import gzip
import io
import json
import signal
import sys
import threading
import time
from subprocess import check_output

import pyarrow.parquet as pq
import pytest

from hackles.schemas.emotions import EMOTIONS
from tests.support.records import (
    ANGRY,
    CALM,
    DAY,
    T0,
    comment,
    days,
    dump,
    ndjson,
    parsed,
    post,
    quarrel,
    run,
    start,
)
from tests.support.stores import exported
from tests.support.waiting import eventually
from tests.support.world import world


def test_the_demo_alerts_on_the_flares_and_nothing_else(tmp_path):
    out, err = run("demo", "--data", "kept")
    plots = {record["id"]: record["link_flair_text"] for record in DAY if "title" in record}
    alerts = parsed(run("export", "alerts", "--data", "kept")[0])
    fights = sorted(row["thread_id"] for row in alerts if row["kind"] == "fight")
    assert fights == sorted(id_ for id_, plot in plots.items() if plot in ("fight", "flare"))
    angry = {(plots[row["thread_id"]], row["shared"]) for row in alerts if row["kind"] == "angry"}
    assert angry - {("fight", False)} == {("flare", False), ("outcry", True)}
    assert out.count(b"ALERT") == out.count(b"[synthetic]") == len(alerts)
    assert "synthetic" in err


def test_the_demo_leaves_the_users_store_alone(tmp_path):
    run("demo", env={"HACKLES_CLICKHOUSE": "not even an address"})
    assert list(tmp_path.iterdir()) == []


def test_score_keeps_order_and_reports_bad_lines():
    lines = [
        {"id": "z", "body": ANGRY},
        {"id": 7, "body": "[deleted]"},
        {"id": "no body"},
        {"id": "a", "body": f"&gt; {ANGRY}\n\n{CALM}"},
    ]
    out, err = run("score", "-", input=ndjson(lines), status=1)
    angry, gone, quoting = parsed(out)
    assert list(angry) == ["id", *EMOTIONS, "attack", "rudeness", "abuse", "toxicity"]
    assert (angry["id"], gone["id"], quoting["id"]) == ("z", 7, "a")
    assert (angry["anger"] > 0.5, gone["anger"], quoting["anger"] < 0.1) == (True, None, True)
    assert "standard input:3: `body` is missing" in err


def test_score_answers_a_pipe_line_by_line():
    with start("score", "-") as process:
        for id in "ab":
            process.stdin.write(ndjson([{"id": id, "body": CALM}]))
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["id"] == id
        process.stdin.close()
    assert process.returncode == 0


def test_files_merge_by_time_whatever_their_order(tmp_path):
    run("replay", dump(tmp_path / "whole", DAY), "--data", "a")
    by_thread = sorted((r for r in DAY if "body" in r), key=lambda r: r["link_id"], reverse=True)
    posts = gzip.compress(ndjson(r for r in DAY if "title" in r))
    run("replay", dump(tmp_path / "comments", by_thread), "-", "--data", "b", input=posts)
    assert exported(tmp_path / "a") == exported(tmp_path / "b")


def test_replay_on_a_server_matches_the_embedded_store(tmp_path, server_url):
    arguments = "replay", dump(tmp_path / "day", DAY), "--subreddit", "r/Demo_Cocina"
    run(*arguments)
    run(*arguments, "--clickhouse", server_url)
    out, _ = run("export", "comments", "--clickhouse", server_url)
    assert out == run("export", "comments")[0]
    assert {row["subreddit"] for row in parsed(out)} == {"demo_cocina"}


def test_bad_records_are_dead_letters_once(tmp_path):
    (tmp_path / "in").write_bytes(ndjson([comment(), comment("c2", time=1)]) + b"{oops\n")
    assert "2 dead letters" in run("replay", "in")[1]
    assert "0 comments" in run("replay", tmp_path / "in")[1]
    letters = parsed(run("export", "dead-letters")[0])
    assert [letter["source"][-4:] for letter in letters] == ["in:2", "in:3"]
    assert "before Reddit" in letters[0]["reason"]


def test_a_cut_off_dump_is_kept_as_far_as_it_goes(tmp_path):
    (tmp_path / "in.gz").write_bytes(gzip.compress(ndjson(DAY))[:5000])
    assert "after line" in run("replay", "in.gz", status=1)[1]
    assert 50 < json.loads(run("status", "--json")[0])["comments"] < len(DAY)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["replay", "notes.txt"], "not Reddit data"),
        (["replay", "notes.txt", "--data", "notes.txt"], "as a folder"),
        (["replay", "notes.txt", "--clickhouse", "localhost"], "should look like"),
        (["score", "notes.txt", "--column", "body=Content"], "no text to score"),
        (["score", "notes.txt", "--model", "./nowhere"], "Cannot load the model"),
        (["score", "notes.txt", "--config", "notes.txt"], "not TOML"),
        (["status"], "There is no store"),
        (["watch", "news"], "hackles replay"),
        (["watch", "not a name"], "not the name of a subreddit"),
    ],
)
def test_a_mistake_gets_a_message(tmp_path, arguments, message):
    (tmp_path / "notes.txt").write_text("some notes\n")
    assert message in run(*arguments, status=1)[1]


def test_a_wrong_path_is_caught_before_any_file_is_read(tmp_path):
    _, err = run("replay", dump(tmp_path / "in", DAY), "typo.zst", status=2)
    assert "'typo.zst' does not exist" in err


def test_users_text_stays_text_in_terminals_and_spreadsheets(tmp_path):
    records = [post(title="\x1b[2Jtitle\nALERT"), comment(body='=1+1,"x"\né'), *quarrel()]
    out, _ = run("replay", dump(tmp_path / "in", records))
    assert b"\n  [2Jtitle ALERT\n" in out
    lines = parsed(run("export", "comments")[0])
    table = csv.DictReader(io.StringIO(run("export", "comments", "--format", "csv")[0].decode()))
    assert [row["body"] for row in table] == ['\'=1+1,"x"\né', *[ANGRY] * 10]
    assert (
        pq.read_table(io.BytesIO(run("export", "comments", "--format", "parquet")[0])).to_pylist()
        == lines
    )
    alerts = pq.read_table(io.BytesIO(run("export", "alerts", "--format", "parquet")[0]))
    assert alerts["reasons"].to_pylist() == [parsed(run("export", "alerts")[0])[0]["reasons"]]


def test_kill_9_at_any_moment_then_the_same_command(tmp_path):
    path, began = dump(tmp_path / "days", days(8)), time.monotonic()
    run("replay", path, "--data", "clean")
    whole, killed = time.monotonic() - began, 0
    for share in (0.15, 0.25, 0.35, 0.45, 0.5, 0.55, 0.6, 0.7):
        with start("replay", path, "--data", "killed") as process:
            time.sleep(whole * share)
            process.kill()
        killed += process.returncode == -signal.SIGKILL
    run("replay", path, "--data", "killed")
    assert killed >= 3
    assert exported(tmp_path / "killed") == exported(tmp_path / "clean")


def test_watch_survives_a_kill_and_shares_its_store(tmp_path, reddit):
    def stored(count):
        def check():
            if not (tmp_path / "default-store/hackles.db").exists():
                return False
            return json.loads(run("status", "--json")[0])["comments"] == count

        eventually(check)

    first = [post(time=T0 - 1), *quarrel()]
    with start(
        "watch", "r/Testing", env=reddit.settings | {"HACKLES_POLL_SECONDS": "1"}
    ) as process:
        try:
            assert any(b"Watching" in line for line in process.stderr)
            threading.Thread(target=reddit.play, args=(first, 10)).start()
            assert b"ALERT" in process.stdout.readline()
            stored(10)
            assert "last poll" in run("status")[0].decode()
            _, err = run("replay", dump(tmp_path / "in", first), status=1)
            assert f"in use by `hackles watch` (process {process.pid})" in err
        finally:
            process.kill()

    now = int(time.time())
    reddit.publish([comment(f"m{n}", time=now, body=ANGRY) for n in range(150)])
    with start("watch", "testing", env=reddit.settings) as process:
        try:
            assert any(b"Watching" in line for line in process.stderr)
            stored(160)
        finally:
            process.terminate()
        assert process.communicate(timeout=60)[0] == b""
    assert process.returncode == 0
    assert len(exported(tmp_path / "default-store")["alerts"]) == 1


def test_backtest_then_train_explain_and_roll_back(tmp_path):
    records = world(days=8, threads_a_day=30)
    out, _ = run("backtest", dump(tmp_path / "in", records), "--data", "s", "--plots", "p")
    assert all(name in out.decode() for name in ("starter", "river", "paper-h", "paper-m"))
    assert len(list((tmp_path / "p").glob("*.png"))) == 3
    assert not (tmp_path / "default-store").exists()
    assert b" promoted: better" in run("train", "--data", "s")[0]
    assert json.loads(run("models", "--json", "--data", "s")[0])["in_use"] == 1
    assert b"Version 0 is in use" in run("models", "--data", "s", "rollback")[0]
    assert b"rolled back from version 1" in run("models", "--data", "s")[0]
    assert "turned off" in run("train", "--data", "s", env={"HACKLES_LEARN": "false"}, status=1)[1]
    address = "https://www.reddit.com/r/testing/comments/t200/a_title/t200c3/?context=3"
    out, err = run("explain", address, "t1_nothing", "--json", "--data", "s", status=1)
    assert ([row["id"] for row in parsed(out)], "nothing" in err) == (["t200c3"], True)


def test_watch_fetches_labels_and_explains_while_it_runs(tmp_path, reddit):
    now = int(time.time())
    reddit.publish([comment(f"c{n}", time=now - 60, controversiality=n % 2) for n in range(4)])
    with start(
        "watch", "testing", env=reddit.settings | {"HACKLES_LABEL_HOURS": "0.01"}
    ) as process:
        try:
            assert any(b"Watching" in line for line in process.stderr)
            eventually(lambda: len(parsed(run("export", "labels")[0])) == 4)
            assert b"chance of controversy" in run("explain", "c1")[0]
        finally:
            process.terminate()
    labels = exported(tmp_path / "default-store")["labels"]
    assert [label["controversial"] for label in labels] == [0, 1, 0, 1]


def test_help_imports_nothing_heavy():
    code = "import sys, hackles.cli; print({'numpy', 'requests', 'praw'} & set(sys.modules))"
    assert check_output([sys.executable, "-c", code]).strip() == b"set()"
