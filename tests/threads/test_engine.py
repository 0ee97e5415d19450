import random
from math import isclose, isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from hackles.app.platforms import describe
from hackles.schemas.events import Kind
from hackles.schemas.inputs import INCIVILITY, INPUTS, TEXT_FEATURES
from hackles.schemas.records import Entry
from hackles.threads import engine as engine_module
from hackles.threads.alerts import AlertRules
from hackles.threads.baseline import BUCKET, LEAST_SPREAD, PRIOR_COMMENTS, WINDOW, Baseline
from hackles.threads.engine import FOREVER, Engine
from hackles.threads.features import feature_columns, input_matrix
from hackles.threads.thread import START
from tests.support.oracle import expected_snapshots, forecast_of, order
from tests.support.oracle_inputs import MADE_UP
from tests.support.records import T0


def entry(id, time, parent="", anger=0.1, author=None, thread="t", **more):
    emotions = [round(anger * 10_000), *[0] * 9]
    author = hash(id) if author is None else author
    fields = Kind.COMMENT, id, thread, "testing", parent, T0 + time, T0 + time, 0, author
    return replace(Entry(*fields, False, False, False, emotions, "model", 0.1, 0.2), **more)


@st.composite
def journals(draw):
    """Two trees with ties, orphans, early replies, late and deleted comments, and backfill."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    seconds = st.one_of(st.integers(0, 20).map(lambda n: 300 * n), st.integers(0, 6000))
    seconds |= st.integers(0, 5).map(lambda n: 3600 * n)
    entries = []
    for thread in "ab":
        ids = [f"{thread}{n}" for n in range(draw(st.integers(0, 25)))]
        rng.shuffle(ids)
        for n, id in enumerate(ids):
            parent = rng.choice(["", "missing", *ids[:n][-3:], *ids[:n][-1:] * 6])
            item = entry(id, draw(seconds), parent, author=rng.randrange(5), thread=thread)
            item.emotions = [rng.randrange(10_001) for _ in range(10)] if rng.random() < 0.9 else []
            item.text_features = (
                [rng.randrange(10_001) for _ in TEXT_FEATURES] if item.emotions else []
            )
            item.usual_topic = rng.uniform(0.4, 0.6) if item.text_features else 0
            item.bot, item.moderator, item.poster = (rng.random() < 0.1 for _ in range(3))
            if rng.random() < 0.2:
                item.at += rng.choice([1, 300, 1000])
            elif rng.random() < 0.1:
                item.backfilled_at = item.at + rng.choice([1, 900, 5000])
            entries.append(item)
        if draw(st.booleans()):
            title = [rng.randrange(10_001) for _ in TEXT_FEATURES] * rng.randrange(2)
            about = {"thread": thread, "kind": Kind.POST, "text_features": title}
            entries.append(entry(thread, draw(seconds), author=rng.randrange(5), **about))
    return sorted(entries, key=order)


def new_engine():
    column = INPUTS.index("predecessors")
    return Engine(
        lambda inputs: forecast_of(inputs[:, column]), AlertRules(lambda *_: 3.5, describe=describe)
    )


def play(*runs, size=1000):
    """Each run is a new engine over the same journal. Later rows replace earlier ones."""
    journal, snapshots, alerts, threads = [], {}, {}, {}
    for entries in runs:
        engine, outputs = new_engine(), []
        for start in range(0, len(entries), size):
            batch = entries[start : start + size]
            for first in {e.thread_id: e for e in reversed(batch)}.values():
                if not engine.follows(first.thread_id, first.order):
                    known = [e for e in journal if e.thread_id == first.thread_id]
                    raised = [*alerts.values(), *(a for output in outputs for a in output.alerts)]
                    own = [a for a in raised if a.thread_id == first.thread_id]
                    engine.load(first.thread_id, known, first.order, own[-1:])
            engine.add(batch)
            journal += batch
            outputs += engine.run(batch[-1].at)
        for output in [*outputs, *engine.run(FOREVER)]:
            if output.snapshots:
                columns = feature_columns(output.snapshots)
                columns["inputs"] = input_matrix(output.snapshots)
            for n, snapshot in enumerate(output.snapshots):
                row = {name: column[n] for name, column in columns.items()}
                snapshots[snapshot.id, snapshot.horizon] = {"at": snapshot.at, **row}
            alerts |= {alert.thread_id: replace(alert, entries=0) for alert in output.alerts}
            for summary in output.threads:
                threads[summary.thread_id] = repr(summary)
                if not summary.incident_ids:  # as in the store, a replayed alert can be withdrawn
                    alerts.pop(summary.thread_id, None)
    return snapshots, alerts, threads


def assert_same(actual, expected):
    assert actual.keys() == expected.keys()
    for key, row in expected.items():
        assert actual[key].keys() == row.keys()
        assert actual[key]["at"] == row["at"]
        ours, theirs = (np.hstack([r[name] for name in row]) for r in (actual[key], row))
        assert np.allclose(ours, theirs, atol=1e-4, rtol=1e-6, equal_nan=True), (actual[key], row)


@given(journals())
def test_matches_the_slow_implementation(entries):
    snapshots, expected = play(entries)[0], expected_snapshots(entries)
    for key, row in snapshots.items():
        del row["may_alert"]
        inputs = dict(zip(INPUTS, row.pop("inputs").tolist(), strict=True))
        assert_same_inputs(inputs, expected[key].pop("inputs"))
    assert_same(snapshots, expected)


def assert_same_inputs(actual, expected):
    assert actual.keys() == expected.keys()
    for name, value in expected.items():
        if value == MADE_UP:
            assert 0 <= actual[name] <= 1, name
        elif not isnan(actual[name]) or not isnan(value):
            # Inputs are cut to eight significant bits.
            assert isclose(actual[name], value, rel_tol=2**-7, abs_tol=1e-6), name


@given(journals())
def test_the_text_features_have_no_gap_where_a_text_is_gone(entries):
    for row in play(entries)[0].values():
        inputs = dict(zip(INPUTS, row["inputs"], strict=True))
        assert not np.isnan([inputs[name] for name in (*TEXT_FEATURES, "thread_anger")]).any()
        for feature, count in {"descendant": "descendants", "successor": "successors"}.items():
            assert np.isnan(inputs[f"{feature}_anger"]) == (inputs[count] == 0)


def test_a_quarrels_inputs_worked_out_on_paper():
    def said(id, time, parent, author, feature, **more):
        return entry(
            id,
            time,
            parent,
            author=author,
            text_features=[feature * 625] * len(TEXT_FEATURES),
            **more,
        )

    snapshots, _, _ = play(
        [
            said("t", 0, "", 1, 1, kind=Kind.POST),
            said("other", 10, "", 9, 2),
            said("a", 20, "", 1, 4),
            said("b", 30, "a", 2, 6),
            said("c", 40, "b", 1, 8),
            said("d", 50, "c", 2, 10),
            said("e", 100, "c", 3, 12),
            said("late", 999, "c", 4, 16),
        ]
    )
    expected = {
        "post_age": 40,
        "parent_post_age": 30,
        "by_poster": 1,
        "to_poster": 0,
        "exchange": 1,
        "author_earlier": 1,
        "branch_position": 1,
        "siblings": 0,
        "new_authors": 1,
        "new_repliers": 1,
        "seconds_to_last_reply": 60,
        "exchange_share": 2 / 6,
        "branch_share": 5 / 6,
        "received_comments": 3,
        "anger": 8 / 16,
        "parent_anger": 6 / 16,
        "thread_anger": 7 / 16,
        "author_anger": 4 / 16,
        "received_anger": 28 / 3 / 16,
        "parent_author_anger": 8 / 16,
        "branch_anger": 8 / 16,
        "descendant_anger": 11 / 16,
    }
    inputs = dict(zip(INPUTS, snapshots["c", 5]["inputs"].tolist(), strict=True))
    assert {name: inputs[name] for name in expected} == pytest.approx(expected, rel=0.01)


@given(journals(), st.integers(1, 7), st.sampled_from([0, 10_000]))
def test_batch_size_and_eviction_change_nothing(entries, size, resident):
    whole = play(entries)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine_module, "RESIDENT_ENTRIES", resident)
        patch.setattr(engine_module, "OUTPUT_SNAPSHOTS", 3)
        parts = play(entries, size=size)
    assert_same(parts[0], whole[0])
    assert parts[1:] == whole[1:]


@given(journals(), st.integers(T0, T0 + 7000))
def test_later_events_change_no_earlier_snapshot(entries, cut):
    def before_cut(snapshots):
        return {key: row for key, row in snapshots.items() if row["at"] < cut}

    early = [e for e in entries if e.at < cut]
    assert_same(before_cut(play(early)[0]), before_cut(play(entries)[0]))


@given(journals(), st.randoms(use_true_random=False), st.integers(1, 20))
def test_any_split_into_runs_gives_the_same_tables(entries, rng, size):
    runs = [[], [], []]
    for item in entries:
        rng.choice(runs).append(item)
    split, whole = play(*runs, size=size), play(entries)
    assert_same(split[0], whole[0])
    assert split[2] == whole[2]


def test_a_thread_worked_out_on_paper():
    snapshots, _, _ = play(
        [
            entry("a", 0, anger=0.2, author=1),
            entry("b", 60, "a", anger=0.4, author=2),
            entry("c", 120, "b", anger=0.9, author=1),
            entry("d", 180, "b", author=3, emotions=[]),
            entry("e", 360, "c", anger=0.5, author=1),
        ]
    )
    at_five, at_fifteen = snapshots["b", 5], snapshots["b", 15]
    assert (at_five["successors"], at_five["replies"], at_five["descendants"]) == (2, 2, 2)
    assert at_five["successor_tone"][0] == pytest.approx(0.9)
    assert (at_fifteen["successors"], at_fifteen["successor_authors"]) == (3, 2)
    assert (at_fifteen["seconds_to_last"], at_fifteen["successor_gap"]) == (300, 120)
    assert at_fifteen["descendant_tone"][0] == pytest.approx(0.7)
    assert at_fifteen["predecessor_tone"][0] == pytest.approx(0.2)
    assert (at_fifteen["depth"], at_fifteen["reply_delay"]) == (1, 60)


def test_comments_that_claim_each_other_as_parents_end():
    snapshots, _, _ = play([entry("a", 0, "b"), entry("b", 1, "a")])
    assert np.isnan(snapshots["a", 60]["depth"])


def test_idle_threads_are_evicted_and_busy_ones_kept(monkeypatch):
    monkeypatch.setattr(engine_module, "RESIDENT_ENTRIES", 0)
    engine, late = new_engine(), entry("z", 10**6).order
    engine.load("idle", [entry("a", 0, thread="idle")], START)
    engine.load("busy", [entry("b", 3000, thread="busy")], START)
    list(engine.run(T0 + 4000))
    assert (engine.follows("idle", late), engine.follows("busy", late)) == (False, True)


def flare(**more):
    return [entry(f"c{n}", 60 * n, anger=0.9 + (n == 1) / 20, **more) for n in range(30)]


def test_a_flare_alerts_once_with_reasons_and_a_link():
    engine = new_engine()
    engine.load("t", flare(), START)
    (alert,) = [alert for output in engine.run(FOREVER) for alert in output.alerts]
    assert alert.at == T0 + 300
    assert alert.reasons == [
        "6 of the last 6 comments are angry, from 6 people in 5 minutes",
        "Anger averages 0.91 in them; 0.10 is usual in r/testing",
    ]
    assert alert.link == "https://www.reddit.com/r/testing/comments/t/_/c1/?context=3"


@pytest.mark.parametrize(
    "difference",
    [
        {"author": 1},
        {"bot": True},
        {"moderator": True},
        {"backfilled_at": T0 + 10**5},
        {"usual_anger": 0.85},
    ],
    ids=lambda difference: next(iter(difference)),
)
def test_what_does_not_alert(difference):
    assert play(flare(**difference))[1] == {}


@given(st.lists(st.tuples(st.integers(0, 3 * WINDOW), st.integers(0, 10_000))), st.booleans())
def test_baseline_is_the_past_week_and_the_prior(comments, dense):
    baseline, seen = Baseline((0.2, 0.3)), []
    for time, anger in sorted((T0 + t // 100, a) for t, a in comments) if dense else comments:
        edge = time // BUCKET * BUCKET
        week = [a / 10_000 for t, a in seen if edge - WINDOW <= t < edge]
        values = np.array(week + [0.2 - 0.3, 0.2 + 0.3] * (PRIOR_COMMENTS // 2))
        topic = np.mean([1 - a for a in week] + [0.5] * PRIOR_COMMENTS)
        expected = values.mean(), max(values.std(), LEAST_SPREAD), topic
        assert baseline.at(time) == pytest.approx(expected)
        baseline.add(time // BUCKET, 1, anger, anger**2, 10_000 - anger)
        seen.append((time, anger))


def test_baseline_forgets_as_its_window_slides():
    baseline, start = Baseline((0.2, 0.3)), T0 // BUCKET
    for bucket in range(start, start + 2 * WINDOW // BUCKET):
        anger = 9000 if bucket < start + WINDOW // BUCKET else 2000
        baseline.add(bucket, 1, anger, anger**2, 0)
        mean, *_ = baseline.at((bucket + 1) * BUCKET)
    assert mean == pytest.approx(0.2)


@given(journals())
def test_a_text_stored_before_hostility_was_scored_counts_as_civil(entries):
    def inputs(ending):
        cut = [
            replace(
                e, text_features=e.text_features and e.text_features[: -len(INCIVILITY)] + ending
            )
            for e in entries
        ]
        return {key: row["inputs"] for key, row in play(cut)[0].items()}

    np.testing.assert_equal(inputs([]), inputs([0] * len(INCIVILITY)))
