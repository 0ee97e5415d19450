"""Skip-gram with negative sampling, where a tag is the mean of its pieces, as in fastText."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import nn
from torch.nn.functional import softplus

from hackles.models.text.scorer import Matrix
from hackles.screening.model.lexicon import Pieces, Tags
from hackles.screening.model.network import REDUCED

BATCH = 512
NEGATIVES = 5
PASSES = 10
MOST_STEPS = 3000
FREQUENT = 1e-3
"""Tags above this share of all tags are drawn less often, as in word2vec."""


def skip_gram(posts: Sequence[Tags], pieces: Pieces) -> Matrix:
    """A vector for each piece. Tags have no order, so a tag's context is the rest of its post."""
    tags, ids = np.unique(list(chain.from_iterable(posts)), return_inverse=True)
    torch.manual_seed(0)
    table = nn.EmbeddingBag(len(pieces.hashes), REDUCED, mode="mean", sparse=True)
    contexts = nn.Embedding(len(tags), REDUCED, sparse=True)
    nn.init.normal_(table.weight, std=0.1)
    nn.init.zeros_(contexts.weight)
    optimiser = torch.optim.SparseAdam([table.weight, contexts.weight], 0.01)
    shares = pieces.shares(tags.tolist())
    for centres, neighbours in _pairs(ids, np.array([len(post) for post in posts])):
        bags = shares[centres]
        vectors = table(torch.tensor(bags.indices).long(), torch.tensor(bags.indptr[:-1]).long())
        others = contexts(torch.tensor(neighbours))
        false = vectors @ others[: BATCH // 8].T  # other pairs' contexts are the negatives
        loss = softplus(-(vectors * others).sum(1)).mean() + NEGATIVES * softplus(false).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return table.weight.detach().numpy()


def _pairs(ids: np.ndarray, counts: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Batches of two different tags from one post."""
    sizes, starts = counts.repeat(counts), (counts.cumsum() - counts).repeat(counts)
    if not (sizes > 1).any():
        return []
    kept = np.minimum(1, np.sqrt(FREQUENT * len(ids) / np.bincount(ids)))[ids]
    chances, random = kept * (sizes > 1), np.random.default_rng(0)
    steps = min(MOST_STEPS, 20 + PASSES * len(ids) // BATCH)
    first = random.choice(len(ids), (steps, BATCH), p=chances / chances.sum())
    offsets = first - starts[first] + random.integers(1, sizes[first])
    return list(zip(ids[first], ids[starts[first] + offsets % sizes[first]], strict=True))
