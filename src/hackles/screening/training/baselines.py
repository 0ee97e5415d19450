"""Simpler models on the same posts, which the fused one has to beat to be worth its while."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.svm import LinearSVC

from hackles.models.text.scorer import Matrix
from hackles.schemas.models import Numbers
from hackles.screening.model.network import standardised
from hackles.screening.model.weights import Weights
from hackles.screening.training.encoding import EncodedPosts
from hackles.screening.training.fit import TagVocabulary, fit

Predict = Callable[[EncodedPosts], Numbers]
_View = Callable[[EncodedPosts], EncodedPosts]
_SVM_COSTS = (0.01, 0.03, 0.1, 0.3, 1, 3)


def predictor(weights: Weights, view: _View = lambda encoded: encoded) -> Predict:
    return lambda encoded: np.asarray(expit(view(encoded).logits(weights)))


def baselines(
    spellings: Sequence[EncodedPosts],
    validation: EncodedPosts,
    vocabulary: TagVocabulary,
    fused: Weights,
) -> dict[str, Predict]:
    """The same network trained on one modality, and linear SVMs on each and on both."""
    views: dict[str, _View] = {
        "text": EncodedPosts.without_images,
        "image": EncodedPosts.without_words,
    }
    found = {
        f"{name} only": predictor(
            fit([view(s) for s in spellings], view(validation), vocabulary), view
        )
        for name, view in views.items()
    }
    for name, view in (views | {"both": lambda encoded: encoded}).items():
        found[f"SVM, {name}"] = _svm(spellings[0], validation, view, fused)
    return found


def _svm(train: EncodedPosts, validation: EncodedPosts, view: _View, fused: Weights) -> Predict:
    """Over the image's vector and the TF-IDF of the tags' pieces, at the cost that does best."""

    def features(encoded: EncodedPosts) -> csr_array:
        seen = view(encoded)
        images: Matrix = standardised(seen.images, fused.reducer.centres[0])
        both = hstack([csr_array(images), fused.pieces.tf_idf(seen.tags)], "csr")
        indices, starts = both.indices.astype(np.int32), both.indptr.astype(np.int32)
        return csr_array((both.data, indices, starts), both.shape)

    seen, unseen = features(train), features(validation)
    fitted = [LinearSVC(C=c, random_state=0).fit(seen, train.ranks > 0) for c in _SVM_COSTS]
    best = max(
        fitted, key=lambda m: roc_auc_score(validation.ranks > 0, m.decision_function(unseen))
    )
    return lambda encoded: np.asarray(expit(best.decision_function(features(encoded))))
