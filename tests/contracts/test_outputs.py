"""The exported tables, and the JSON that commands print or write."""

import csv
import io
import json

import pyarrow.parquet
import pytest

from tests.support.outside import ANGRY, HISTORY_START
from tests.support.shapes import EMOTIONS, NUMBER, conforms, each

MAYBE, TEXT = NUMBER | None, str | None
TONE = each(EMOTIONS, MAYBE)
FORECAST = each("id thread_id subreddit model", str) | each("horizon at", int)
FORECAST |= {"probability": float}
GROUPS = ["predecessor", "successor", "parent", "ancestor", "reply", "descendant"]
TABLES = {
    "comments": each("id thread_id subreddit", str)
    | each("parent_id body emotion_model", TEXT)
    | {"created_utc": int}
    | TONE,
    "posts": each("id subreddit", str)
    | each("title selftext emotion_model", TEXT)
    | {"created_utc": int}
    | TONE,
    "threads": each("thread_id subreddit", str)
    | each("comments participants last_comment_utc", int)
    | each("heat peak_heat", NUMBER)
    | {"title": TEXT}
    | TONE,
    "features": each("id thread_id", str)
    | each("horizon at predecessors predecessor_authors seconds_since_first", int)
    | each("successors successor_authors seconds_to_last replies descendants", int)
    | each("predecessor_gap successor_gap depth reply_delay heat", MAYBE)
    | {f"{group}_{emotion}": MAYBE for group in GROUPS for emotion in EMOTIONS},
    "forecasts": FORECAST,
    "labels": each("id thread_id subreddit", str) | {"at": int, "controversial": int | None},
    "actions": each("thread_id subreddit who action", str)
    | {"at": int, "until": int | None, "comment_id": TEXT},
    "alerts": each("thread_id subreddit comment_id link", str)
    | {"at": int, "reasons": [str], "heat": NUMBER, "title": TEXT},
    "dead-letters": each("source reason", str),
    "screenings": each("id subreddit outcome model", str)
    | each("at attempts taught", int)
    | {"probability": MAYBE, "problem": TEXT},
    "verdicts": each("id subreddit who verdict mode", str) | {"at": int},
}
CUES = ["contested", "downvoted", "disputing", "topic", "anger"]
MEANS = "parent thread author received parent_author branch descendant successor"
INPUTS = each([*CUES, *(f"{group}_{cue}" for group in MEANS.split() for cue in CUES)], MAYBE)
INPUTS |= each(
    """other_negative love amusement length question quotation link author_comments
    received_comments branch_comments predecessors predecessor_authors seconds_since_first
    successors successor_authors depth reply_delay replies descendants post_age parent_post_age
    branch_position earlier_siblings siblings branch_share share_last_hour share_last_4_hours
    seconds_for_last_5 new_authors exchange exchange_share author_share author_earlier
    new_repliers seconds_to_last_reply by_poster to_poster""",
    MAYBE,
)
MEASURES = """emotion_gap discussion_gap emotional_impact placebo_impact impact_beyond_placebo
    reply_impact reply_impact_beyond_placebo"""


def header(table):
    return next(csv.reader(io.StringIO(table.decode())))


@pytest.mark.parametrize("table", TABLES)
def test_an_export_keeps_its_columns_in_every_format(ask, table):
    conforms(ask("export", table), [TABLES[table]])
    as_csv = ask("export", table, "--format", "csv", raw=True)
    parquet = io.BytesIO(ask("export", table, "--format", "parquet", raw=True))
    assert set(TABLES[table]) <= set(header(as_csv))
    assert set(TABLES[table]) <= set(pyarrow.parquet.read_schema(parquet).names)


def test_gaps_and_excel(ask):
    table = ask("export", "gaps", "--format", "excel", raw=True)
    assert table.startswith(b"\xef\xbb\xbf")
    assert {"subreddit", "start", "end"} <= set(header(table[3:]))


def test_forecasts_with_what_they_were_made_from(ask):
    forecasts = ask("export", "forecasts", "--features")
    conforms(forecasts, [FORECAST | INPUTS])
    assert {row["horizon"] for row in forecasts} == {0, 5, 15, 60}


