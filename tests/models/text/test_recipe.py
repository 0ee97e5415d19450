"""The whole recipe, on tiny untrained base models and synthetic corpora."""

import numpy as np
import pytest

from hackles.models.forecast.boosted import load_starter
from hackles.models.forecast.card import read_card
from hackles.models.forecast.recipe.starter import train_starter
from hackles.models.forecast.text_features import Heads, TextReader
from hackles.models.text import bundle, card
from hackles.models.text.card import SHIPPED
from hackles.models.text.loading import load_scorer
from hackles.models.text.recipe import (
    corpora,
    distil,
    examples,
    export,
    steps,
    student,
    teacher,
    token_embeddings,
)
from hackles.schemas.emotions import EMOTIONS, GOEMOTIONS
from hackles.schemas.errors import HacklesError
from tests.support.corpora import (
    NOUNS,
    tiny_english_model,
    tiny_multilingual_model,
    write_emotion_corpora,
)
from tests.support.records import DAY, comment, dump
from tests.support.world import BODIES, LINK, world


@pytest.fixture
def folder(tmp_path):
    return write_emotion_corpora(tmp_path)


def test_a_held_out_sentence_is_out_in_every_language(folder):
    unseen = [noun for noun in NOUNS if f"the{noun}" in corpora.held_out(folder)]
    assert 0 < len(unseen) < len(NOUNS) / 2
    for code in corpora.LANGUAGES:
        kept = {text.split()[1] for text in corpora.sentences(folder, code)}
        assert kept == {"joy", *NOUNS} - set(unseen)


def test_the_recipe_makes_a_model_that_has_learnt(folder, monkeypatch):
    big, small = tiny_english_model(folder / "big"), tiny_multilingual_model(folder / "small")
    for module, changes in {
        teacher: {"BASE": big},
        token_embeddings: {"BASE": small},
        student: {"BASE": small, "LAYERS": 1, "NEURONS": 16},
        examples: {"VECTOR": 4},
        distil: {"LINES": 2},
        export: {"CODE_BYTES": 2},
        steps: {"hf_hub_download": lambda *_: SHIPPED / bundle.PIECES},
    }.items():
        for name, value in changes.items():
            monkeypatch.setattr(module, name, value)
    comments = [comment(f"c{n}", body=f"the {noun} is the {noun}") for n, noun in enumerate(NOUNS)]
    arguments = folder, dump(folder / "comments", comments), folder / "work", folder / "out", 3

    steps.train_emotions(*arguments)
    scorer = load_scorer(str(folder / "out"), "cpu")
    scores = scorer.score([f"the cat is {GOEMOTIONS[emotion][0]}" for emotion in EMOTIONS])
    assert (scores.argmax(0)[: len(EMOTIONS)] == np.arange(len(EMOTIONS))).mean() >= 0.8

    steps.train_emotions(*arguments)  # from its checkpoints
    assert card.read_card(folder / "out").name == scorer.emotion_model.name


def test_the_starter_recipe_learns_wording_that_carries_to_a_held_out_subreddit(tmp_path):
    records = [
        r | {"subreddit": f"sub{int(r.get('link_id', 't3_' + r['id'])[4:]) % 12}"}
        for r in world(days=5, threads_a_day=12)
    ]
    train_starter([str(dump(tmp_path / "in", records))], tmp_path / "work", tmp_path / "out")
    assert 0 < len(read_card(tmp_path / "out")["held_out"]) < 12
    scorer, heads = load_scorer(device="cpu"), Heads.load(tmp_path / "out")
    contested = TextReader(scorer, heads).start(BODIES)().text_features[:, 0]
    assert BODIES[contested.argmax()] == LINK
    assert load_starter(tmp_path / "out").name != load_starter().name
    with pytest.raises(HacklesError, match="at least 100 controversial"):
        train_starter([str(dump(tmp_path / "in", DAY))], tmp_path / "work", tmp_path / "out")
