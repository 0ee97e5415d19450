"""The paper's study: worked out on paper, and through the command and the notebook API."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from hackles import research
from hackles.analysis.discussions import surroundings
from hackles.analysis.frames import discussions_of
from hackles.analysis.study import ablation, findings
from hackles.analysis.study.report import write_study
from hackles.analysis.study.results import hostility_gain, run_study
from hackles.analysis.study.selection import Choices, select
from hackles.models.forecast.metrics import weighted_auc
from hackles.research import EMOTIONS, HacklesError

NAN = float("nan")


def frame(*threads):
    """Each thread is a list of anger, flag and, for a reply, its parent's position."""
    return pd.DataFrame(
        {"id": f"{t}-{n}", "thread_id": f"t{t:04}", "subreddit": "testing", "created_utc": n}
        | {"controversial": flag, "parent_id": f"{t}-{parent[0]}" if parent else ""}
        | dict.fromkeys(EMOTIONS, anger / 2)
        | {"anger": anger}
        for t, thread in enumerate(threads)
        for n, (anger, flag, *parent) in enumerate(thread)
    )


def anger(comments, **choices):
    tidy = research.measures(comments, **choices)
    return tidy[tidy["emotion"] == "anger"].set_index("measure")


def test_threads_worked_out_on_paper():
    found = anger(
        frame(
            [(0.1, 0), (0.3, 0), (0.8, 1), (0.6, 0, 2), (NAN, NAN, 2), (0.4, 1)],
            [(0.2, 0), (0.0, 0), (0.1, 0), (0.3, 0, 2), (0.2, 0), (0.4, NAN)],
            [(1.0, 1), (1.0, 1)],  # too short
        )
    )
    assert found["value"].to_dict() == pytest.approx(
        {
            "emotion_gap": 0.6 - 1.8 / 8,
            "discussion_gap": 2.2 / 5 - 1.2 / 6,
            "emotional_impact": 0.5 - 0.2,  # the last comment has none
            "placebo_impact": 0.3 - 0.1,
            "impact_beyond_placebo": 0.1,
            "reply_impact": 0.6 - 0.2,
            "reply_impact_beyond_placebo": 0.4 - (0.3 - 0.1),
        },
        abs=1e-6,
    )
    assert set(found["note"]) == {"too little data"}


def test_the_placebo_takes_out_a_drift_that_every_thread_has():
    rng = np.random.default_rng(0)
    threads = [
        [(n / 40 + rng.random() / 10, int(rng.random() < 0.1)) for n in range(20)]
        for _ in range(60)
    ]
    found = anger(frame(*threads))
    assert found.loc["emotional_impact", "low"] > 0.2
    assert -0.01 < found.loc["impact_beyond_placebo", "low"] < 0
    assert 0 < found.loc["impact_beyond_placebo", "high"] < 0.01


def test_the_interval_counts_threads_and_not_comments():
    def width(repeats):
        levels = np.random.default_rng(0).random(30)
        threads = [[(level, 1), (0.5, 0)] * repeats for level in levels]
        gap = anger(frame(*threads)).loc["emotion_gap"]
        return gap["high"] - gap["low"], 2 * 1.96 * levels.std() / np.sqrt(30)

    assert width(3)[0] == pytest.approx(width(30)[0]) == pytest.approx(width(3)[1], rel=0.12)


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 10), st.booleans()), min_size=5, max_size=9),
        min_size=1,
        max_size=5,
    )
)
def test_gap_and_impact_match_their_definitions(threads):
    comments = frame(*([(a / 10, int(flag)) for a, flag in thread] for thread in threads))
    means = comments.groupby("controversial")["anger"].mean()
    impacts = [
        np.mean([a for a, _ in thread[n + 1 :]]) - np.mean([a for a, _ in thread[:n]])
        for thread in threads
        for n in range(1, len(thread) - 1)
        if thread[n][1]
    ]
    found = anger(comments.sample(frac=1, random_state=0))["value"]
    expected = [means.get(1, NAN) - means.get(0, NAN), np.mean(impacts or NAN) / 10]
    assert list(found[["emotion_gap", "emotional_impact"]]) == pytest.approx(
        expected, abs=1e-6, nan_ok=True
    )


def test_reddits_prefixes_and_a_subreddits_spellings_change_nothing():
    plain = frame([(0.1, 0), (0.3, 0), (0.8, 1), (0.6, 0, 2), (0.4, 0)])
    typed = plain.assign(
        parent_id="t1_" + plain["parent_id"], subreddit=["Testing", "testing"] * 2 + ["testing"]
    )
    assert anger(typed)["value"].equals(anger(plain)["value"])
    assert anger(typed).loc["reply_impact", "value"] == pytest.approx(0.4)
    with pytest.raises(HacklesError, match="column created_utc"):
        anger(plain.assign(created_utc=NAN))


def test_the_feature_sets_are_the_papers():
    comments = discussions_of(frame([(0.1, 0)] * 5))
    widths = [
        ablation.paper_set(s, comments.emotions, surroundings(comments)).shape[1]
        for s in "abcdefghijklm"
    ]
    assert widths == [4, 14, 9, 8, 14, 9, 8, 24, 8, 18, 13, 12, 38]


