"""Messages, from the commands that send them."""

import json
import re
import time
import tomllib

from tests.support.chat import SECRET
from tests.support.records import ANGRY, DAY, dump, post, quarrel, run, start
from tests.support.waiting import eventually


def test_an_alert_outlives_a_refusal_and_kill_9_and_no_secret_is_shown(reddit, chat, tmp_path):
    env = reddit.settings | chat.settings | {"HACKLES_SUBREDDITS": "r/Testing"}
    chat.status, now, logs = 429, int(time.time()), []
    reddit.publish([post(time=now - 99), *quarrel(time=now - 60)])
    for posts in (chat.refused, chat.accepted):
        with start("watch", env=env) as process:
            try:
                eventually(lambda posts=posts: posts)
                chat.status = 200
            finally:
                process.terminate() if posts is chat.accepted else process.kill()
            logs.append(process.communicate()[1].decode())
    (delivered,) = chat.accepted
    assert delivered.json["id"] == chat.refused[0].json["id"] == "alert-t1"
    assert ("A question" in delivered.json["text"], ANGRY in delivered.json["text"]) == (
        True,
        False,
    )
    stored = b"".join(
        p.read_bytes() for p in (tmp_path / "default-store").rglob("*") if p.is_file()
    )
    assert not re.search(f"hook-token|{SECRET}", "".join(logs) + stored.decode("latin-1"))


def test_a_replay_sends_nothing_unless_asked(chat, tmp_path):
    path = dump(tmp_path / "day", DAY)
    run("replay", path, "--data", "a", env=chat.settings)
    assert chat.accepted == []
    run("replay", path, "--data", "a", "--notify", env=chat.settings)
    assert sum(posted.json["kind"] == "alert" for posted in chat.accepted) >= 6


def test_from_nothing_to_a_test_alert_and_a_clean_bill(chat, reddit, tmp_path):
    address = chat.url.replace("http", "json") + "/hunter2"
    answers = ["", "r/News, https://www.reddit.com/r/france/", "id", "secret"]
    answers += ["u/synthetic_mod", "", "what", address, "Paris"]
    answers += ["Europe/Paris", "11pm", "23:00-07:00", "y"]
    out, err = run("init", input="\n".join(answers).encode() + b"\n")
    assert all(hint in out.decode() for hint in ("at least one", "apprise", "should look like"))
    assert "Test: Fight in r/news" in json.dumps(chat.accepted[0].json)
    path = tmp_path / "hackles.toml"
    assert list(tomllib.loads(path.read_text())["subreddits"]) == ["news", "france"]
    assert path.stat().st_mode & 0o077 == 0
    assert "already there" in run("init", status=1)[1]
    checked, _ = run("doctor", env=reddit.settings)
    assert (b"r/france: can be read" in checked, b"PROBLEM" in checked) == (True, False)
    assert b"Learning: is off" in checked
    chat.status = reddit.token_status = 401
    failed = run("alert", "test", status=1)[1]
    assert b"PROBLEM Reddit" in run("doctor", env=reddit.settings, status=1)[0]
    assert "hunter2" not in f"{out}{err}{checked}{failed}"


def test_with_no_key_for_reddit_init_and_doctor_say_that_nothing_is_live():
    out, _ = run("init", input=b"r/news\n\ny\n\n\n\n")
    assert b"no live source for r/news" in out
    checked, _ = run("doctor")
    assert b"WARNING Push" in checked
    assert (b"nothing has ever pushed" in checked, b"Learning: is on" in checked) == (True, True)
