"""Fits the network."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as log_loss

from hackles.models.forecast.metrics import Flags, losses
from hackles.models.text.scorer import Matrix
from hackles.screening.model.lexicon import Pieces, averaged
from hackles.screening.model.network import PARTS, REDUCED, Layers, Reducer, standardised
from hackles.screening.model.weights import Weights
from hackles.screening.training.calibration import calibrated
from hackles.screening.training.encoding import EncodedPosts
from hackles.screening.training.skipgram import skip_gram

MEMBERS = 4
UNITS = 32
BATCH = 256
STEPS = 150
RATE = 0.03
DROP_MODALITY = 0.1
# Penalties on squared weights, against the loss summed over posts: more posts outweigh them.
PENALTY = {"wording": 12.0, "image": 10.0, "text": 70.0, "tags": 400.0, "hidden": 100.0}
STRENGTHS = (1, 1 / 15, 1 / 225)
"""Of the penalties: noisy labels need them whole, and a clear-cut guideline does not."""


class TagVocabulary(NamedTuple):
    pieces: Pieces
    embeddings: Matrix

    @classmethod
    def learnt_from(cls, encoded: EncodedPosts) -> "TagVocabulary":
        pieces = Pieces.found_in(encoded.tags)
        return cls(pieces, skip_gram(encoded.tags, pieces))

    def parts(self, encoded: EncodedPosts) -> list[Matrix]:
        return [encoded.images, encoded.texts, averaged(encoded.tags, *self)]


class _Minibatch(NamedTuple):
    whole: Tensor
    reduced: Tensor
    tag_scores: csr_array


class _Ensemble(nn.Module):
    """Members share the linear path, and each has a hidden layer of its own."""

    def __init__(self, widths: Sequence[int], pieces: int) -> None:
        super().__init__()
        self.tag_scores = nn.Parameter(torch.zeros(pieces, 1))
        self.direct = nn.Parameter(torch.zeros(sum(widths)))
        self.hidden = nn.Parameter(torch.randn(len(PARTS) * REDUCED, MEMBERS * UNITS) / 4)
        self.hidden_bias = nn.Parameter(torch.zeros(MEMBERS * UNITS))
        self.output = nn.Parameter(torch.randn(MEMBERS, UNITS) / 4)
        self.bias, self.gap = nn.Parameter(torch.zeros(1)), nn.Parameter(torch.ones(1))
        self.penalties = torch.tensor(np.repeat([PENALTY[part] for part in PARTS], widths)).float()

    def forward(self, batch: _Minibatch) -> Tensor:
        """A column of logits for each member."""
        pieces, starts = (
            torch.tensor(index).long()
            for index in (batch.tag_scores.indices, batch.tag_scores.indptr)
        )
        rows = torch.arange(len(batch.whole)).repeat_interleave(starts.diff())
        added = self.tag_scores.index_select(0, pieces)[:, 0] * torch.tensor(batch.tag_scores.data)
        linear = (batch.whole @ self.direct + self.bias).index_add(0, rows, added)
        hidden = torch.relu(batch.reduced @ self.hidden + self.hidden_bias)
        return torch.add(linear[:, None], (hidden.view(-1, MEMBERS, UNITS) * self.output).sum(2))

    def loss(self, batch: _Minibatch, ranks: Tensor, three: bool) -> Tensor:
        """Labels are in order, so the third is a further step along the same logit."""
        logits = self(batch)
        loss = log_loss(logits, (ranks > 0).float()[:, None].expand_as(logits))
        if three:
            loss += log_loss(logits - self.gap, (ranks > 1).float()[:, None].expand_as(logits))
        return loss

    def penalty(self) -> Tensor:
        hidden = (self.hidden.square().sum() + self.output.square().sum()) / MEMBERS
        linear = PENALTY["wording"] * self.tag_scores.square().sum()
        return (linear + self.penalties @ self.direct.square() + PENALTY["hidden"] * hidden) / 2

    def layers(self) -> Layers:
        """The mean of the members' logits, as one wide layer."""
        output = self.output.flatten() / MEMBERS
        weights = self.direct, self.hidden, self.hidden_bias, output, self.bias
        return Layers(*(weight.detach().numpy() for weight in weights))