def test_only_the_papers_folds_reward_knowing_the_thread():
    rng, threads = np.random.default_rng(0), np.arange(40).repeat(10)
    flags, marks = threads % 2 == 0, rng.random((40, 3))[threads]
    found = {}
    for name, folding in ablation.FOLDINGS.items():
        scores = ablation.cross_validate(marks, flags, folding(flags, threads, rng), seed=0)
        found[name] = ablation.score(flags, scores, threads, rng)
        assert found[name].value == pytest.approx(roc_auc_score(flags, scores))
    assert found["auc"].low > 0.9
    assert found["auc_by_thread"].low < 0.5
    weights = rng.integers(3, size=(1, 400))
    expected = roc_auc_score(flags, marks[:, 0], sample_weight=weights[0])
    assert weighted_auc(flags, marks[:, 0], weights) == pytest.approx([expected])


def test_a_large_subreddit_is_sampled_by_whole_threads():
    comments = discussions_of(frame(*[[(0.1, 0)] * 5] * 30))
    one, same, other = (
        select(comments, Choices(max_discussions=4, seed=n)).id.tolist() for n in (1, 1, 2)
    )
    assert (len(one), one == same, one == other) == (20, True, False)


@pytest.mark.parametrize("flag", [0, NAN])
def test_too_little_data_says_so(tmp_path, flag):
    write_study(
        run_study(discussions_of(frame([(0.1, flag)] * 5)), Choices(), lambda _: None), tmp_path
    )
    report, results = (
        (tmp_path / "report.html").read_text(),
        json.loads((tmp_path / "results.json").read_text()),
    )
    assert (report.count("Too little data for this figure"), "nan" in report.lower()) == (9, False)
    assert results["emotion_gap"]["testing"]["anger"] is results["auc"]["testing"]["m"] is None


def planted(threads, subreddit, rng):
    """Anger tells nothing of the flag, and `attack` much."""
    flags = (rng.permutation([1, 1, 0, 0, 0, 0, 0, 0]) for _ in range(threads))
    comments = frame(*([(rng.random(), flag) for flag in thread] for thread in flags))
    return comments.assign(
        subreddit=subreddit,
        thread_id=subreddit + comments["thread_id"],
        attack=0.3 * comments["controversial"] + rng.random(len(comments)) / 2,
    )


def test_text_tables_and_maps_leave_out_the_same_subreddits(tmp_path):
    rng = np.random.default_rng(0)
    comments = pd.concat([planted(n, f"s{n}", rng) for n in (20, 16, 14, 1)])
    write_study(study := run_study(discussions_of(comments, ["attack"]), Choices(), None), tmp_path)
    assert "positive in 2 of the 2 subreddits that have enough data" in findings.hostility(study)[0]
    assert findings.shortage(study).startswith("There is too little data for s14 and s1.")
    tidy = pd.read_csv(tmp_path / "tables/measures.csv").query("measure == 'emotion_gap'")
    assert set(tidy[tidy["note"] == "too little data"]["subreddit"]) == {"s14", "s1"}
    assert (tmp_path / "figures/emotion-gap-map.svg").read_text().count("too little data") == 2
    # Every discussion is controversial, so that panel has nothing to compare.
    assert "Too little data" in (tmp_path / "figures/emotion-gap.svg").read_text()


def test_hostility_is_measured_like_an_emotion_and_can_add_to_set_m(monkeypatch):
    monkeypatch.setattr(ablation, "PAPER_SETS", ("m",))
    comments = planted(30, "testing", np.random.default_rng(0))
    study = run_study(discussions_of(comments, ["attack"]), Choices(), lambda _: None)
    as_anger = run_study(discussions_of(comments.assign(anger=comments["attack"])), Choices(), None)
    for name, found in study.pooled.measures.items():
        expected = np.array(as_anger.pooled.measures[name][:3])[:, EMOTIONS.index("anger")]
        assert np.array(found[:3])[:, -1] == pytest.approx(expected, nan_ok=True)
    assert hostility_gain(study, "auc_by_thread").low > 0.1
    assert "a gain" in findings.hostility(study)[-1]


def test_comments_stored_before_a_score_existed_count_only_for_the_emotions():
    comments = planted(40, "testing", np.random.default_rng(0))
    comments.loc[comments.index >= 160, "attack"] = NAN
    both, new = (
        run_study(discussions_of(some, ["attack"]), Choices(), None).pooled.measures["emotion_gap"]
        for some in (comments, comments[:160])
    )
    assert (both.controversial, both.value[-1]) == (80, pytest.approx(new.value[-1]))
    assert discussions_of(comments[160:], ["attack"]).other_names == ()


def test_a_frames_mistakes_are_named():
    with pytest.raises(HacklesError, match="no column controversial"):
        research.emotion_gap(frame([(0.1, 0)]).drop(columns="controversial"))
    with pytest.raises(HacklesError, match="nothing to study"):
        research.emotion_gap(frame([(0.1, 0)]))
