"""Reads a text for the forecasts: linear heads on the shipped encoder and on pairs of tokens."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import save_file
from scipy.sparse import csr_array

from hackles.models.forecast.card import HEADS_FILE
from hackles.models.text.bundle import read_tensors
from hackles.models.text.scorer import Encoded, Matrix, Scorer
from hackles.models.text.windows import Windows
from hackles.schemas.emotions import EMOTIONS, UNIT
from hackles.schemas.hostility import HOSTILITY
from hackles.schemas.inputs import FEELINGS, INCIVILITY, SHAPES, TEXT_FEATURES

SLOTS = 2**20
_TOKEN_SLOTS = 2**18  # one for each token; pairs of tokens share the rest
_PLAIN = [
    *(EMOTIONS.index(name) for name in FEELINGS),
    *range(-len(SHAPES), 0),
    *(len(EMOTIONS) + HOSTILITY.index(name) for name in INCIVILITY),
]
_EDIT_NOTE = re.compile(
    r"^[^\w>\n]{0,6}(?:(?:ninja|late|quick|obligatory) ?)?"
    r"(?:edit(?:ed)?(?:[ *_]{0,3}(?:[^\w\s]|\d|$)| to add| for )|(?:e|eta|update)[ \d*]{0,4}:)"
    r"|(?<=[.!?)])[ *(]{1,4}edit[ \d*#]{0,4}[:;-]",
    re.I | re.M,
)


def as_posted(body: str) -> str:
    """Without its edit notes. A dump has "Edit: why the downvotes?"; a live stream does not."""
    if ":" not in body and "edit" not in body.lower():  # many times quicker than the search
        return body
    if _EDIT_NOTE.match(body):  # above the text, a note is one paragraph
        body = body.partition("\n\n")[2]
    return _EDIT_NOTE.split(body, maxsplit=1)[0]


def in_units(scores: Matrix) -> list[list[int]]:
    """As the journal holds them: whole numbers, and nothing for a text that is gone."""
    units = np.rint(np.nan_to_num(scores) * UNIT).astype(int).tolist()
    return [[] if gone else row for gone, row in zip(np.isnan(scores[:, 0]), units, strict=True)]


class TextVectors(NamedTuple):
    dense: Matrix
    """For each text: its scores, the encoder's mean vector, and `SHAPES`."""
    grams: csr_array

    def plain_features(self) -> Matrix:
        return self.dense[:, _PLAIN]


def text_vectors(texts: Sequence[str], encoded: Encoded) -> TextVectors:
    """Of texts that are all still there."""
    shapes = np.array(
        [(len(t.strip()), "?" in t, t.startswith(">") or "\n>" in t, "://" in t) for t in texts],
        np.float32,
    )
    shapes[:, 0] = np.minimum(np.log1p(shapes[:, 0]) / 10, 1)
    dense = np.hstack([encoded.scores(), encoded.vectors(), shapes])
    return TextVectors(dense, grams(encoded.windows))


def grams(windows: Windows) -> csr_array:
    """A row for each text, marking its tokens and its pairs of neighbouring tokens."""
    ids = windows.ids
    pairs = _TOKEN_SLOTS + (np.roll(ids, 1) * 1_000_003 + ids * 7_919) % (SLOTS - _TOKEN_SLOTS)
    pairs[windows.starts] = ids[windows.starts]  # nothing comes before a window's start
    slots = np.column_stack([ids, pairs]).ravel().astype(np.int32)
    ends = 2 * windows.lengths.cumsum()[windows.counts.cumsum() - 1]
    marks = csr_array(
        (np.ones(len(slots), np.float32), slots, np.append(0, ends)), (len(ends), SLOTS)
    )
    marks.sum_duplicates()
    counts = np.diff(marks.indptr)
    marks.data[:] = np.repeat((counts + 4) ** -0.5, counts)
    return marks


class Heads(NamedTuple):
    dense: Matrix
    bias: Matrix
    grams: Matrix

    def text_features(self, words: TextVectors) -> Matrix:
        """A column for each of `TEXT_FEATURES`."""
        # Unlike a matrix product, this sums in an order that does not depend on the batch.
        heads = np.einsum("td,hd->th", words.dense, self.dense, dtype=np.float64)
        heads += self.bias + words.grams @ self.grams
        return np.hstack([heads.clip(0, 1), words.plain_features()], dtype=np.float32)

    def save(self, folder: Path) -> None:
        slots = np.flatnonzero(self.grams.any(1)).astype(np.int32)
        kept = self.grams[slots].astype(np.float16)
        save_file(
            {"dense": self.dense, "bias": self.bias, "slots": slots, "grams": kept},
            folder / HEADS_FILE,
        )

    @classmethod
    def load(cls, folder: Path) -> "Heads":
        parts = read_tensors(folder / HEADS_FILE)
        table = np.zeros((SLOTS, len(parts["bias"])), np.float32)
        table[parts["slots"]] = parts["grams"]
        return cls(parts["dense"], parts["bias"], table)


class Reading(NamedTuple):
    """A row for each text in each; NaN if it was deleted or removed."""

    scores: Matrix
    """A column for each of the scorer's outputs."""
    text_features: Matrix


class TextReader:
    """Scores and text features from one pass. Only a text with an edit note takes a second."""

    def __init__(self, scorer: Scorer, heads: Heads) -> None:
        self.scorer, self._heads = scorer, heads

    def start(self, bodies: Sequence[str | None]) -> Callable[[], Reading]:
        """Returns at once. What it returns blocks until the reading is ready."""
        posted, scorer = [body and as_posted(body) for body in bodies], self.scorer
        edited = [row for row, body in enumerate(bodies) if body != posted[row]]
        there, encoding = scorer.encode(posted)
        rescoring = scorer.start([bodies[row] for row in edited])
        customise = scorer.start_custom(bodies)

        def finish() -> Reading:
            scores = np.full((len(bodies), len(scorer.outputs)), np.nan, np.float32)
            features = np.full((len(bodies), len(TEXT_FEATURES)), np.nan, np.float32)
            if encoding:
                vectors = text_vectors([text for text in posted if text is not None], encoding())
                scores[there] = vectors.dense[:, : len(scorer.outputs)]
                features[there] = self._heads.text_features(vectors)
            scores[edited] = rescoring()
            return Reading(customise(scores), features)

        return finish
