"""The forecast models' parts, without a store."""

import random
from math import isfinite, log, nan

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score

from hackles.models.forecast import metrics, online
from hackles.models.forecast.boosted import load_starter
from hackles.models.forecast.card import SHIPPED
from hackles.models.forecast.learning import OnlineModel
from hackles.models.forecast.reasons import THEMES, Facts, reasons
from hackles.models.forecast.text_features import Heads, TextReader, as_posted, in_units
from hackles.models.text.scorer import Scorer
from hackles.schemas.inputs import INPUTS, TEXT_FEATURES
from hackles.schemas.models import OnlineState, TrackRecord
from hackles.streams.reddit.parsing import to_event, to_label
from tests.support.records import ANGRY, CALM, DAY, HASH, T0, comment

QUIET = [0.0] * len(online.TERMS)


@pytest.mark.parametrize(
    ("fields", "flag"),
    [
        ({"controversiality": 1}, True),
        ({"controversiality": "0"}, False),
        ({"controversiality": 1.0, "retrieved_on": str(T0 + 86_400)}, True),
        (
            {
                "controversiality": 1,
                "retrieved_on": T0 + 9,
                "_meta": {"retrieved_2nd_on": T0 + 130_000},
            },
            True,
        ),
        ({}, None),
        ({"controversiality": None}, None),
        ({"controversiality": 7}, None),
        ({"controversiality": 0, "retrieved_on": T0 + 600}, None),
        ({"controversiality": 1, "retrieved_utc": T0 + 600}, None),
        ({"controversiality": 0, "retrieved_on": "soon"}, None),
        ({"controversiality": 1, "body": "[removed]"}, None),
    ],
)
def test_a_flag_is_a_label_only_if_it_was_read_in_time(fields, flag):
    record = comment(**fields)
    label = to_label(record, to_event(record, HASH, escaped=True), 86_400)
    assert (label and label.controversial) is flag
    assert not label or label.at == T0 + 86_400


@pytest.mark.parametrize(
    "note",
    [
        "\n\nEDIT: wow",
        "\n**Edit 2** no",
        " edit; typo",
        " EDIT - why?",
        "\ne: a word",
        "\n*Update:* yes",
    ],
)
def test_edit_notes_are_not_read(note):
    assert as_posted("I would edit the credits." + note).strip() == "I would edit the credits."
    assert as_posted(f"EDIT: calm down\n\n{CALM}{note}").strip() == CALM


@pytest.mark.parametrize("body", ["I said\n> Edit: foo\n\nNo.", "Ok\nEdit your post.", "[removed]"])
def test_what_only_looks_like_an_edit_note_is_read(body):
    assert as_posted(body) == body


def test_a_reading_does_not_depend_on_its_batch_or_on_the_emotion_model(scorer):
    heads = Heads.load(SHIPPED)
    bodies = [r["body"] for r in DAY if "body" in r][:60]
    bodies += ["", None, f"{CALM}\nEdit: {ANGRY}", ANGRY * 40]
    together = TextReader(scorer, heads).start(bodies)()
    apart = TextReader(Scorer(scorer.network, custom=scorer.network), heads)
    assert in_units(together.text_features) == [
        in_units(apart.start([b])().text_features)[0] for b in bodies
    ]
    assert in_units(together.scores) == in_units(scorer.score(bodies))
    assert in_units(apart.start(bodies)().scores) == in_units(together.scores)


def test_the_heads_tell_a_retort_from_thanks(reader):
    retort, thanks = reader.start(
        ["No, you're wrong. That's not what it says at all.", CALM]
    )().text_features
    assert (
        retort[TEXT_FEATURES.index("disputing")]
        > 0.6
        > 0.5
        > thanks[TEXT_FEATURES.index("disputing")]
    )


def examples(count, rate, seed=0):
    rng = random.Random(seed)
    terms = ([rng.gauss(0, 1) for _ in online.TERMS] for _ in range(count))
    return [(0, log(0.03 / 0.97), x, rng.random() < rate) for x in terms]


def test_the_online_model_carries_on_exactly_from_its_json():
    stream = examples(2000, 0.03) + examples(2000, 0.3)
    whole, broken = OnlineModel(OnlineState("a")), OnlineModel(OnlineState("a"))
    for number, example in enumerate(stream):
        whole.learn(*example)
        broken.learn(*example)
        if not number % 37:
            stored = msgspec.json.encode(broken.state(0))
            broken = OnlineModel(msgspec.json.decode(stored, type=OnlineState))
    assert broken.state(0).drifts == whole.state(0).drifts > 0
    assert broken.state(0).weights == pytest.approx(whole.state(0).weights)
    assert broken.state(0).level == pytest.approx(whole.state(0).level)


