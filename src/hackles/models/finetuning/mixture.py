"""The examples of one round, from every source. The second round has more, and the teachers."""

from collections.abc import Iterator
from itertools import chain
from math import nan

import numpy as np
from scipy.special import expit

from hackles.models.finetuning import datasets
from hackles.models.finetuning.datasets import TRUTH
from hackles.models.finetuning.material import SHORT, Example, Material, example, some
from hackles.models.finetuning.network import GROUPS, FineTuned
from hackles.models.finetuning.public import public_examples
from hackles.models.finetuning.votes import vote_examples
from hackles.models.text.markdown import own_words
from hackles.models.text.recipe import corpora, metrics
from hackles.models.text.recipe.token_embeddings import word_for_word
from hackles.models.text.scorer import Matrix

SUSPECT = 0.05  # a teacher's rudeness, above which a comment is shown twice
GIVEN = 0.7  # a label's share of a target, beside a model's score
STIRRING = np.array([4, 1, 1, 0, 1, 0, 1, 0, 0, 1])  # by emotion, for picking sentences
SCARCE = ("it", "pt")
HOSTILITY = GROUPS["hostility"]


class Mixture:
    def __init__(self, material: Material, student: FineTuned, round_: int) -> None:
        self.material, self.student, self.round = material, student, round_
        self.rng = np.random.default_rng(round_)
        texts, labels = material.goemotions
        material.score_emotions(texts)
        # The base model has learnt these labels already, and what a larger teacher made of them.
        scores = np.array([material.emotions[text] for text in texts])
        self.rated = 0.9 * scores + 0.1 * labels[:, metrics.TEN]

    def examples(self) -> list[Example]:
        every = list(
            chain(
                *(self.labelled(), self.taught(), self.synthetic()),
                *(self.goemotions(), self.sentences(), self.translated()),
                public_examples(self.material.folders, self.round, self.rng),
                vote_examples(self.material, second_round=self.round > 1),
            )
        )
        return some(every, len(every), self.rng)

    def labelled(self) -> Iterator[Example]:
        comments = self.material.comments
        hostile: list[Example] = []
        harmless: list[Example] = []
        rows = np.flatnonzero(comments.trainable & (comments.labels != ""))
        self.material.score_emotions(text for text in comments.texts[rows] if len(text) < 2 * SHORT)
        for row in rows:
            text, label = comments.texts[row], comments.labels[row]
            one = self._comment(text, self._from_label(text, label))
            (harmless if label == "none" else hostile).append(one)
        yield from hostile * self.round + some(harmless, 15_000 * self.round, self.rng)
        yield from self._crudely_translated(2 * hostile, 3_000 * self.round)
        yield from self._crudely_translated(harmless, 4_000 * self.round)

    def taught(self) -> Iterator[Example]:
        material, comments = self.material, self.material.comments
        labelled = set(comments.texts[comments.labels != ""])
        material.score_emotions(material.toxicity | material.hostility)
        examples = []
        for text in material.toxicity | material.hostility:
            scores = material.hostility.get(text, [nan] * 3)
            toxic = (
                np.fmax(material.toxicity[text], scores[0]) if text in material.toxicity else nan
            )
            if text not in labelled:
                examples.append(self._comment(text, np.append(scores, toxic)))
        yield from examples
        yield from (one for one in examples if one.targets[HOSTILITY][1] > SUSPECT)
        yield from self._crudely_translated(examples, len(examples) // 6)

    def synthetic(self) -> Iterator[Example]:
        for row in self.material.synthetic() * (2 * self.round - 1):
            targets: list[float] = [*TRUTH[row["label"]], int(row["toxic"])]
            if row["label"] == "attack":
                targets[2] = 1 if row["kind"] == "threat" else nan
            one = example(own_words(row["text"]), hostility=targets)
            yield one
            if row["language"] == "en" and self.rng.random() < 0.25:
                yield from self._crudely_translated([one], 1)

    def goemotions(self) -> Iterator[Example]:
        rows = zip(self.material.goemotions.texts, self.rated, strict=True)
        examples = [example(text, 1.5, emotions=targets) for text, targets in rows]
        yield from examples * self.round
        yield from self._crudely_translated(examples, 5_000 * self.round)
        # A comment with no words of its own gets each emotion's base rate, and is not hostile.
        yield from (example("", emotions=targets, hostility=0) for targets in self.rated[::100])

    def sentences(self) -> Iterator[Example]:
        """Translations, with the scores of their English originals."""
        emotions, pairs, appeal = self.material.emotions, [], []
        for language, rows in self.material.pairs.items():
            self.material.score_emotions(original for original, _ in rows)
            pairs += rows
            scarcity = 3 if language in SCARCE else 1
            appeal += [scarcity * (emotions[original] @ STIRRING + 0.1) for original, _ in rows]
        order = np.argsort(self.rng.exponential(size=len(pairs)) / appeal)
        pairs = [pairs[index] for index in order[: 22_000 if self.round == 1 else 55_000]]
        hostility = self._own_hostility(sorted({original for original, _ in pairs}))
        for original, text in pairs:
            yield example(text, emotions=emotions[original], hostility=hostility.get(original))

    def translated(self) -> Iterator[Example]:
        comments = self.material.comments
        labels = dict(
            zip(comments.ids, np.where(comments.trainable, comments.labels, ""), strict=True)
        )
        ids = corpora.goemotions_ids(self.material.folders.emotion, "train")
        rated = dict(zip(ids, self.rated, strict=True))
        records: list[datasets.Record] = self.material.translated()
        english = [own_words(record["english"]) for record in records]
        for record, original, own in zip(
            records, english, expit(self.student.read(english)), strict=True
        ):
            emotions, hostility = own[metrics.TEN], own[HOSTILITY] if self.round > 1 else None
            if record["source"] == "goemotions":
                emotions = rated[record["id"]]
            elif label := labels.get(record["id"]):
                hostility = _blend(self._from_label(original, label), hostility)
            else:
                continue
            one = example(own_words(record["text"]), emotions=emotions, hostility=hostility)
            yield from [one] * (self.round + 1)

    def _comment(self, text: str, hostility: Matrix) -> Example:
        return example(text, emotions=self.material.emotions.get(text), hostility=hostility)

    def _from_label(self, text: str, label: str) -> Matrix:
        """A comment has one label, so an attack may or may not be abuse as well."""
        targets = np.array([*TRUTH[label], self.material.toxicity.get(text, nan)], np.float32)
        if label == "jab":
            targets[0] = 0.08
        if label == "attack":
            targets[2] = nan
        if label in ("attack", "abuse") and len(text) < SHORT:  # Detoxify read no long ones
            targets[3] = 0.9
        return targets

    def _own_hostility(self, texts: list[str]) -> dict[str, Matrix]:
        """The student's reading of English, once it has one, teaches it the other languages."""
        if self.round == 1:
            return {}
        return dict(zip(texts, expit(self.student.read(texts)[:, HOSTILITY]), strict=True))

    def _crudely_translated(self, examples: list[Example], count: int) -> Iterator[Example]:
        glossaries = self.material.glossaries
        for one in some([one for one in examples if len(one.text) < 300], count, self.rng):
            glossary = glossaries[self.rng.integers(len(glossaries))]
            yield one._replace(text=word_for_word(one.text, glossary, self.rng), weight=1)


def _blend(given: Matrix, own: Matrix | None) -> Matrix:
    if own is None:
        return given
    return np.where(np.isnan(given), own, GIVEN * given + (1 - GIVEN) * own)
