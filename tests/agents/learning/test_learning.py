"""Forecasts, labels and both learners, through the shard on real ClickHouse."""

from functools import partial
from math import exp

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from hackles.agents.learning import trainer as trainer_module
from hackles.agents.learning.job import LearningJob
from hackles.agents.learning.trainer import Trainer
from hackles.analysis.backtest import backtest
from hackles.analysis.explain import Explainer
from hackles.app.models import load_versions
from hackles.app.platforms import describe
from hackles.app.stores import REPORTS
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import Label
from hackles.storage.exports import read_report
from tests.support.records import ANGRY, CALM, T0, comment, post
from tests.support.stores import rows
from tests.support.world import DAY_SECONDS, LINK, play, policies, world

both_backends = pytest.mark.parametrize("new_store", ["embedded", "server"], indirect=True)
WORLD = world()
FLAGS = {r["id"]: r["controversiality"] for r in WORLD if "body" in r}


@pytest.fixture(autouse=True)
def small_scale(monkeypatch):
    monkeypatch.setattr(trainer_module, "FEWEST_NEW_LABELS", 400)
    monkeypatch.setattr(trainer_module, "FEWEST_FLAGS", 20)
    monkeypatch.setattr(trainer_module, "SAMPLED", 2)
    monkeypatch.setitem(trainer_module.GENTLY, "min_data_in_leaf", 30)
    monkeypatch.setitem(trainer_module.GENTLY, "lambda_l2", 30)


def forecasts(store, before=2**32):
    return [row for row in rows(store, "forecasts") if row["at"] < before]


def last_day_auc(store):
    late = [row for row in forecasts(store) if row["at"] > T0 + 5 * DAY_SECONDS]
    return roc_auc_score([FLAGS[row["id"]] for row in late], [row["probability"] for row in late])


@both_backends
def test_learning_finds_a_rule_that_the_starter_lacks(new_store, reader):
    learnt, fixed = (play(new_store(), reader, WORLD, learn=learn) for learn in (True, False))
    assert last_day_auc(learnt) > max(0.75, last_day_auc(fixed) + 0.2)
    assert len(forecasts(learnt)) == len(forecasts(fixed)) == 4 * len(FLAGS)
    assert all("+" not in row["model"] for row in forecasts(fixed))
    assert load_versions(fixed).history() == rows(fixed, "online", starter="") == []
    assert any(
        "+lightgbm-" in row["model"] and "+river-" in row["model"] for row in forecasts(learnt)
    )
    first_label = min(row["at"] for row in rows(learnt, "labels"))
    assert first_label >= T0 + DAY_SECONDS
    assert forecasts(learnt, first_label) == forecasts(fixed, first_label)


def test_batches_restarts_and_repeats_change_no_forecast(new_store, reader):
    whole, parts = play(new_store(), reader, WORLD), new_store()
    for end in (500, 501, 1100, len(WORLD)):
        play(parts, reader, WORLD[:end], size=190)
    assert forecasts(parts) == forecasts(whole)
    starter = load_versions(whole).starter.name
    (online,) = rows(parts, "online", starter=starter)
    assert [online] == rows(whole, "online", starter=starter)
    assert online["labels"] == sum(row["at"] < online["at"] for row in rows(parts, "labels"))


@pytest.mark.parametrize("days", [0.5, 4.3])
def test_cutting_the_file_changes_no_earlier_forecast(new_store, reader, days):
    cut = T0 + int(days * DAY_SECONDS)
    early = play(new_store(), reader, [r for r in WORLD if r["created_utc"] < cut])
    assert forecasts(early, cut) == forecasts(play(new_store(), reader, WORLD), cut) != []
    assert all(label["at"] < cut for label in rows(early, "labels"))


def test_a_flag_changes_no_forecast_before_its_release(new_store, reader):
    cut = T0 + 3 * DAY_SECONDS
    flipped = [r | {"controversiality": 1} if r["created_utc"] >= cut else r for r in WORLD]
    one, other = (play(new_store(), reader, records) for records in (WORLD, flipped))
    assert forecasts(one, cut + DAY_SECONDS) == forecasts(other, cut + DAY_SECONDS)
    assert forecasts(one) != forecasts(other)


def test_hindsight_in_a_dump_changes_no_forecast(new_store, reader):
    final = {"score": -40, "edited": T0, "num_comments": 9, "upvote_ratio": 0.5, "locked": True}
    note = "\n\nEdit: why the downvotes, you idiots?"
    later = [r | final | ({"body": r["body"] + note} if "body" in r else {}) for r in WORLD]
    one, other = (play(new_store(), reader, records) for records in (WORLD, later))
    assert forecasts(one) == forecasts(other)
    assert rows(one, "comments")[0]["anger"] != rows(other, "comments")[0]["anger"]


def test_a_deleted_comment_looks_like_any_other(new_store, reader):
    def thread(middle):
        return [
            post(),
            comment("a", body=ANGRY),
            comment("b", time=T0 + 9, parent="a", **middle),
            comment("c", time=T0 + 20, parent="b", body=CALM),
        ]

    gone, there = (
        rows(play(new_store(), reader, thread(middle)), "forecasts-with-features")
        for middle in ({"body": "[removed]", "author": "[deleted]"}, {"body": ANGRY})
    )
    assert len(gone) == 12
    assert sorted(map(repr, gone)) == sorted(map(repr, there))


def test_a_users_other_threads_change_no_forecast(new_store, reader):
    here = [comment("a", author="synthetic_one"), comment("b", time=T0 + 5, parent="a")]
    rant = [comment(f"r{n}", "t2", T0 - n, ANGRY, author="synthetic_one") for n in range(1, 30)]
    alone, both = (forecasts(play(new_store(), reader, r)) for r in (here, here + rant))
    assert alone == [row for row in both if row["thread_id"] == "t1"]


