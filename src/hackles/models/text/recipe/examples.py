"""What the student learns from: texts in six languages, each with the teacher's reading."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from torch import Tensor

from hackles.models.text.markdown import own_words
from hackles.models.text.recipe import corpora, metrics
from hackles.models.text.recipe.corpora import LANGUAGES, Labelled, sentence_key
from hackles.models.text.recipe.teacher import Teacher

COMMENTS = 110_000
SENTENCES = 45_000  # of the parallel sentences that are not XED's
LONGEST = 45  # words; about one window
VECTOR = 96  # principal components of the teacher's pooled vector


class TrainingExamples(NamedTuple):
    texts: list[str]
    """English: GoEmotions' training comments, then other comments, then parallel sentences."""
    rated: int
    comments: int
    """Where each of the first two groups ends."""
    scores: Tensor
    vectors: Tensor
    translations: dict[str, list[tuple[str, int]]]
    """By language: a translation, and the row of its original."""


def prepare(folder: Path, comments: list[str], teacher: Teacher) -> TrainingExamples:
    rng = np.random.default_rng(0)
    train = corpora.goemotions(folder, "train")
    is_english = corpora.english_test(train.texts)
    pairs = training_pairs(folder, is_english)
    subtitles = {text for language in LANGUAGES for text in corpora.xed(folder, language).texts}
    every_pair = [pair for language in LANGUAGES for pair in pairs[language]]
    kept = sorted({original for original, translation in every_pair if translation in subtitles})
    others = sorted({original for original, _ in every_pair}.difference(kept))
    passages = [_passage(text, rng) for text in comments if text and is_english(text)]
    chooser = _Chooser(train, rng)

    texts = [own_words(text) or text for text in train.texts] + chooser.pick(passages, COMMENTS)
    end_of_comments = len(texts)
    texts += kept + chooser.pick(others, SENTENCES)
    row = {text: index for index, text in enumerate(texts)}

    logits, vectors = teacher.read(texts)
    scores = logits.sigmoid()
    scores[: len(train.texts)].lerp_(torch.from_numpy(train.labels), 0.5)
    vectors -= vectors.mean(0)
    vectors = vectors @ torch.pca_lowrank(vectors[::10], VECTOR)[2]
    translations = {
        language: [(text, row[original]) for original, text in rows if original in row]
        for language, rows in pairs.items()
    }
    return TrainingExamples(
        texts, len(train.texts), end_of_comments, scores, vectors / vectors.std(), translations
    )


def training_pairs(
    folder: Path, is_english: Callable[[str], bool]
) -> dict[str, list[tuple[str, str]]]:
    """By language: English originals and their translations, less those that are held out."""
    unseen = corpora.held_out(folder)
    return {
        language: [
            (original, translation)
            for original, translation in corpora.translations(folder, language)
            if is_english(original)
            and unseen.isdisjoint((sentence_key(original), sentence_key(translation)))
        ]
        for language in LANGUAGES
    }


def _passage(text: str, rng: np.random.Generator) -> str:
    words = text.split()
    start = rng.integers(max(1, len(words) - LONGEST + 1))
    return " ".join(words[start : start + LONGEST])


class _Chooser:
    """The teacher is slow and most text is neutral, so a word model finds the rarer emotions."""

    def __init__(self, train: Labelled, rng: np.random.Generator) -> None:
        self.words, self.rng = TfidfVectorizer(min_df=2, sublinear_tf=True), rng
        x = self.words.fit_transform(train.texts)
        self.models = [
            LogisticRegression(C=3, solver="liblinear", random_state=0).fit(x, labels)
            for labels in train.labels[:, metrics.TEN].T
        ]

    def pick(self, texts: list[str], count: int) -> list[str]:
        """Half of `count` by their best rank for any emotion, and half at random."""
        x = self.words.transform(texts)
        ranks = np.min([(-m.decision_function(x)).argsort().argsort() for m in self.models], 0)
        order = ranks.argsort()
        self.rng.shuffle(order[count // 2 :])
        return [texts[index] for index in order[:count]]
