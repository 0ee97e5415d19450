"""The API of the review queue and of practice, over HTTP."""

import time
from functools import partial

import pytest
import requests

from hackles.app.screening import drop_unwanted_copies
from hackles.app.settings import Settings
from hackles.schemas.incidents import Scope
from hackles.screening.records import FINE, HARD, VIOLATING, Case, Screening, consensus
from hackles.screening.store import Screenings
from tests.support.review import judge, review_console
from tests.support.stores import rows


@pytest.fixture
def handler(tmp_path, reader):
    return partial(review_console, tmp_path, reader)


def listed(address, view):
    cases = requests.get(f"{address}/api/review?view={view}").json()["cases"]
    return [case["thread_id"] for case in cases]


def test_a_split_team_has_found_a_post_hard_to_judge():
    assert consensus([FINE, VIOLATING]) == consensus([HARD, VIOLATING]) == HARD
    assert consensus([FINE, VIOLATING, VIOLATING]) == VIOLATING


@pytest.mark.parametrize("backend", ["embedded", "server"])
def test_verdicts_practice_and_kept_cases(handler, backend, request, tmp_path):
    url = request.getfixturevalue("server_url") if backend == "server" else None
    with handler(clickhouse=url, screen_practice=True) as (address, store):
        assert listed(address, "waiting") == ["bad", "hard", "lost"]
        assert listed(address, "passed") == ["ok"]
        image = requests.get(f"{address}/api/review/bad/image")
        assert (image.headers["Content-Type"], image.content[:2]) == ("image/jpeg", b"\xff\xd8")

        judge(address, "bad", FINE)
        judge(address, "bad", VIOLATING, "two")
        case = judge(address, "bad", VIOLATING).json()
        assert (case["team"], [v["who"] for v in case["verdicts"]]) == (VIOLATING, ["two", "one"])
        judge(address, "ok", VIOLATING)
        assert listed(address, "judged") == ["ok", "bad"]

        asked = requests.get(f"{address}/api/practice?who=new").json()
        assert (asked["left"], {"team", "outcome", "tags"} & asked["case"].keys()) == (2, set())
        assert requests.get(f"{address}/api/practice?who=one").json()["case"] is None
        judged = Screenings(store.client).training_examples("testing", "model")
        tries = [("bad", VIOLATING), ("bad", FINE), ("hard", FINE), ("ok", FINE)]
        replies = [
            requests.post(f"{address}/api/practice/{id_}", json={"verdict": verdict, "who": "new"})
            for id_, verdict in tries
        ]
        assert [reply.status_code for reply in replies] == [200, 409, 409, 200]
        last = replies[-1].json()
        assert (last["agreed"], last["answered"], last["case"]["team"]) == (1, 2, VIOLATING)
        assert Screenings(store.client).training_examples("testing", "model") == judged
        assert [row["mode"] for row in rows(store, "verdicts")] == 3 * ["review"] + 2 * ["practice"]

        store.client.command("OPTIMIZE TABLE cases FINAL")
        store.client.command("ALTER TABLE cases DELETE WHERE expires > 0 SETTINGS mutations_sync=1")
        for practice, kept in ((True, ["ok", "bad"]), (False, [])):
            later = Settings(data=str(tmp_path / "store"), clickhouse=url, screen_practice=practice)
            drop_unwanted_copies(Screenings(store.client), later, Scope())
            assert (listed(address, "judged"), listed(address, "waiting")) == (kept, [])


def test_nothing_is_kept_by_default_and_bad_requests_change_nothing(handler):
    with handler() as (address, store):
        image, foreign = f"{address}/api/review/bad/image", {"Sec-Fetch-Site": "cross-site"}
        refused = [
            (422, judge(address, "bad", "remove")),
            (422, judge(address, "bad", FINE, who=" ")),
            (404, judge(address, "unknown", FINE)),
            (422, requests.get(f"{address}/api/review?view=all")),
            (422, requests.get(f"{address}/api/practice")),
            (404, requests.get(f"{address}/api/review/lost/image")),
            (403, requests.get(image, headers=foreign)),
        ]
        assert [reply.status_code for _, reply in refused] == [status for status, _ in refused]
        assert rows(store, "verdicts") == []
        assert judge(address, "bad", FINE).ok
        assert Screenings(store.client).keeping() == []

        store.client.command("TRUNCATE TABLE cases")
        overdue = Case("bad", "testing", int(time.time()) - 1, "Title", "", [], [], b"a", b"b")
        Screenings(store.client).add([overdue], [])
        assert (requests.get(image).status_code, listed(address, "judged")) == (404, [])


def test_a_verdict_without_the_image_teaches_nothing_even_once_that_has_come(handler):
    with handler() as (address, store):
        screenings = Screenings(store.client)
        judge(address, "lost", VIOLATING)
        later = int(time.time()) + 1
        case = Case("lost", "testing", later + 7200, "Title", "", [], [], b"image", b"blurred")
        retried = Screening("lost", "testing", later, 2, "model", "encoders", HARD, 0.5, 0, [1.0])
        screenings.add([case], [retried])
        stale = {"verdict": FINE, "who": "two", "has_image": False}
        assert requests.post(f"{address}/api/review/lost/verdicts", json=stale).status_code == 409
        assert screenings.training_examples("testing", "model") == []
        judge(address, "lost", FINE, "ONE")
        assert screenings.training_examples("testing", "model") == [([1.0], [FINE])]
        assert [row["who"] for row in rows(store, "verdicts")] == ["one"]
