"""A community's screening model."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from hackles.models.text.scorer import Matrix
from hackles.schemas.errors import HacklesError
from hackles.schemas.models import Numbers
from hackles.screening.model import folder as files
from hackles.screening.model.encoders import Encoders, ImagePost
from hackles.screening.model.network import PARTS, REDUCED
from hackles.screening.model.online import BIAS, correction
from hackles.screening.model.weights import TAG_COLUMNS, Weights
from hackles.screening.records import JUDGEMENTS, Judgement

SHOWN_TAGS = 5


@dataclass(frozen=True, eq=False)
class Screen:
    card: files.Card
    pretrained: Encoders
    weights: Weights
    learnt: Matrix = field(default_factory=lambda: np.zeros(len(PARTS) * REDUCED + 1, np.float32))
    """The correction from verdicts: a weight for each reduced number, and a bias."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The encoders themselves are opened when a post first needs them."""
        card, tensors = files.read(folder)
        encoders = Encoders(folder / files.GRAPH, card.image_encoder)
        if encoders.text_name != card.text_encoder:
            raise HacklesError(
                f"The model in {folder} needs the text encoder {card.text_encoder}, but this "
                f"Hackles ships {encoders.text_name}. Train it again."
            )
        return cls(card, encoders, Weights.from_tensors(tensors))

    @property
    def name(self) -> str:
        """Changes whenever the weights or the thresholds do.

        Stored verdicts are found by it, so the card's classes and fields must keep their names.
        """
        digest = hashlib.sha256(repr(self.card).encode() + self.learnt.tobytes())
        return f"screen-{digest.hexdigest()[:8]}"

    @property
    def encoders(self) -> str:
        return self.pretrained.name

    def encode(self, posts: Sequence[ImagePost]) -> Matrix:
        """A row for each post, which is all that `probabilities` and `taught` need of it."""
        return self.weights.rows(self.pretrained.encode(posts), [p.all_tags() for p in posts])

    def probabilities(self, rows: Matrix) -> Numbers:
        """Of not being fine."""
        return np.asarray(expit(self._logits(rows).astype(float)))

    def outcomes(self, probabilities: ArrayLike) -> list[Judgement]:
        return [JUDGEMENTS[rank] for rank in self.card.thresholds.ranks(np.asarray(probabilities))]

    def weightiest_tags(self, post: ImagePost, row: Matrix) -> list[tuple[str, float]]:
        """The tags whose absence would change the log-odds most, and what each one adds."""
        tags = post.all_tags()
        choices = [tags, *([other for other in tags if other != tag] for tag in tags)]
        pretrained = np.tile(row[:-TAG_COLUMNS], (len(choices), 1))
        logits = self._logits(self.weights.rows(pretrained, choices))
        added = zip(tags, (logits[0] - logits[1:]).astype(float).round(3).tolist(), strict=True)
        return sorted((pair for pair in added if pair[1]), key=lambda p: -abs(p[1]))[:SHOWN_TAGS]

    def taught(self, rows: Matrix, targets: ArrayLike) -> Self:
        """The trained model, corrected by these verdicts alone: 0 fine, 0.5 hard, 1 violating."""
        logits, features = self._read(rows)
        cuts = self.card.thresholds
        aims = np.interp(np.asarray(targets, float), [0, 0.5, 1], [0, cuts.middle, 1])
        return replace(self, learnt=correction(features, logits, aims))

    def _logits(self, rows: Matrix) -> Matrix:
        logits, features = self._read(rows)
        return np.asarray(logits + features @ self.learnt)

    def _read(self, rows: Matrix) -> tuple[Matrix, Matrix]:
        width = sum(self.pretrained.widths) + TAG_COLUMNS
        if len(rows) and rows.shape[1] != width:
            raise HacklesError(f"These vectors were not made by {self.encoders}.")
        logits, reduced = self.weights.read(np.reshape(rows, (len(rows), width)))
        return logits, np.column_stack([reduced, np.full(len(rows), BIAS, np.float32)])
