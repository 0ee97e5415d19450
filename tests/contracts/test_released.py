"""What users stored with a release opens whole. `released/make.py` made these files."""

import json
import tarfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.chat import Chat
from tests.support.drawings import draw_posts, write_csv
from tests.support.outside import CALM, TOKEN, Hackles, thread
from tests.support.relayed import ask

RELEASED = Path(__file__).parent / "released"
# Comments of the last hour before the store was put away get their later snapshots now, and the
# time since then is a gap.
GROWING = {"features", "forecasts", "forecasts --features", "gaps"}


@pytest.fixture(scope="module", params=[1, 4, 6], ids="format-{}".format)
def old(request, tmp_path_factory):
    """`watch`, started on a release's store, and the exports that it gives before any push."""
    folder, chat = tmp_path_factory.mktemp("released"), Chat()
    with tarfile.open(RELEASED / f"format-{request.param}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    seen = json.loads((folder / "seen.json").read_text())
    hackles = Hackles(
        folder,
        HACKLES_PUSH_TOKEN=TOKEN,
        HACKLES_PUSH_PORT="0",
        HACKLES_CONSOLE_PORT="0",
        HACKLES_NUMBER_DAYS="36600",  # or its live threads would be retired by now
        HACKLES_SCREEN_PRACTICE="true",
        **chat.settings,
    )
    with hackles.running("watch") as watch:
        assert watch.push_url
        exports = {name: ask(hackles, "export", *name.split()) for name in seen["exports"]}
        yield SimpleNamespace(
            format=request.param, hackles=hackles, watch=watch, seen=seen, exports=exports
        )
    chat.shutdown()
    chat.server_close()


def holds(now, then):
    """The same values, though an object may have gained fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def missing(then, now):
    return [row for row in then if not any(holds(ours, row) for ours in now)]


def test_every_row_is_exported_as_the_release_exported_it(old):
    for name, then in old.seen["exports"].items():
        assert missing(then, old.exports[name]) == [], name
        assert name in GROWING or len(old.exports[name]) == len(then), name


def test_the_console_shows_what_it_showed(old):
    queue = {one["thread_id"]: one for one in old.watch.api("queue")}
    assert queue.keys() == {row["thread_id"] for row in old.seen["exports"]["alerts"]}
    assert len(old.watch.api("threads/row/comments")) == 10
    if old.format >= 4:
        handling = queue["row"]["handling"]
        assert (handling["claimed_by"], handling["verdict"]) == ("first", "useful")
        assert queue["oldrow"]["handling"]["verdict"] == "false_alarm"
        assert missing(old.seen["messages"], old.watch.api("health")["messages"]) == []
        assert old.watch.api("threads/old0/comments/old0c3")["forecasts"]
        stored = [row for row in old.seen["exports"]["forecasts"] if row["id"] == "old0c3"]
        (explained,) = ask(old.hackles, "explain", "old0c3", "--json")
        assert explained["probability"] == pytest.approx(stored[-1]["probability"])
    if old.format >= 6:
        assert missing([old.seen["case"]], [old.watch.api("review/red")]) == []
        assert old.watch.api("practice?who=newcomer")["answered"] == 1


def test_threads_go_on_and_erasures_hold(old):
    now = int(time.time())
    again = thread("calm", now - 9, [*CALM, "One more."]) + thread("forgotten", now - 9, CALM)
    unseen = again[1] | {"id": "unseen"}
    old.watch.push(json=[*again, unseen]).raise_for_status()
    bodies = {row["id"]: row["body"] for row in ask(old.hackles, "export", "comments")}
    assert bodies["calmc3"] == "One more."
    assert old.watch.api("threads/calm")["comments"] == 5
    erased = old.format >= 6
    assert (bodies["calmc0"] is None, bodies["unseen"] is None) == (erased, erased)
    assert ("forgottenc0" in bodies) != erased


def test_a_screening_model_of_0_3_0_scores_as_it_did(tmp_path):
    posts = write_csv(tmp_path / "new.csv", draw_posts(tmp_path, 8, 2000))
    now = Hackles(tmp_path).lines("screen", "score", posts, "--model", RELEASED / "screening-model")
    then = map(json.loads, (RELEASED / "screening-scores.jsonl").read_text().splitlines())
    for ours, theirs in zip(now, then, strict=True):
        assert (ours["id"], ours["outcome"]) == (theirs["id"], theirs["outcome"])
        # Sums in int8 differ a little between processors.
        assert ours["probability"] == pytest.approx(theirs["probability"], abs=0.02)