def fit(
    spellings: Sequence[EncodedPosts], validation: EncodedPosts, vocabulary: TagVocabulary
) -> Weights:
    """With the strongest penalty that is within a standard error of the best on validation.

    `spellings` are the same posts: first as they were written, and then in any disguise.
    """
    reducer = _reducer(vocabulary.parts(spellings[0]))
    fitted = [calibrated(_fit(spellings, vocabulary, reducer, s), validation) for s in STRENGTHS]
    errors = np.array([losses(validation.ranks > 0, validation.logits(w)) for w in fitted])
    excess = errors - errors[errors.mean(1).argmin()]
    close = excess.mean(1) <= excess.std(1) / np.sqrt(excess.shape[1])
    return fitted[int(close.argmax())]


def _fit(
    spellings: Sequence[EncodedPosts], vocabulary: TagVocabulary, reducer: Reducer, strength: float
) -> Weights:
    torch.manual_seed(0)
    first = spellings[0]
    widths = [len(centre) for centre in reducer.centres]
    parts = [np.vstack(part) for part in zip(*map(vocabulary.parts, spellings), strict=True)]
    tag_scores = vocabulary.pieces.tf_idf([tags for encoded in spellings for tags in encoded.tags])
    whole, reduced = map(torch.tensor, reducer(parts))
    emphasis = _emphasis(tag_scores[: len(first.ranks)], first.ranks > 0)
    everything = _Minibatch(whole, reduced, csr_array(tag_scores * emphasis))
    ranks = torch.tensor(first.ranks).repeat(len(spellings))
    ensemble = _Ensemble(widths, tag_scores.shape[1])
    optimiser = torch.optim.Adam(ensemble.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for rows in _batches(len(ranks)):
        batch = _dropped(everything, rows, widths)
        loss = ensemble.loss(batch, ranks[rows], first.ranks.max() > 1)
        optimiser.zero_grad()
        (loss + strength * ensemble.penalty() / len(first.ranks)).backward()
        optimiser.step()
        schedule.step()
    tag_scores = ensemble.tag_scores.detach().numpy()[:, 0] * emphasis
    return Weights(*vocabulary, tag_scores, reducer, ensemble.layers())


def _emphasis(tag_scores: csr_array, flags: Flags) -> Matrix:
    """For each piece, how unevenly the two kinds of post use it, as in naive Bayes.

    Telling pieces are then penalised less than the rest. Rows keep their mean length.
    """
    flagged, fine = (((tag_scores[rows] > 0).sum(0) / rows.mean() + 4) for rows in (flags, ~flags))
    ratios = np.abs(np.log(flagged / fine))
    size = np.sqrt((tag_scores.power(2) @ ratios**2).mean())
    return np.asarray(ratios / max(size, 1e-9), np.float32)


def _batches(posts: int) -> Tensor:
    size = min(posts, max(BATCH, posts // 15))
    order = torch.cat([torch.randperm(posts) for _ in range(STEPS * size // posts + 1)])
    return order[: STEPS * size].reshape(STEPS, size)


def _dropped(posts: _Minibatch, rows: Tensor, widths: Sequence[int]) -> _Minibatch:
    """Some posts lose their image and some their words, as real ones may lack either."""
    luck = torch.rand(len(rows), 1)
    words = luck < 1 - DROP_MODALITY
    kept = torch.hstack([luck > DROP_MODALITY, words, words])
    return _Minibatch(
        posts.whole[rows] * kept.repeat_interleave(torch.tensor(widths), 1),
        posts.reduced[rows] * kept.repeat_interleave(REDUCED, 1),
        csr_array(posts.tag_scores[rows.numpy()] * words.numpy()),
    )


def _reducer(parts: Sequence[Matrix]) -> Reducer:
    centres = [part.sum(0) / np.float32(max(1, part.any(1).sum())) for part in parts]
    return Reducer(centres, [_axes(standardised(*p)) for p in zip(parts, centres, strict=True)])


def _axes(vectors: Matrix) -> Matrix:
    """An encoder that is narrower than the reduction leaves the last numbers zero."""
    axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, ::-1][:, :REDUCED]
    return np.pad(axes, [(0, 0), (0, REDUCED - axes.shape[1])]).astype(np.float32)
