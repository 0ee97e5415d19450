"""`hackles watch`, as it takes pushes."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.pushing import watching
from tests.support.records import comment, parsed, post, quarrel, run
from tests.support.stores import exported
from tests.support.waiting import eventually


def test_watch_keeps_all_that_it_acknowledged_through_a_kill(tmp_path, chat):
    now, folder = int(time.time()), tmp_path / "store"
    calm = [comment(f"c{n}", f"calm{n % 7}", now - 60) for n in range(60)]
    with watching(folder, **chat.settings) as feed, ThreadPoolExecutor(20) as pool:
        list(pool.map(feed.send, calm))
        feed.send([post(time=now - 50, title="A fight"), *quarrel(time=now - 20)])
        assert "A fight" in eventually(lambda: chat.accepted)[0].json["text"]
        feed.send(comment("last", time=now))
    assert len(exported(folder)["comments"]) == 71
    with watching(folder) as feed:
        assert feed.send([*calm, *quarrel(time=now - 20)])["comments"] == 70
        if sys.platform == "linux":
            before = feed.peak_megabytes()
            for body in (b"[" + b"{}," * 499_000 + b"{}]", b'"' + b"a" * 16_000_000 + b'"'):
                assert feed.post(data=body).status_code in (413, 422)
            assert feed.peak_megabytes() < before + 200
        feed.role.stop()
    tables = exported(folder)
    assert (len(tables["comments"]), len(tables["alerts"])) == (71, 1)
    assert len([row for row in tables["forecasts"] if row["horizon"] == 0]) == 71


def test_pushes_go_on_when_reddit_refuses(tmp_path, reddit):
    reddit.token_status = 401
    with watching(tmp_path / "store", "testing", **reddit.settings) as feed:
        feed.role.says("refused the credentials")
        feed.send(comment(time=int(time.time())))
        assert len(parsed(run("export", "comments", "--data", tmp_path / "store")[0])) == 1
