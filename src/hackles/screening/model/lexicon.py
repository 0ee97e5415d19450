"""Sub-word embeddings of tags, so that a tag which was never seen still means something."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hackles.models.text.scorer import Matrix
from hackles.screening.model.tags import skeleton

Tags = Sequence[str]
MOST_PIECES = 100_000
_LENGTHS = (3, 4, 5)


@lru_cache(2**16)
def _pieces(tag: str) -> frozenset[int]:
    """Hashes of the whole tag and of its runs of letters."""
    word = f"<{skeleton(tag)}>"
    runs = [word[start : start + n] for n in _LENGTHS for start in range(len(word) - n + 1)]
    return frozenset(crc32(piece.encode()) for piece in (word, *runs))


def _pieces_of(tags: Tags) -> set[int]:
    return set().union(*map(_pieces, tags))


@dataclass(frozen=True)
class Pieces:
    """Those that were found in more than one training post."""

    hashes: NDArray[np.uint32]
    rarity: Matrix
    """Inverse document frequency."""

    @classmethod
    def found_in(cls, posts: Sequence[Tags]) -> Self:
        counts = Counter(piece for tags in posts for piece in sorted(_pieces_of(tags)))
        kept = sorted(pair for pair in counts.most_common(MOST_PIECES) if pair[1] > 1)
        hashes, seen = np.array(kept, np.uint32).reshape(-1, 2).T.copy()
        return cls(hashes, (np.log((1 + len(posts)) / (1 + seen)) + 1).astype(np.float32))

    def tf_idf(self, posts: Sequence[Tags]) -> csr_array:
        """A row of unit length for each post."""
        weights = self._present(posts) * self.rarity
        return _divided(weights, np.sqrt((weights * weights).sum(1)))

    def shares(self, tags: Tags) -> csr_array:
        """A row for each tag, which averages its pieces."""
        present = self._present([[tag] for tag in tags])
        return _divided(present, present.sum(1))

    def _present(self, posts: Sequence[Tags]) -> csr_array:
        found = [_pieces_of(tags) for tags in posts]
        rows = np.arange(len(posts)).repeat([len(pieces) for pieces in found])
        hashes = np.array([piece for pieces in found for piece in pieces], np.uint32)
        known = np.isin(hashes, self.hashes)
        places = rows[known], self.hashes.searchsorted(hashes[known])
        return csr_array((np.ones(known.sum(), np.float32), places), (len(posts), len(self.hashes)))


def averaged(posts: Sequence[Tags], pieces: Pieces, embeddings: Matrix) -> Matrix:
    """For each post, the mean of its tags' vectors."""
    counts = np.array([len(tags) for tags in posts], int)
    vectors = pieces.shares([tag for tags in posts for tag in tags]) @ embeddings
    sums = np.zeros((len(posts), embeddings.shape[1]), np.float32)
    np.add.at(sums, np.arange(len(posts)).repeat(counts), vectors)
    return np.asarray(sums / np.maximum(counts, 1)[:, None], np.float32)


def _divided(matrix: csr_array, by: Matrix) -> csr_array:
    return csr_array(matrix * (1 / np.maximum(by, 1e-9))[:, None], dtype=np.float32)
