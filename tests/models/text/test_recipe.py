"""The whole recipe, on tiny untrained base models and synthetic corpora."""

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModel, BertConfig, PreTrainedTokenizerFast, RobertaConfig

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
    recipe,
    student,
    teacher,
    token_embeddings,
)
from hackles.schemas.emotions import EMOTIONS, GOEMOTIONS
from hackles.schemas.errors import HacklesError
from hackles.streams.files.decompressors import zstd
from tests.support.records import DAY, comment, dump
from tests.support.world import BODIES, LINK, world

LABELS = sorted(label for group in GOEMOTIONS.values() for label in group)
NOUNS = [first + second for first in "bcdfglmprs" for second in ("at", "ip", "og", "un")]


@pytest.fixture
def folder(tmp_path):
    for name in ("goemotions", "xed", "parallel"):
        (tmp_path / name).mkdir()
    (tmp_path / "goemotions/emotions.txt").write_text("\n".join(LABELS))
    rows = [f"the {noun} is {label}\t{n}\tid\n" for n, label in enumerate(LABELS) for noun in NOUNS]
    (tmp_path / "goemotions/train.tsv").write_text("".join(rows))
    (tmp_path / "goemotions/dev.tsv").write_text("".join(rows[::7]))
    (tmp_path / "xed/en-annotated.tsv").write_text("".join(f"The {n} .\t1, 3\n" for n in NOUNS))
    for code in corpora.LANGUAGES:
        (tmp_path / f"xed/{code}-projections.tsv").write_text(
            "".join(f"{code} {noun}\t1, 3\r\n" for noun in NOUNS) + '"cut\nshort"\t2\r\n'
        )
        pairs = "".join(f"the {noun}\t{code} {noun}\n" for noun in NOUNS)
        pairs += f"the bat is joy\t{code} joy\n"
        (tmp_path / f"parallel/en-{code}.tsv.zst").write_bytes(zstd.compress(pairs.encode()))
    return tmp_path


def test_a_held_out_sentence_is_out_in_every_language(folder):
    unseen = [noun for noun in NOUNS if f"the{noun}" in corpora.held_out(folder)]
    assert 0 < len(unseen) < len(NOUNS) / 2
    for code in corpora.LANGUAGES:
        kept = {text.split()[1] for text in corpora.sentences(folder, code)}
        assert kept == {"joy", *NOUNS} - set(unseen)


def test_the_recipe_makes_a_model_that_has_learnt(folder, monkeypatch):
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    big = RobertaConfig(**sizes, num_hidden_layers=1, vocab_size=200)
    AutoModel.from_config(big).save_pretrained(folder / "big")
    words = {word: n for n, word in enumerate(["?", "<pad>", "the", "is", *LABELS, *NOUNS])}
    tokenizer = Tokenizer(models.WordLevel(words, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder / "big")
    small = BertConfig(**sizes, num_hidden_layers=1, vocab_size=250_002)
    AutoModel.from_config(small).save_pretrained(folder / "small")
    for module, changes in {
        teacher: {"BASE": folder / "big"},
        token_embeddings: {"BASE": folder / "small"},
        student: {"BASE": folder / "small", "LAYERS": 1, "NEURONS": 16},
        examples: {"VECTOR": 4},
        distil: {"LINES": 2},
        export: {"CODE_BYTES": 2},
        recipe: {"hf_hub_download": lambda *_: SHIPPED / bundle.PIECES},
    }.items():
        for name, value in changes.items():
            monkeypatch.setattr(module, name, value)
    comments = [comment(f"c{n}", body=f"the {noun} is the {noun}") for n, noun in enumerate(NOUNS)]
    arguments = folder, dump(folder / "comments", comments), folder / "work", folder / "out", 3

    recipe.train_emotions(*arguments)
    scorer = load_scorer(str(folder / "out"), "cpu")
    scores = scorer.score([f"the cat is {GOEMOTIONS[emotion][0]}" for emotion in EMOTIONS])
    assert (scores.argmax(0) == np.arange(len(EMOTIONS))).mean() >= 0.8

    recipe.train_emotions(*arguments)  # from its checkpoints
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
