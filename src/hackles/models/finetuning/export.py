"""Calibrates a fine-tuned model, and writes its folder."""

import shutil
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from scipy.special import expit

from hackles.models.finetuning import datasets
from hackles.models.finetuning.comments import Comments
from hackles.models.finetuning.material import Folders
from hackles.models.finetuning.network import SHIPPED_OUTPUTS, FineTuned
from hackles.models.text import bundle
from hackles.models.text.cpu import CpuNetwork
from hackles.models.text.markdown import own_words
from hackles.models.text.recipe import corpora, metrics
from hackles.models.text.recipe.export import calibrate, finish_card, write_encoder
from hackles.models.text.scorer import Matrix, Scorer
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.hostility import HOSTILITY

OUTPUT_NAMES = (*EMOTIONS, *HOSTILITY)
FLAGGED_MENTIONS = 0.005  # for each of four scores, so at most 2% reach any
SAMPLED = 0.3
HEAVIEST = 4  # times the mean weight; a few quiet threads would decide the fit otherwise


@torch.no_grad()
def export(model: FineTuned, base: Path, folders: Folders, comments: Comments, out: Path) -> None:
    emotion, hostility, extra = folders
    out.mkdir(parents=True, exist_ok=True)
    for name in (bundle.PIECES, bundle.TABLE):
        shutil.copyfile(base / name, out / name)
    save_file(model.vocabulary.adapter(), out / bundle.ADAPTER)
    model.keep_outputs(SHIPPED_OUTPUTS)

    dev = corpora.goemotions(emotion, "dev")
    _calibrate(model, EMOTIONS, [own_words(text) for text in dev.texts], dev.labels)
    rows, weights = comments.sample_of_whole(SAMPLED)
    weights *= np.minimum(
        comments.weights[rows], HEAVIEST * comments.weights[comments.whole].mean()
    )
    texts, truth = comments.texts[rows].tolist(), comments.truth(rows)
    cuts = _calibrate(model, HOSTILITY[:3], texts, truth, (weights / weights.mean()).astype("f4"))
    civility, toxic = datasets.toxic_texts(hostility, "reddit-incivility", "dev")
    cuts |= _calibrate(model, HOSTILITY[3:], civility, np.array(toxic, np.float32)[:, None])

    foreign = datasets.records(hostility / "translated-train.ndjson.zst")[::20]
    card = write_encoder(model, OUTPUT_NAMES, texts[::15] + [r["text"] for r in foreign], out)
    card.thresholds = above_mentions(cuts, Scorer(CpuNetwork(out)), datasets.mentions(extra))
    finish_card(card, dev, [text for text in comments.texts[comments.first_dump] if text], out)


def above_mentions(cuts: dict[str, float], scorer: Scorer, mentions: list[str]) -> dict[str, float]:
    """Raises each threshold until next to no harmless mention of a group reaches it."""
    floors = np.quantile(scorer.score(mentions), 1 - FLAGGED_MENTIONS, axis=0)
    return {
        name: max(cut, round(float(floors[scorer.outputs.index(name)]), 4))
        for name, cut in cuts.items()
    }


def _calibrate(
    model: FineTuned,
    names: tuple[str, ...],
    texts: list[str],
    truth: Matrix,
    weights: Matrix | None = None,
) -> dict[str, float]:
    """Fits these outputs to the columns of `truth`, and returns their thresholds."""
    outputs = [OUTPUT_NAMES.index(name) for name in names]
    logits = model.read(texts)[:, outputs]
    for column, output in enumerate(outputs):
        logits[:, column] = calibrate(model, output, logits[:, column], truth[:, column], weights)
    cuts = metrics.expected_thresholds(expit(logits), weights)
    return {name: round(float(cut), 4) for name, cut in zip(names, cuts, strict=True)}
