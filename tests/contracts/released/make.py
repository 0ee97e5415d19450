"""Has a release write a store from synthetic input, and keeps it with that release's exports.

    python -m tests.contracts.released.make FORMAT

Run it once for a release that has a new format, in a clone with its history. Never run it again to
make a test pass. The release's screening model is made with `screening-model` in place of FORMAT.
"""

import io
import json
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from tests.support import drawings, reddit
from tests.support.chat import Chat
from tests.support.media import Media
from tests.support.outside import (
    ANGRY,
    CALM,
    TOKEN,
    Hackles,
    history,
    thread,
    write_lines,
)
from tests.support.waiting import eventually

HERE = Path(__file__).parent
COMMITS = {1: "b59ff11", 4: "f75952b", 6: "8a9bcac"}
TABLES_SINCE = {
    1: ["comments", "posts", "threads", "features", "alerts", "dead-letters", "gaps"],
    4: ["forecasts", "forecasts --features", "labels", "actions"],
    6: ["screenings", "verdicts"],
}


def check_out(commit, scratch):
    archive = subprocess.check_output(["git", "archive", commit, "src"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(scratch, filter="data")
    # The one change: `text_hours` may be decades, so that no test depends on today's date.
    for path in scratch.rglob("settings.py"):
        path.write_text(path.read_text().replace("le=24 * 366)", "le=24 * 36_600)"))
    return {"PYTHONPATH": str(scratch / "src")}


def make_store(number, scratch):
    stand_in, chat, media = reddit.StandIn(), Chat(), Media()
    hackles = Hackles(
        scratch,
        HACKLES_POLL_SECONDS="1",
        HACKLES_CONSOLE_PORT="0",
        HACKLES_PUSH_PORT="0",
        HACKLES_PUSH_TOKEN=TOKEN,
        HACKLES_TEXT_HOURS=str(24 * 365 * 50),
        HACKLES_SCREEN_MODEL=str(HERE / "screening-model"),
        HACKLES_SCREEN_HOSTS=media.origin,
        HACKLES_SCREEN_PRACTICE="true",
        **check_out(COMMITS[number], scratch) | stand_in.settings | chat.settings,
    )
    hackles.run("replay", write_lines(scratch / "history.ndjson", history(threads=4)).name)
    with hackles.running("watch", "Testing") as watch:
        poll(stand_in)
        if number >= 4:
            eventually(lambda: chat.accepted)
            for action in ("claim", "useful", "snooze"):
                watch.api("threads/row/actions", {"action": action, "who": "first"})
            watch.api("threads/oldrow/actions", {"action": "false_alarm", "who": "second"})
        if number >= 6:
            screen_and_erase(hackles, watch, media)
        time.sleep(10)  # for the last writes and erasures
        seen = {"messages": watch.api("health")["messages"]} if number >= 4 else {}
        seen |= {"case": watch.api("review/red")} if number >= 6 else {}
    tables = [name for since, names in TABLES_SINCE.items() if since <= number for name in names]
    seen["exports"] = {name: hackles.lines("export", *name.split()) for name in tables}
    assert all(seen["exports"].values()), [name for name in tables if not seen["exports"][name]]
    (scratch / "seen.json").write_text(json.dumps(seen))
    with tarfile.open(HERE / f"format-{number}.tar.xz", "w:xz") as archive:
        for name in ("store", "seen.json"):
            archive.add(scratch / name, name, filter=ownerless)


def ownerless(member):
    member.uname = member.gname = ""
    return member


def poll(stand_in):
    """A calm thread, a quarrel, and then more comments at once than are listed: a gap."""

    def publish(records):
        stand_in.publish(records)
        asked = len(stand_in.requests)
        eventually(lambda: len(stand_in.requests) > asked + 8)

    now = int(time.time())
    publish(thread("calm", now - 400, CALM) + thread("row", now - 300, [ANGRY] * 10))
    reddit.REACH = 100
    publish(thread("burst", now - 200, CALM * 34))


def screen_and_erase(hackles, watch, media):
    now = int(time.time())
    for name in ("red", "blue", "lost"):
        (post,) = thread(name, now, [])
        picture = drawings.picture_bytes(name) if name in drawings.COLOURS else b"no image"
        post |= {"title": drawings.title("market"), "link_flair_text": "Sale"}
        watch.push(json=post | {"url": media.add(f"{name}.png", picture)})
    eventually(lambda: sum(watch.api("review")["counts"].values()) == 3)
    watch.api("review/red/verdicts", {"verdict": "violating", "who": "first"})
    watch.api("review/red/verdicts", {"verdict": "hard to judge", "who": "second"})
    watch.api("practice/red", {"verdict": "fine", "who": "newcomer"})
    watch.push(json=thread("forgotten", now - 9, CALM) + thread("kept", now - 9, CALM))
    watch.push(
        json=[{"name": "t1_calmc0", "deleted": True}, {"name": "t1_unseen", "deleted": True}]
    )
    watch.push(json=[{"name": "t3_calm", "locked": True}, {"name": "t3_blue", "removed": True}])
    hackles.run("forget", "t3_forgotten", "t1_old1c1", "r/other")
    hackles.run("forget", "t3_old2", "--text-only")


def make_screening_model(scratch):
    hackles = Hackles(scratch, **check_out(COMMITS[6], scratch))
    for name, count, start in (("train", 160, 0), ("val", 60, 1000), ("new", 8, 2000)):
        drawings.write_csv(scratch / f"{name}.csv", drawings.draw_posts(scratch, count, start))
    drawings.tiny_encoder(scratch / "encoder")
    model = HERE / "screening-model"
    options = "--validation val.csv --labels fine,violating --encoder encoder --side 32"
    hackles.run("screen", "train", "train.csv", *options.split(), "--out", model)
    scores = hackles.run("screen", "score", "new.csv", "--model", model)
    (HERE / "screening-scores.jsonl").write_bytes(scores)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1] == "screening-model":
            make_screening_model(Path(folder))
        else:
            make_store(int(sys.argv[1]), Path(folder))