def test_ids_have_no_prefix_times_are_seconds_and_the_unknown_is_null(ask):
    comments = {row["id"]: row for row in ask("export", "comments")}
    reply = {"thread_id": "old0", "subreddit": "Testing", "parent_id": "old0c2", "body": ANGRY}
    assert (reply | {"created_utc": HISTORY_START + 4}).items() <= comments["old0c3"].items()
    deleted = comments["old0c4"]
    assert (deleted["parent_id"], deleted["body"], deleted["anger"]) == (None, "[deleted]", None)
    alert = next(row for row in ask("export", "alerts") if row["thread_id"] == "row")
    assert alert["link"].startswith("https://www.reddit.com/r/Testing/comments/row/_/rowc")
    flags = {row["id"]: row["controversial"] for row in ask("export", "labels")}
    assert (flags["old0c2"], flags["old0c3"]) == (0, 1)


def test_status(ask):
    totals = each("comments threads alerts", int)
    shape = totals | each("dead_letters unfinished_replays last_poll lag_seconds", int)
    shape["subreddits"] = [totals | {"subreddit": str, "last_comment_utc": int}]
    shape |= {"models": [{"name": str, "comments": int}], "gaps": list}
    conforms(*ask("status", "--json"), shape)


def test_models(ask):
    online = {"subreddit": str, "odds": NUMBER} | each("at labels drifts", int)
    shape = {"starter": str, "in_use": int, "retrainings": list, "online": [online]}
    conforms(*ask("models", "--json"), shape)


def test_explain_takes_an_id_or_an_address(ask):
    address = "https://www.reddit.com/r/Testing/comments/old1/_/old1c3/"
    found = ask("explain", "old0c3", address, "--horizon", "15", "--json")
    conforms(found, [FORECAST | {"link": str, "reasons": [str]}])
    assert {(row["id"], row["horizon"]) for row in found} == {("old0c3", 15), ("old1c3", 15)}


def test_backtest(product):
    figures = each("comments controversial", int) | each("roc_auc_interval calibration", list)
    figures |= each("roc_auc average_precision top_1_percent_precision calibration_error", MAYBE)
    result = {"model": str, "horizon": int | None, "mean_roc_auc": MAYBE, "overall": figures}
    outcome = each("times_as_controversial times_as_angry minutes_of_warning", MAYBE)
    alerts = {"sensitivity": str, "alerts": int, "share_of_threads": NUMBER}
    alerts |= {"alerts_a_day": {"Testing": NUMBER}, "outcomes": [outcome | {"rule": str}]}
    shape = {"results": [result | {"subreddits": {"Testing": figures}}], "alerts": [alerts]}
    conforms(product.backtest, shape)
    assert {"starter", "river"} <= {row["model"] for row in product.backtest["results"]}
    assert {"low", "normal", "high"} <= {row["sensitivity"] for row in product.backtest["alerts"]}


def test_score_answers_in_order_and_skips_a_bad_line(product):
    lines = b'{"id": "b", "body": "You idiot."}\nnot JSON\n{"id": "a", "body": "[deleted]"}\n'
    scored, deleted = product.hackles.lines("score", "-", input=lines, status=1)
    assert (scored["id"], deleted["id"]) == ("b", "a")
    assert all(0 <= scored[name] <= 1 and deleted[name] is None for name in EMOTIONS)


def test_the_files_of_analyze(ask, tmp_path):
    ask("analyze", "--out", "study", "--no-ablation", raw=True)
    measures = each(MEASURES, {"Testing": TONE})
    shape = measures | each("auc auc_by_thread settings", dict) | {"pooled": each(MEASURES, TONE)}
    shape["intervals"] = each(MEASURES, {"Testing": each(EMOTIONS, list)})
    shape["dataset"] = {"Testing": each("discussions comments labelled controversial", int)}
    conforms(json.loads((tmp_path / "study/results.json").read_text()), shape)
    assert (tmp_path / "study/report.html").exists()
    assert list(tmp_path.glob("study/figures/*.svg"))
    for table, columns in {
        "dataset": "subreddit discussions comments labelled controversial",
        "measures": "subreddit measure emotion value low high",
        "discussion_tone": "subreddit discussions emotion count mean median",
    }.items():
        text = (tmp_path / f"study/tables/{table}.csv").read_bytes()
        assert set(columns.split()) <= set(header(text))
