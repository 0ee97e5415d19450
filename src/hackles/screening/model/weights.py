"""All that training learns, and how it turns a post's row into a logit."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self
from zlib import crc32

import numpy as np

from hackles.models.text.scorer import Matrix
from hackles.screening.model.folder import Tensors
from hackles.screening.model.lexicon import Pieces, Tags, averaged
from hackles.screening.model.network import PARTS, REDUCED, Layers, Reducer

TAG_COLUMNS = REDUCED + 2
"""A row ends with the tags' mean embedding, their wording's logit and the model's stamp."""


@dataclass(frozen=True)
class Weights:
    pieces: Pieces
    embeddings: Matrix
    tag_scores: Matrix
    """What each piece adds to the logit, for its TF-IDF."""
    reducer: Reducer
    layers: Layers

    @classmethod
    def from_tensors(cls, named: Tensors) -> Self:
        reducer = Reducer(*([named[f"{p}.{kind}"] for p in PARTS] for kind in ("centre", "axes")))
        layers = Layers(*(named[field.name] for field in fields(Layers)))
        pieces = Pieces(named["hashes"], named["rarity"])
        return cls(pieces, named["embeddings"], named["wording"], reducer, layers)

    def tensors(self) -> Tensors:
        named = {"embeddings": self.embeddings, "wording": self.tag_scores}
        for part, centre, axes in zip(PARTS, self.reducer.centres, self.reducer.axes, strict=True):
            named |= {f"{part}.centre": centre, f"{part}.axes": axes}
        return named | vars(self.pieces) | vars(self.layers)

    def rows(self, pretrained: Matrix, tags: Sequence[Tags]) -> Matrix:
        means = averaged(tags, self.pieces, self.embeddings)
        tag_scores = self.pieces.tf_idf(tags) @ self.tag_scores
        stamps = np.full(len(tags), self._stamp)
        return np.column_stack([pretrained, means, tag_scores, stamps]).astype(np.float32)

    def read(self, rows: Matrix) -> tuple[Matrix, Matrix]:
        """Each row's logit, and its reduced parts.

        Tags that another model embedded mean nothing to this one, and count as missing.
        """
        tags = rows[:, -TAG_COLUMNS:] * (rows[:, -1:] == self._stamp)
        image, text = np.hsplit(rows[:, :-TAG_COLUMNS], [len(self.reducer.centres[0])])
        whole, reduced = self.reducer([image, text, tags[:, :REDUCED]])
        return self.layers.logits(whole, reduced) + tags[:, REDUCED], reduced

    @cached_property
    def _stamp(self) -> int:
        return crc32(self.embeddings.tobytes() + self.tag_scores.tobytes()) % 2**24  # fits float32