def test_a_dump_without_flags_gets_forecasts_and_no_labels(new_store, reader):
    bare = [{k: v for k, v in r.items() if k != "controversiality"} for r in WORLD]
    store = play(new_store(), reader, bare)
    assert len(forecasts(store)) == 4 * len(FLAGS)
    assert rows(store, "labels") == []
    report = backtest(partial(read_report, REPORTS, store.client), True, policies())
    assert (report.results, report.alerts[0].sensitivity) == ([], "low")


def test_a_label_is_learnt_once_however_often_it_is_stored(new_store, reader):
    store = play(new_store(), reader, [comment("a"), comment("b"), comment("c")])
    versions = load_versions(store)
    for day in (1, 2, 3):
        flags = {"a": True, "b": None if day == 1 else False, "c": None}
        now = T0 + day * DAY_SECONDS
        store.add_labels([Label(id, "t1", "testing", T0, now, flag) for id, flag in flags.items()])
        LearningJob(versions, learn=True).catch_up(now + 3600)
    assert rows(store, "online", starter=versions.starter.name)[0]["labels"] == 2


def test_only_a_better_model_is_promoted_and_any_can_be_rolled_back(new_store, reader):
    store = play(new_store(), reader, WORLD, learn=False)
    versions = load_versions(store)
    trainer, now = Trainer(versions), versions.store.event_time() + 1

    def in_use():
        return versions.at(np.array([now - 1, now])).tolist()

    assert "too few" in trainer.retrain(T0 + DAY_SECONDS).note
    better = trainer.retrain(now)
    assert (better.promoted, better.loss < better.incumbent_loss, in_use()) == (True, True, [0, 2])
    assert (trainer.retrain(now).promoted, in_use()) == (False, [0, 2])
    with pytest.raises(HacklesError, match="Choose from 0, 2"):
        trainer.roll_back(3, now)
    assert (trainer.roll_back(None, now).version, in_use()) == (0, [0, 0])
    with pytest.raises(HacklesError, match="nothing before"):
        trainer.roll_back(None, now)
    assert (trainer.roll_back(2, now).version, in_use()) == (2, [0, 2])


def test_a_rule_that_stopped_holding_is_not_promoted(new_store, reader):
    cut = T0 + 3.7 * DAY_SECONDS
    changed = world(flagged=lambda body: 0.6 if body == ANGRY else 0.02)
    records = [
        new if new["created_utc"] > cut else old for old, new in zip(WORLD, changed, strict=True)
    ]
    versions = load_versions(play(new_store(), reader, records, learn=False))
    run = Trainer(versions).retrain(versions.store.event_time())
    assert (run.promoted, run.loss > run.incumbent_loss) == (False, True)


@both_backends
def test_contributions_add_up_to_the_stored_forecast(new_store, reader):
    store = play(new_store(), reader, WORLD)
    explainer = Explainer(
        partial(read_report, REPORTS, store.client), load_versions(store).starter, describe
    )
    ids = [next(iter(FLAGS)), *[r["id"] for r in WORLD if r.get("body") == LINK][-3:]]
    found = rows(store, "comment-forecasts", ids=ids, horizons=[0, 5, 15, 60])
    assert sorted(row["id"] for row in found) == sorted(ids)
    for forecast in found:
        logit = sum(explainer.contributions(forecast).values())
        assert 1 / (1 + exp(-logit)) == pytest.approx(forecast["probability"], abs=1e-5)
        assert forecast["id"] == ids[0] or "It has a link" in explainer.reasons(forecast)


def test_the_backtest_reports_what_the_store_holds(new_store, reader):
    store = play(new_store(), reader, WORLD)
    report = backtest(partial(read_report, REPORTS, store.client), True, policies())
    results = {(result.model, result.horizon): result for result in report.results}
    assert len(results) == 3 * 4 + 2
    made = [row for row in forecasts(store) if row["horizon"] == 15]
    expected = roc_auc_score([FLAGS[r["id"]] for r in made], [r["probability"] for r in made])
    assert results["river", 15].mean_roc_auc == pytest.approx(expected, abs=1e-4)
    assert results["river", 15].subreddits["testing"] == results["river", 15].overall
    assert results["paper-m", None].overall.roc_auc > 0.8


def test_a_rollback_during_a_retraining_stands(new_store, reader, monkeypatch):
    def judge(self, run, *_):
        Trainer(versions).roll_back(0, now)
        run.promoted = True

    versions = load_versions(play(new_store(), reader, WORLD, learn=False))
    now = T0 + 7 * DAY_SECONDS
    monkeypatch.setattr(Trainer, "_judge", judge)
    Trainer(versions).retrain(now)
    rollback, retraining = versions.history()
    assert (rollback.note, retraining.promoted) == ("rolled back from version 0", False)
    retraining.number = rollback.number
    assert not versions.store.add_retraining(retraining)
    assert versions.history()[0] == rollback


def test_a_midnight_that_keeps_failing_is_skipped_even_after_a_restart(
    new_store, reader, monkeypatch
):
    versions = load_versions(play(new_store(), reader, WORLD[:600], learn=False))
    job, now = LearningJob(versions, learn=True), T0 + 7 * DAY_SECONDS
    monkeypatch.setattr(Trainer, "retrain", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        job.catch_up(now)
    assert job.skip().startswith("the retraining of 2023-11-")
    LearningJob(versions, learn=True).catch_up(now)
    assert [run.note for run in versions.history()] == ["skipped, since it kept failing"]
