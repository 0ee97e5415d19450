"""What both rounds of training draw their examples from, and what an example is."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike

from hackles.models.finetuning import datasets
from hackles.models.finetuning.comments import Comments
from hackles.models.finetuning.network import GROUPS, OUTPUTS, AdaptedTokens
from hackles.models.text.cpu import CpuNetwork
from hackles.models.text.markdown import own_words
from hackles.models.text.recipe import corpora
from hackles.models.text.recipe.corpora import LANGUAGES, Labelled
from hackles.models.text.recipe.examples import training_pairs
from hackles.models.text.recipe.token_embeddings import Glossary, TokenEmbeddings
from hackles.models.text.scorer import Matrix, Scorer
from hackles.models.text.tokens import START, Tokenizer
from hackles.schemas.emotions import ANGER
from hackles.schemas.models import Numbers

SHORT = 240  # characters; about one window
LIKELY, RANDOM = 15_000, 60_000  # short comments, of which Detoxify reads a part
FOR_DETOXIFY = 19_000
ADAPTED_TOKENS = 80_000
T = TypeVar("T")


class Folders(NamedTuple):
    emotion: Path
    hostility: Path
    extra: Path


class Example(NamedTuple):
    text: str
    targets: Matrix
    """NaN for an output that it does not teach."""
    weight: float = 1
    windows: int = 3
    """The most that are read."""
    offsets: ArrayLike = 0
    """Added to the logits of the votes."""


def example(text: str, weight: float = 1, **groups: ArrayLike | None) -> Example:
    """With targets for some of `GROUPS`."""
    targets = np.full(OUTPUTS, np.nan, np.float32)
    for name, values in groups.items():
        if values is not None:
            targets[GROUPS[name]] = values
    return Example(text, targets, weight)


@dataclass
class Material:
    folders: Folders
    comments: Comments
    goemotions: Labelled
    pairs: dict[str, list[tuple[str, str]]]
    base: Scorer
    emotions: dict[str, Matrix] = field(default_factory=dict)
    """By text: the base model's scores, which keep the student from forgetting."""
    glossaries: list[Glossary] = field(default_factory=list)
    toxicity: dict[str, float] = field(default_factory=dict)
    hostility: dict[str, Matrix] = field(default_factory=dict)
    """By text, as the last two: the teachers' scores, which the second round has."""

    def score_emotions(self, texts: Iterable[str]) -> None:
        """Adds to `emotions` those of these texts that it lacks."""
        new = sorted(set(texts).difference(self.emotions))
        for start in range(0, len(new), 4096):
            part = new[start : start + 4096]
            self.emotions.update(zip(part, self.base.score(part), strict=True))

    def synthetic(self) -> list[dict[str, str]]:
        return datasets.table(self.folders.extra / "synthetic.tsv")

    def translated(self) -> list[datasets.Record]:
        return datasets.records(self.folders.hostility / "translated-train.ndjson.zst")


def gather(folders: Folders, comments: Comments, base: Path) -> Material:
    texts, labels = corpora.goemotions(folders.emotion, "train")
    rated = Labelled([own_words(text) or text for text in texts], labels)
    pairs = training_pairs(folders.emotion, corpora.english_test(texts))
    return Material(folders, comments, rated, pairs, Scorer(CpuNetwork(base)))


def some(items: Sequence[T], count: int, rng: np.random.Generator) -> list[T]:
    return [items[index] for index in rng.permutation(len(items))[:count]]


def short_comments(comments: Comments, suspicion: Numbers) -> dict[str, float]:
    """The likeliest to be hostile, and more at random, each with its suspicion."""
    short = np.array([len(text) < SHORT for text in comments.texts])
    rows = np.flatnonzero(short & comments.trainable & comments.first_dump)
    likely = rows[np.argsort(-suspicion[rows])[:LIKELY]]
    rows = np.union1d(likely, np.random.default_rng(0).permutation(rows)[:RANDOM])
    return dict(zip(comments.texts[rows], suspicion[rows].tolist(), strict=True))


def for_detoxify(comments: dict[str, float], material: Material) -> list[str]:
    """Over half by their anger or their suspicion, and the rest at random."""
    texts, emotions = list(comments), material.emotions
    material.score_emotions(texts)
    anger, suspicion = np.array([(emotions[t][ANGER], comments[t]) for t in texts]).T
    order = np.minimum((-anger).argsort().argsort(), 2 * (-suspicion).argsort().argsort()).argsort()
    np.random.default_rng(0).shuffle(order[int(0.58 * FOR_DETOXIFY) :])
    return [texts[index] for index in order[:FOR_DETOXIFY]]


def vocabularies(material: Material, tokenizer: Tokenizer) -> tuple[AdaptedTokens, list[Glossary]]:
    """The tokens that training may move, and a glossary for each language."""
    emotion, hostility, _ = material.folders
    foreign = {language: corpora.sentences(emotion, language) for language in LANGUAGES}
    for record in material.translated():
        foreign[record["language"]] += 3 * [record["text"]]
    foreign["de"] += datasets.toxic_texts(hostility, "germeval-2018", "train")[0]
    foreign["fr"] += [record["text"] for record in datasets.public(hostility, "mlma-fr")]
    comments = material.comments
    hostile = comments.texts[comments.trainable & ~np.isin(comments.labels, ("", "none"))]
    english = [*material.goemotions.texts, *hostile.repeat(4), *comments.texts[::3]]

    every = english + [text for texts in foreign.values() for text in texts]
    counts = Counter(token for ids in tokenizer.encode(every) for token in ids)
    counts[START] = len(every)
    pieces = tokenizer.pieces.id_to_piece(list(range(len(tokenizer.pieces))))
    # Room that is left goes to the commonest unseen tokens in European scripts, and to emoji.
    worth = np.array([counts[id_] + 0.5 * _european(piece) for id_, piece in enumerate(pieces)])
    ids = np.sort(np.argsort(-worth, kind="stable")[:ADAPTED_TOKENS])
    embeddings = TokenEmbeddings(tokenizer)
    tokens = AdaptedTokens(torch.from_numpy(ids), embeddings.of_tokens(ids.tolist()))
    return tokens, embeddings.glossaries(english, list(foreign.values()))


def _european(piece: str) -> bool:
    return all(code < 0x500 or 0x2500 < code < 0x2800 or code > 0x1F000 for code in map(ord, piece))
