"""Grafana cannot run here: its JSON is validated, and its queries run on ClickHouse's engine."""

import json
import os
import time
from pathlib import Path

import jsonschema
import pytest

from hackles.agents.learning.job import LearningJob
from hackles.agents.learning.trainer import Trainer
from hackles.app.models import load_versions
from hackles.schemas.events import Batch, DeadLetter, Gap
from hackles.schemas.models import OnlineState
from hackles.schemas.records import Checkpoint
from tests.support.grafana import BOARDS, expand, queries
from tests.support.hostility import fight, give_scores
from tests.support.records import T0, quarrel
from tests.support.stores import rows
from tests.support.world import DAY_SECONDS, open_shard, play, world

SCHEMA = os.environ.get("HACKLES_TEST_GRAFANA_SCHEMA")
END = T0 + 3 * DAY_SECONDS


def test_the_provisioned_files_are_up_to_date():
    folder = Path(__file__).parents[2] / "infra/grafana/dashboards"
    assert {path.stem: json.loads(path.read_text()) for path in folder.iterdir()} == BOARDS


@pytest.mark.skipif(not SCHEMA, reason="HACKLES_TEST_GRAFANA_SCHEMA names no schema")
@pytest.mark.parametrize("uid", BOARDS)
def test_a_dashboard_fits_grafanas_schema(uid):
    validator = jsonschema.Draft7Validator(json.loads(Path(SCHEMA).read_text()))
    assert [error.message for error in validator.iter_errors(BOARDS[uid])] == []
    assert not validator.is_valid(BOARDS[uid] | {"titel": ""})


def test_a_linked_thread_stays_chosen_and_the_links_are_in_view():
    variables = {v["name"]: v["type"] for v in BOARDS["hackles-thread"]["templating"]["list"]}
    assert variables["thread"] == "textbox"
    assert ["placement" in link for board in BOARDS.values() for link in board["links"]] == [
        False
    ] * 4


@pytest.fixture
def store(new_store, reader, monkeypatch):
    give_scores(monkeypatch)
    quiet = range(T0 + DAY_SECONDS, T0 + DAY_SECONDS + 7200)
    records = [r for r in world(days=3) if r["created_utc"] not in quiet]
    records += fight("t20", T0 + 159_000)
    store = play(new_store(), reader, records + quarrel("t20", T0 + 160_000, size=30))
    versions = load_versions(store)
    LearningJob(versions, learn=True).keep_score(END)
    Trainer(versions).retrain(END)
    versions.store.add_states([OnlineState("testing", END, drifts=1)])
    letters, gaps = [DeadLetter("f:1", "bad", "x")], [Gap("testing", quiet.start, quiet.stop)]
    live = open_shard(store, reader, Checkpoint("watch", live=True))
    live.process(Batch([], int(time.time()) - 5, letters, gaps))
    return store


def answer(store, uid, title, start=T0, end=END):
    (sql,) = (sql for _, name, sql in queries(BOARDS[uid]) if name == title)
    return ask(store, uid, sql, start, end)


def ask(store, uid, sql, start, end):
    sql = expand(BOARDS[uid], sql, start, end, subreddit="testing", thread="t20")
    return store.client.query(sql, settings={"readonly": 1})


def test_every_query_gives_rows_that_fit_its_panel(store, new_store):
    empty, now = new_store(), int(time.time())
    for uid, board in BOARDS.items():
        for kind, title, sql in queries(board):
            recent = uid.endswith("pipeline") and title != "Gaps"
            start, end = (now - 3600, now + 60) if recent else (T0, END)
            ask(empty, uid, sql, start, end)
            result = ask(store, uid, sql, start, end)
            assert result.result_rows, title
            names, columns = result.column_names, result.result_columns
            types = [column.base_type for column in result.column_types]
            assert (
                all(any(value is not None for value in c) for c in columns) or title == "Versions"
            )
            if kind == "variable":
                assert types == ["String"]
            elif kind == "annotation":
                assert (names[0], types[0], names[-1]) == ("time", "DateTime", "text")
            elif kind == "timeseries":
                assert (names[0], types[0]) == ("time", "DateTime"), title
                assert list(columns[0]) == sorted(columns[0]), title
                values = types[2:] if types[1] == "String" else types[1:]
                assert all("Int" in kind or "Float" in kind for kind in values), title
            else:
                assert not {"Array", "Map", "Tuple"} & set(types), title
            panel = next((p for p in board["panels"] if p["title"] == title), {})
            for override in panel.get("fieldConfig", {}).get("overrides", []) * (
                kind != "annotation"
            ):
                assert set(override["matcher"]["options"]["names"]) <= set(names), title


def test_the_figures_are_right_and_a_gap_is_a_break(store):
    comments = rows(store, "comments")
    drawn = {
        int(time.timestamp()): values
        for time, *values in answer(store, "hackles-tone", "$emotion").result_rows
    }
    start = comments[500]["created_utc"] // 600 * 600
    inside = [c["anger"] for c in comments if start <= c["created_utc"] < start + 600]
    before = [c["anger"] for c in comments if c["created_utc"] < start]
    assert drawn[start] == pytest.approx([sum(inside) / len(inside), sum(before) / len(before)])
    assert drawn[(T0 + DAY_SECONDS + 3600) // 600 * 600] == [None, None]
    labels = rows(store, "labels")
    total = "SELECT sum(labels) FROM accuracy FINAL WHERE model = 'river' AND horizon = 5"
    assert store.client.command(total) == sum(label["at"] <= END for label in labels)