def test_drift_is_noticed_and_followed_and_calm_is_not_drift():
    model = OnlineModel(OnlineState("a"))
    assert sum(model.learn(*example) for example in examples(10_000, 0.03)) == 0
    assert abs(model.state(0).level) < 0.25
    assert sum(model.learn(*example) for example in examples(1500, 0.15, seed=1)) > 0
    assert model.state(0).level == pytest.approx(log(0.15 / 0.85 * 0.97 / 0.03), abs=0.35)


def test_a_nan_ruins_nothing():
    model, inputs = OnlineModel(OnlineState("a")), np.full((2, len(INPUTS)), nan, np.float32)
    inputs[1] = np.inf
    for terms in online.standardised(load_starter(), inputs, np.array([nan, 0])).tolist():
        model.learn(0, -3, terms, True)
    model.learn(0, nan, QUIET, True)
    model.learn(0, -3, [nan, *QUIET[1:]], True)
    state = model.state(0)
    assert state.labels == 2
    assert all(map(isfinite, [state.level, state.evidence, *state.weights.values()]))


def test_new_trees_clear_the_weights_and_keep_the_level():
    earned = {"phased_in": 1, "weights_record": TrackRecord(gain=4, variance=1)}
    state = OnlineState("a", version=1, level=0.5, weights={"anger": 2.0}, **earned)
    terms, which = np.ones((2, len(online.TERMS))), np.array([0, 0])
    assert online.corrections([state], which, np.array([1, 2]), terms).sum(1).tolist() == [2.5, 0.5]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 9)), min_size=2, max_size=150))
def test_the_measures_match_scikit_learn(pairs):
    flags, scores = (np.array(column) for column in zip(*pairs, strict=True))
    area, _ = metrics.auc(flags, scores / 10, np.arange(len(flags)))
    if flags.all() or not flags.any():
        assert np.isnan(area)
    else:
        assert area == pytest.approx(roc_auc_score(flags, scores))
        average, _ = metrics.precisions(flags, scores / 10)
        assert average == pytest.approx(average_precision_score(flags, scores))


def test_the_standard_error_matches_the_spread_of_clustered_samples():
    rng, threads, found = np.random.default_rng(0), np.arange(100).repeat(20), []
    for _ in range(200):
        seen, unseen = rng.normal(size=(2, 100))[:, threads]
        found.append(metrics.auc(seen + unseen + rng.normal(size=2000) > 2, seen, threads))
    areas, errors = np.array(found).T
    assert errors.mean() == pytest.approx(areas.std(), rel=0.2)


def test_top_precision_and_calibration_worked_out_on_paper():
    chances, flags = np.arange(200) / 1000, np.arange(200) >= 199
    assert metrics.precisions(flags, chances) == (1, 0.5)
    assert metrics.calibration(flags, chances)[0] == pytest.approx(0.0995 - 0.005)


def test_every_input_has_one_theme_and_the_strongest_are_told():
    assert sorted(name for _, names in THEMES for name in names) == sorted([*INPUTS, "level"])
    nothing = dict.fromkeys([*INPUTS, "level"], 0.0)
    known = {"replies": 4, "descendants": 4, "seconds_to_last_reply": 540, "exchange": 3}
    facts = Facts(nothing | known | {"descendant_anger": 0.6}, "news", 0.1)
    assert reasons(facts, nothing | {"replies": 0.4, "exchange": 0.2, "depth": -1}) == [
        "It drew 4 replies in 9 minutes, far angrier than usual here",
        "Two people have traded 5 comments in a row",
    ]
    assert reasons(facts, nothing) == []


@pytest.mark.parametrize(
    ("minutes", "earlier", "said"),
    [
        (12, 40, ["It came early, 12 minutes after the post"]),
        (240, 3, ["It came early in the thread, after 3 comments"]),
        (240, 300, []),
    ],
)
def test_only_an_early_comment_is_called_early(minutes, earlier, said):
    nothing = dict.fromkeys([*INPUTS, "level"], 0.0)
    known = {"post_age": 60 * minutes, "predecessors": earlier, "share_last_4_hours": 1}
    assert reasons(Facts(nothing | known, "news", 0.1), nothing | {"post_age": 1}) == said
