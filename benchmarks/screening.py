"""Screening on HarMeme (Pramanick et al. 2021): accuracy on a held-out fifth, and speed."""

import argparse
import csv
import json
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold

from benchmarks.common import processor, seconds, table
from hackles.cli.screen import ENCODER, SIDE
from hackles.models.text.devices import cores
from hackles.screening.dataset.split import fingerprint, near_duplicates
from hackles.screening.model.outcomes import for_recall
from hackles.streams.files.sheets import read_rows

LABELS = "not harmful,somewhat harmful,very harmful"
RECALL = 0.85
ALIKE_TEXTS = 0.7
LOOK_ALIKES = {
    "other scripts": zip("abcdeghijklmnopqrstuvwxyz", "аЬсԁеɡһіјκӏмոорԛгѕтυνԝхуᴢ", strict=True),
    "digits and signs": zip("abegilostz", "@839!10$72", strict=True),
}
Rows = list[dict[str, str]]


def read(path: Path) -> Rows:
    rows = [row for _, row in read_rows(str(path))]
    return [row | {"image": str((path.parent / row["image"]).resolve())} for row in rows]


def write(path: Path, rows: Rows) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["id", "image", "text", "label"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def split(rows: Rows) -> tuple[Rows, Rows, np.ndarray]:
    """Four fifths, the last fifth and its groups. Alike images or texts make one group."""
    pictures = near_duplicates([fingerprint(Image.open(row["image"])) for row in rows])
    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5))
    words = runs.fit_transform([row["text"] for row in rows])
    alike = pictures + (words @ words.T > ALIKE_TEXTS)
    _, groups = connected_components(alike)
    folds = StratifiedGroupKFold(5, shuffle=True, random_state=0)
    kept, held = next(folds.split(rows, [row["label"] for row in rows], groups))
    return [rows[i] for i in kept], [rows[i] for i in held], groups[held]


def swapped(text: str, look_alikes: dict[str, str], random: Random) -> str:
    """A fifth of all the letters, chosen among those that have a look-alike."""
    places = [place for place, letter in enumerate(text) if letter.lower() in look_alikes]
    count = min(len(places), round(sum(map(str.isalpha, text)) / 5))
    chosen = set(random.sample(places, count))
    return "".join(look_alikes[c.lower()] if i in chosen else c for i, c in enumerate(text))


def hackles(*arguments: object) -> tuple[str, float]:
    """What a command printed, and its seconds from start to exit."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "hackles", "screen", *map(str, arguments)]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    return done.stdout, time.perf_counter() - started


def score(rows: Rows, work: Path) -> tuple[np.ndarray, float]:
    out, taken = hackles("score", write(work / "posts.csv", rows), "--model", work / "model")
    return np.array([json.loads(line)["probability"] for line in out.splitlines()]), taken


def print_models(test: dict) -> None:
    table(
        ["Model", "ROC-AUC", "Precision, recall at 85%", "The same at validation's threshold"],
        [
            (m["model"], f"{m['roc_auc']:.3f}", pair(m["at_recall"]), pair(m["at_threshold"]))
            for m in test["models"]
        ],
    )
    table(
        ["Label", "Posts", *test["labels"][0]["outcomes"]],
        [(row["label"], row["posts"], *row["outcomes"].values()) for row in test["labels"]],
    )


def pair(cut: dict) -> str:
    return f"{cut['precision']:.3f}, {cut['recall']:.3f}"


def print_intervals(flags: np.ndarray, chances: np.ndarray, groups: np.ndarray) -> None:
    members, random = [np.flatnonzero(groups == g) for g in np.unique(groups)], Random(0)
    found = []
    for _ in range(1000):
        rows = np.concatenate(random.choices(members, k=len(members)))
        f, c = flags[rows], chances[rows]
        found.append((roc_auc_score(f, c), f[c >= for_recall(c, f, RECALL)].mean()))
    area, precision = (f"{a:.3f} to {b:.3f}" for a, b in np.percentile(found, [2.5, 97.5], 0).T)
    print(f"\n95% intervals, by group: ROC-AUC {area}; precision at 85% recall {precision}")


def print_disguises(held: Rows, flags: np.ndarray, plain: float, work: Path) -> None:
    lines = [("none", f"{plain:.3f}", "")]
    for name, pairs in LOOK_ALIKES.items():
        random, look_alikes = Random(0), dict(pairs)
        rows = [row | {"text": swapped(row["text"], look_alikes, random)} for row in held]
        area = roc_auc_score(flags, score(rows, work)[0])
        lines.append((name, f"{area:.3f}", f"{plain - area:.3f}"))
    table(["Look-alikes", "ROC-AUC", "Fall"], lines)


def pipeline_rates(paths: Sequence[str]) -> dict[str, float]:
    """Images a second through `transformers`, once it is loaded. It reads no text."""
    from transformers import SiglipImageProcessorPil, SiglipVisionModel, logging, pipeline

    logging.set_verbosity_error()
    tower, rates = SiglipVisionModel.from_pretrained(ENCODER), {}
    tower.forward = partial(tower.forward, interpolate_pos_encoding=True)
    for side in (224, SIDE):
        size = {"height": side, "width": side}
        scaling = SiglipImageProcessorPil.from_pretrained(ENCODER, size=size)
        extract = pipeline("image-feature-extraction", tower, image_processor=scaling, device="cpu")
        extract(paths[0], pool=True)
        taken = min(
            seconds(lambda run=extract, n=batch: run(list(paths), pool=True, batch_size=n))
            for batch in (1, 8)
        )
        rates[f"`transformers` pipeline at {side} pixels, loaded, images only"] = len(paths) / taken
    return rates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with train.csv, val.csv and images")
    parser.add_argument("--work", type=Path, help="keep the split and the model in this folder")
    arguments = parser.parse_args()
    kept, held, groups = split(read(arguments.data / "train.csv"))
    validation = [r for r in read(arguments.data / "val.csv") if r["near_dup_of_train"] != "1"]
    print(f"{processor()}, {cores()} cores")
    print(f"{len(kept)} posts to train on, {len(validation)} to validate, {len(held)} held out")
    with TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        report, training = hackles(
            *("train", write(work / "train.csv", kept), "--labels", LABELS, "--json"),
            *("--validation", write(work / "val.csv", validation), "--out", work / "model"),
            *("--test", write(work / "held.csv", held)),
        )
        print_models(json.loads(report)["test"])
        flags = np.array([row["label"] != "not harmful" for row in held])
        chances, scoring = score(held, work)
        print_intervals(flags, chances, groups)
        print_disguises(held, flags, roc_auc_score(flags, chances), work)
    ours = len(held) / scoring
    rates = {"`hackles screen score`, from start to exit": ours}
    rates |= pipeline_rates([row["image"] for row in held[:24]])
    lines = [(name, f"{rate:.1f}", f"{ours / rate:.1f}") for name, rate in rates.items()]
    table(["", "Posts a second", "Hackles is faster by"], lines)
    print(f"\nTraining, with the baselines and the held-out fifth's report: {training:.0f} s")


if __name__ == "__main__":
    main()
