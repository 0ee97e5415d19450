"""A large English model, fine-tuned on labels, whose scores the shipped model learns."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from hackles.models.text.recipe import metrics
from hackles.models.text.recipe.corpora import Labelled
from hackles.models.text.recipe.loop import DEVICE, fit, half_precision
from hackles.models.text.recipe.packing import Packed, pack, plan

BASE = "FacebookAI/roberta-base"
FIRST_POSITION = 2  # RoBERTa counts positions from after its padding id
FROZEN_LAYERS = 3
EPOCHS = 2
LINES, WIDTH = 9, 96


class Teacher(nn.Module):
    def __init__(self, base_rates: Tensor, frozen: int = FROZEN_LAYERS, **config: float) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(BASE)
        self.encoder = AutoModel.from_pretrained(
            BASE,
            add_pooling_layer=False,
            attention_probs_dropout_prob=0.0,
            attn_implementation="eager",
            **config,
        )
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:frozen].requires_grad_(False)
        self.head = nn.Linear(self.encoder.config.hidden_size, len(base_rates))
        self.head.bias.data = base_rates.logit(1e-4)
        self.to(DEVICE)

    def forward(self, batch: Packed) -> tuple[Tensor, Tensor]:
        """Logits, and the vectors that they are read from."""
        hidden = self.encoder(
            batch.ids, attention_mask=batch.bias, position_ids=batch.positions + FIRST_POSITION
        )
        pooled = batch.pool(hidden.last_hidden_state)
        return self.head(pooled).float(), pooled

    def tokenize(self, texts: list[str]) -> list[list[int]]:
        return list(self.tokenizer(texts, truncation=True, max_length=WIDTH)["input_ids"])

    @torch.no_grad()
    def read(self, texts: list[str]) -> tuple[Tensor, Tensor]:
        self.eval()
        ids = self.tokenize(texts)
        logits = torch.empty(len(ids), self.head.out_features)
        vectors = torch.empty(len(ids), self.head.in_features)
        with half_precision():
            for lines in tqdm(plan(ids, range(len(ids)), 16, WIDTH), "teacher", disable=None):
                batch = pack(ids, lines, WIDTH)
                logits[batch.rows], vectors[batch.rows] = (x.float().cpu() for x in self(batch))
        return logits, vectors


def train_teacher(train: Labelled, dev: Labelled, work: Path) -> Teacher:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    teacher = Teacher(torch.from_numpy(train.labels).mean(0))
    order = np.concatenate([rng.permutation(len(train.texts)) for _ in range(EPOCHS)])
    weights = torch.full((train.labels.shape[1],), 0.5, device=DEVICE)
    weights[metrics.TEN] = 1

    def report() -> str:
        return metrics.progress(dev.labels, teacher.read(dev.texts)[0].numpy())

    fit_teacher(teacher, train, order.tolist(), work / "teacher.pt", report, weights)
    return teacher


def fit_teacher(
    teacher: Teacher,
    train: Labelled,
    order: Iterable[int],
    checkpoint: Path,
    report: Callable[[], str],
    weights: Tensor | None = None,
) -> None:
    """On the rows of `train` that `order` names. `weights` has one for each label."""
    ids, labels = teacher.tokenize(train.texts), torch.from_numpy(train.labels).to(DEVICE)
    batches = plan(ids, order, LINES, WIDTH)

    def loss_at(step: int) -> Tensor:
        batch = pack(ids, batches[step], WIDTH)
        return nn.functional.binary_cross_entropy_with_logits(
            teacher(batch)[0], labels[batch.rows], weights
        )

    groups = [
        {"params": [p for p in teacher.encoder.parameters() if p.requires_grad], "lr": 6e-5},
        {"params": teacher.head.parameters(), "lr": 1e-3},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    fit(teacher, optimizer, len(batches), loss_at, checkpoint, report)
    teacher.encoder.to(torch.bfloat16)  # from here on it only reads
