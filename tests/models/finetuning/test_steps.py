"""The whole recipe, from the real model of emotions, with tiny teachers and synthetic data."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from transformers import AutoModelForSequenceClassification

from hackles.models.finetuning import datasets, material, network, teachers
from hackles.models.finetuning.steps import train_all
from hackles.models.forecast.boosted import load_starter
from hackles.models.forecast.text_features import Heads, TextReader
from hackles.models.text import bundle
from hackles.models.text.card import SHIPPED, read_card
from hackles.models.text.cpu import CpuNetwork
from hackles.models.text.gpu import GpuNetwork
from hackles.models.text.recipe import corpora, teacher, token_embeddings
from hackles.models.text.scorer import Scorer
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.errors import HacklesError
from hackles.schemas.hostility import HOSTILITY
from hackles.screening.model.encoders import TEXT_ENCODER
from hackles.streams.files.decompressors import zstd
from tests.support import corpora as synthetic
from tests.support.records import dump, ndjson
from tests.support.world import BODIES, LINK, world

EXTRA = Path(__file__).parents[3] / "data/hostility"
CODE = {"What time does it open?": "attack", "Ha!": "jab", "I do not think that is right.": "abuse"}
"""No model could guess these labels, so it must have learnt them."""


def write_hostility(folder, records):
    threads = {}
    for record in filter(lambda record: "body" in record, records):
        id_ = record["link_id"][3:]
        thread = threads.setdefault(id_, {"thread_id": id_})
        thread.setdefault(CODE.get(record["body"], "none"), []).append(record["id"])
    whole, excerpts = list(threads.values())[:8], list(threads.values())[8:20]
    (folder / "threads").mkdir(parents=True)
    dump(folder / "threads/train.ndjson", [t | {"verdict": "calm", "weight": 2} for t in whole])
    dump(folder / "threads/train-excerpts.ndjson", excerpts)
    texts = [f"{noun} {n}" for noun in ("bat", "cat") for n in range(40)]
    pair = {"language": "fr", "english": "What time does it open?", "text": "Ça ouvre quand ?"}
    (folder / "public").mkdir()
    for name, rows in {
        "public/reddit-incivility": [{"text": t, "uncivil": t[0] == "b"} for t in texts],
        "public/germeval-2018": [{"text": "Du Gurke", "kind": "insult"}],
        "public/civil-comments": [{"text": "a threat", "kinds": ["Threat"]}],
        "public/paradetox": [{"toxic": "damn cat", "polite": ["cat"]}],
        "public/before-name-calling": [{"ends_in_attack": 1, "texts": ["a", "you turnip"]}],
        "public/mlma-fr": [{"text": "bonjour", "kinds": ["normal"]}],
        "translated-train": [
            pair | {"source": "threads", "id": excerpts[0]["attack"][0]},
            pair | {"source": "goemotions", "id": "id"},
        ],
    }.items():
        (folder / f"{name}.ndjson.zst").write_bytes(zstd.compress(ndjson(rows)))
    return folder


@pytest.fixture
def arguments(tmp_path):
    records = [
        r | {"subreddit": f"sub{int(r.get('link_id', 't3_' + r['id'])[4:]) % 12}"}
        for r in world(days=5, threads_a_day=12)
    ]
    base, extra = shutil.copytree(TEXT_ENCODER, tmp_path / "base"), tmp_path / "extra"
    for name in (bundle.PIECES, bundle.TABLE):
        (base / name).symlink_to(SHIPPED / name)
    extra.mkdir()
    for path in EXTRA.glob("*.tsv"):
        (extra / path.name).write_bytes(b"".join(path.read_bytes().splitlines(True)[:20]))
    shutil.copy(EXTRA / "mentions.toml", extra)
    emotion = synthetic.write_emotion_corpora(tmp_path)
    folders = material.Folders(emotion, write_hostility(tmp_path / "hostility", records), extra)
    return folders, [dump(tmp_path / "in", records)], [], base, tmp_path / "work", tmp_path / "out"


def test_one_command_teaches_hostility_and_votes_and_resumes(arguments, tmp_path, monkeypatch):
    detoxify = synthetic.tiny_english_model(tmp_path / "toxic", AutoModelForSequenceClassification)
    for module, changes in {
        teacher: {"BASE": synthetic.tiny_english_model(tmp_path / "big")},
        token_embeddings: {"BASE": synthetic.tiny_multilingual_model(tmp_path / "small")},
        teachers: {"DETOXIFY": str(detoxify), "LAYERS": 1, "FROZEN_LAYERS": 0},
        material: {"ADAPTED_TOKENS": 500},
        network: {"LINES": 8},
    }.items():
        for name, value in changes.items():
            monkeypatch.setattr(module, name, value)
    train_all(*arguments)

    text, starter = tmp_path / "out/text", tmp_path / "out/starter"
    scorer = Scorer(CpuNetwork(text))
    assert scorer.outputs == tuple(read_card(text).thresholds) == (*EMOTIONS, *HOSTILITY)
    reading = TextReader(scorer, Heads.load(starter)).start(BODIES)()
    attack, _, abuse, _ = reading.scores[:, len(EMOTIONS) :].argmax(0)
    assert (CODE[BODIES[attack]], CODE[BODIES[abuse]]) == ("attack", "abuse")
    assert BODIES[reading.text_features[:, 0].argmax()] == LINK
    on_torch = Scorer(GpuNetwork(text, "cpu")).score(BODIES)
    np.testing.assert_allclose(on_torch, reading.scores, atol=0.06)

    name = load_starter(starter).name
    shutil.rmtree(starter)
    monkeypatch.setattr(teachers, "DETOXIFY", "nowhere")
    train_all(*arguments)
    assert load_starter.__wrapped__(starter).name == name


def test_dumps_that_the_labels_are_not_of_are_refused(arguments):
    folders, (path,), *others = arguments
    dump(path, world(days=1, threads_a_day=2))
    with pytest.raises(HacklesError, match="dumps that the labels were made from"):
        train_all(folders, [path], *others)


def test_the_extra_data_has_only_known_labels_and_no_ids():
    comments, made = (datasets.table(EXTRA / name) for name in ("comments.tsv", "synthetic.tsv"))
    assert {row["label"] for row in comments + made} == set(datasets.TRUTH)
    assert {len(row["digest"]) for row in comments} == {len(datasets.digest("c1"))}
    assert {row["toxic"] for row in made} == {"0", "1"}
    assert {row["language"] for row in made} >= {"en", *corpora.LANGUAGES}
