"""One round of training on all the tasks at once."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from hackles.models.finetuning.material import Example
from hackles.models.finetuning.network import GROUPS, OUTPUTS, Batches, FineTuned
from hackles.models.text.markdown import own_words
from hackles.models.text.recipe import metrics
from hackles.models.text.recipe.corpora import Labelled
from hackles.models.text.recipe.loop import DEVICE, fit

WEIGHTS: dict[str, ArrayLike] = {
    "emotions": 2.5,
    "hostility": (2, 1.5, 1.2, 1),
    "votes": (0.7, 0.7, 0.5, 0.5, 0.7),
    "xed": 0.15,
    "mlma": 0.3,
}
SHOUTED = 0.01
USUAL_BATCH = 64  # texts; a text counts the same in a batch of short ones and of long ones


def train(model: FineTuned, examples: list[Example], dev: Labelled, checkpoint: Path) -> None:
    rng = np.random.default_rng(0)
    texts = [one.text.upper() if rng.random() < SHOUTED else one.text for one in examples]
    batches = Batches(model.tokenizer, texts, [one.windows for one in examples])
    targets, weights, offsets = _matrices(examples)

    def loss_at(step: int) -> Tensor:
        rows, logits = model.of_texts(batches, batches.plan[step])
        total = nn.functional.binary_cross_entropy_with_logits(
            logits + offsets[rows], targets[rows], weights[rows], reduction="sum"
        )
        return total / USUAL_BATCH

    def report() -> str:
        return metrics.progress(dev.labels, model.read([own_words(text) for text in dev.texts]))

    vocabulary = model.vocabulary
    small = nn.ModuleList([vocabulary.shared, vocabulary.up, model.head])
    groups = [
        {"params": model.encoder.parameters(), "lr": 2.5e-4},
        {"params": vocabulary.own.parameters(), "lr": 1.5e-3, "weight_decay": 0.2},
        {"params": small.parameters(), "lr": 7e-4},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
    fit(model, optimizer, len(batches.plan), loss_at, checkpoint, report)


def _matrices(examples: list[Example]) -> list[Tensor]:
    """Targets, weights and offsets, with a row for each example and a column for each output."""
    targets = np.array([one.targets for one in examples])
    by_output, offsets = np.zeros(OUTPUTS, np.float32), np.zeros_like(targets)
    for name, columns in GROUPS.items():
        by_output[columns] = WEIGHTS[name]
    for row, one in zip(offsets, examples, strict=True):
        row[GROUPS["votes"]] = one.offsets
    by_example = np.array([[one.weight] for one in examples], np.float32)
    weights = ~np.isnan(targets) * by_output * by_example
    return [torch.from_numpy(x).to(DEVICE) for x in (np.nan_to_num(targets), weights, offsets)]
