"""Calibrate a trained student, quantise it and write its folder."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from hackles.models.text import bundle
from hackles.models.text.card import ModelCard, write_card
from hackles.models.text.cpu import CpuNetwork
from hackles.models.text.markdown import own_words
from hackles.models.text.recipe import metrics
from hackles.models.text.recipe.corpora import Labelled
from hackles.models.text.recipe.distil import first_windows, read
from hackles.models.text.recipe.examples import TrainingExamples
from hackles.models.text.recipe.graph import Ranges, write_graph
from hackles.models.text.recipe.student import Student, Vocabulary, WindowModel
from hackles.models.text.scorer import Matrix, Scorer
from hackles.models.text.tokens import Tokenizer
from hackles.schemas.emotions import ANGER, EMOTIONS

CODE_BYTES = 48
# Without VNNI, x86 adds pairs of products in 16 bits. Weights of seven bits cannot overflow that.
LARGEST_WEIGHT = 63

Tensors = dict[str, NDArray[Any]]


@torch.no_grad()
def export(
    student: Student,
    pieces: Path,
    readings: TrainingExamples,
    dev: Labelled,
    comments: list[str],
    out: Path,
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(pieces, out / bundle.PIECES)
    save_file(_table(student.vocabulary), out / bundle.TABLE)
    logits = read(student, first_windows(Tokenizer(pieces), [own_words(t) for t in dev.texts]))
    for emotion in range(len(EMOTIONS)):
        calibrate(student, emotion, logits[:, emotion].numpy(), dev.labels[:, emotion])
    sample = readings.texts[::100]
    sample += [text for pairs in readings.translations.values() for text, _ in pairs[::100]]
    card = write_encoder(student, EMOTIONS, sample, out)
    finish_card(card, dev, comments, out)


def write_encoder(
    model: WindowModel, outputs: Sequence[str], sample: list[str], out: Path
) -> ModelCard:
    """Beside the token files. `sample` sets the activations' scales. The card is a draft."""
    ranges = _ranges(model, first_windows(Tokenizer(out / bundle.PIECES), sample))
    save_file(_encoder(model), out / bundle.ENCODER)
    write_graph(out / bundle.ENCODER, model.config, ranges, out / bundle.GRAPH)
    digest = hashlib.sha256()
    for path in (out / bundle.GRAPH, *sorted(out.glob("*.safetensors"))):
        path.chmod(0o644)
        digest.update(path.read_bytes())
    card = ModelCard(f"hackles-{digest.hexdigest()[:8]}", model.config, {}, (0, 1), outputs)
    write_card(out, card)
    return card


def finish_card(card: ModelCard, dev: Labelled, comments: list[str], out: Path) -> None:
    """Adds what only the quantised model can tell: emotions' thresholds, and typical anger."""
    scorer = Scorer(CpuNetwork(out))
    cuts = metrics.expected_thresholds(scorer.score(dev.texts)[:, metrics.TEN])
    emotions = {name: round(float(cut), 4) for name, cut in zip(EMOTIONS, cuts, strict=True)}
    card.thresholds = emotions | card.thresholds
    anger = scorer.score(comments[:: len(comments) // 10_000 + 1])[:, ANGER]
    card.typical_anger = round(float(np.nanmean(anger)), 3), round(float(np.nanstd(anger)), 3)
    write_card(out, card)


@torch.no_grad()
def calibrate(
    model: WindowModel, output: int, logits: Matrix, labels: Matrix, weights: Matrix | None = None
) -> Matrix:
    """Platt scaling of one output, folded into the head. Returns the logits as they now are."""
    fitted = LogisticRegression().fit(logits[:, None], labels, weights)
    model.head.weight[output] *= fitted.coef_.item()
    model.head.bias[output] *= fitted.coef_.item()
    model.head.bias[output] += fitted.intercept_.item()
    return np.asarray(fitted.decision_function(logits[:, None]))


def _ranges(student: WindowModel, ids: list[list[int]]) -> Ranges:
    seen: dict[str, list[tuple[float, float]]] = defaultdict(list)

    def note(name: str, layer: nn.Module, inputs: tuple[Tensor]) -> None:
        seen[name].append((inputs[0].min().item(), inputs[0].max().item()))

    layers = _linear_layers(student).items()
    hooks = [layer.register_forward_pre_hook(partial(note, name)) for name, layer in layers]
    read(student, ids)
    for hook in hooks:
        hook.remove()
    middles = {name: np.median(extremes, 0) for name, extremes in seen.items()}
    return {name: (min(low, 0.0), high) for name, (low, high) in middles.items()}


def _linear_layers(student: WindowModel) -> dict[str, nn.Linear]:
    return {
        n: layer for n, layer in student.encoder.named_modules() if isinstance(layer, nn.Linear)
    }


def _encoder(student: WindowModel) -> Tensors:
    weights = student.encoder.state_dict() | student.head.state_dict(prefix="head.")
    tensors = {name: weight.cpu().numpy().copy() for name, weight in weights.items()}
    # Every token has the same type, so the graph can leave that table out.
    types = tensors["embeddings.token_type_embeddings.weight"]
    tensors["embeddings.position_embeddings.weight"] += types
    types[:] = 0
    for name in _linear_layers(student):
        whole, scales = _integers(tensors[f"{name}.weight"], LARGEST_WEIGHT)
        tensors[f"{name}.weight"], tensors[f"{name}.scale"] = whole.T.copy(), scales.ravel()
    return tensors


def _table(vocabulary: Vocabulary) -> Tensors:
    tokens = torch.arange(len(vocabulary.slots), device=vocabulary.slots.device)
    vectors = torch.cat([vocabulary(part) for part in tokens.split(8192)]).cpu().numpy()
    slots = vocabulary.slots.cpu().numpy()
    common = np.ones((slots.max() + 1, vectors.shape[1]), np.float32)
    common[slots[slots > 0]] = vectors[slots > 0]
    whole, scales = _integers(common, 127)
    books, codes = [], []
    for part in np.split(vectors, CODE_BYTES, axis=1):
        fitted = KMeans(256, init="random", n_init=1, max_iter=20, random_state=0)
        books.append(fitted.fit(part[slots == 0][::6]).cluster_centers_)
        codes.append(fitted.predict(np.ascontiguousarray(part)))
    return {
        "slots": slots.astype(np.uint16),
        "common": whole,
        "scales": scales,
        "codebooks": np.array(books, np.float32),
        "codes": np.column_stack(codes).astype(np.uint8),
    }


def _integers(
    rows: NDArray[np.float32], largest: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.abs(rows).max(1, keepdims=True) / largest
    return np.round(rows / scales).astype(np.int8), scales
