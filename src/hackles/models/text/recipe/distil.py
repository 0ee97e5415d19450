"""Train the student on the teacher's readings, the raters' labels and XED."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from hackles.models.text.markdown import own_words
from hackles.models.text.recipe import corpora, metrics
from hackles.models.text.recipe.corpora import LANGUAGES, XED_LABELS
from hackles.models.text.recipe.examples import TrainingExamples
from hackles.models.text.recipe.loop import DEVICE, fit, half_precision
from hackles.models.text.recipe.packing import pack, plan
from hackles.models.text.recipe.student import Student, WindowModel
from hackles.models.text.recipe.token_embeddings import Glossary, word_for_word
from hackles.models.text.tokens import START, WINDOW, Tokenizer

COMMON_TOKENS = 30_000
LINES = 32
VECTOR_WEIGHT = 0.008
XED_WEIGHT = 0.1

Example = tuple[str, int]
"""A text, and the row of its targets."""


def first_windows(tokenizer: Tokenizer, texts: list[str]) -> list[list[int]]:
    return [[START, *ids[: WINDOW - 1]] for ids in tokenizer.encode(texts)]


@torch.no_grad()
def read(student: WindowModel, ids: list[list[int]]) -> Tensor:
    student.eval()
    outputs = torch.empty(len(ids), student.head.out_features)
    for lines in plan(ids, range(len(ids)), LINES, WINDOW):
        batch = pack(ids, lines, WINDOW)
        outputs[batch.rows] = student(batch).cpu()
    return outputs


def distil(
    folder: Path,
    readings: TrainingExamples,
    tokenizer: Tokenizer,
    semantic: Tensor,
    glossaries: list[Glossary],
    epochs: int,
    work: Path,
) -> Student:
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    subtitles, subtitle_labels = subtitles_to_learn(folder, ("en", *LANGUAGES))
    examples: list[Example] = []
    for _ in range(epochs):
        epoch = _epoch(readings, glossaries, rng)
        epoch += [(text, len(readings.texts) + row) for row, text in enumerate(subtitles)]
        examples += [epoch[index] for index in rng.permutation(len(epoch))]
    ids = first_windows(tokenizer, [text for text, _ in examples])
    rows = torch.tensor([row for _, row in examples])
    batches = plan(ids, range(len(ids)), LINES, WINDOW)

    # One matrix of targets, with weight 0 where a row has none. XED has outputs of its own,
    # since its raters and its emotions are not those of GoEmotions.
    taught = torch.cat([readings.vectors, readings.scores], 1)
    targets = torch.block_diag(taught, subtitle_labels).to(DEVICE)
    width, fine = readings.vectors.shape[1], readings.scores.shape[1] - metrics.TEN.stop
    weights = torch.block_diag(
        torch.tensor([VECTOR_WEIGHT] * width + [1.0] * metrics.TEN.stop + [0.5] * fine),
        torch.full((XED_LABELS,), XED_WEIGHT),
    ).to(DEVICE)
    emotions = slice(width, width + metrics.TEN.stop)

    counts = Counter(token for text in ids for token in text)
    common = torch.tensor([token for token, _ in counts.most_common(COMMON_TOKENS)])
    sample = pack(ids, [line for batch in batches[:8] for line in batch], WINDOW)
    student = Student(semantic, common, targets.shape[1], sample)
    student.head.bias.data[width:-XED_LABELS] = readings.scores.mean(0).logit()

    def loss_at(step: int) -> Tensor:
        batch = pack(ids, batches[step], WINDOW)
        chosen = rows[batch.rows]
        outputs, truth = student(batch), targets[chosen]
        misses = (outputs[:, :width] - truth[:, :width]).square()
        surprises = nn.functional.binary_cross_entropy_with_logits(
            outputs[:, width:], truth[:, width:], reduction="none"
        )
        losses = torch.cat([misses, surprises], 1) * weights[(chosen >= len(taught)).long()]
        return torch.sum(losses, 1).mean()

    dev = corpora.goemotions(folder, "dev")
    dev_ids = first_windows(tokenizer, [own_words(text) for text in dev.texts])

    def report() -> str:
        with half_precision():
            return metrics.progress(dev.labels, read(student, dev_ids)[:, emotions].numpy())

    groups = [
        {"params": student.encoder.parameters(), "lr": 3e-4},
        {"params": student.vocabulary.own.parameters(), "lr": 4e-4, "weight_decay": 0.3},
        {"params": [*student.vocabulary.shared.parameters(), *student.head.parameters()]},
    ]
    optimizer = torch.optim.AdamW(groups, lr=1e-3, betas=(0.9, 0.99), fused=True)
    fit(student, optimizer, len(batches), loss_at, work / f"student-{epochs}.pt", report)
    student.keep_outputs(emotions)
    return student


def _epoch(
    readings: TrainingExamples, glossaries: list[Glossary], rng: np.random.Generator
) -> list[Example]:
    rated = list(range(readings.rated))
    unrated = rng.permutation(range(readings.rated, readings.comments)).tolist()
    sentences = rng.permutation(range(readings.comments, len(readings.texts))).tolist()
    english = rated + rated + unrated + sentences[: len(sentences) // 3]
    examples = [(readings.texts[row], row) for row in english]
    # A comment with no words of its own tells nothing, so it gets each emotion's base rate.
    examples += [("", row) for row in rated[::10]]
    for row in rated + unrated[: len(unrated) // 3]:
        glossary = glossaries[rng.integers(len(glossaries))]
        examples.append((word_for_word(readings.texts[row], glossary, rng), row))
    for pairs in readings.translations.values():
        examples += pairs
    return [(text.upper() if rng.random() < 0.01 else text, row) for text, row in examples]


def subtitles_to_learn(folder: Path, languages: Sequence[str]) -> tuple[list[str], Tensor]:
    unseen = corpora.held_out(folder)
    rows = [
        (text, labels)
        for language in languages
        for text, labels in zip(*corpora.xed(folder, language), strict=True)
        if corpora.sentence_key(text) not in unseen
    ]
    return [text for text, _ in rows], torch.from_numpy(np.array([labels for _, labels in rows]))
