"""The scores of hostility beside `unitary/toxic-bert` and anger: accuracy, speed and behaviour."""

import argparse
import time
import tomllib
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.common import processor, table
from benchmarks.emotions import calibration_error
from hackles.models.finetuning import datasets
from hackles.models.finetuning.teachers import Detoxify
from hackles.models.text.card import SHIPPED, read_card
from hackles.models.text.cpu import CpuNetwork
from hackles.models.text.devices import cores
from hackles.models.text.markdown import own_words
from hackles.models.text.scorer import Scorer
from hackles.schemas.emotions import ANGER
from hackles.schemas.events import Event, Kind
from hackles.schemas.hostility import HOSTILITY
from hackles.streams.reddit.saved.dumps import read_dump

LONGEST = 256  # tokens that toxic-bert reads


class Contest:
    def __init__(self, model: Path, folder: Path) -> None:
        self.ours, self.theirs, self.folder = Scorer(CpuNetwork(model)), Detoxify(), folder
        self.columns = [self.ours.outputs.index(name) for name in HOSTILITY]
        self.cuts = np.array([read_card(model).thresholds[name] for name in HOSTILITY])
        self.labels = datasets.thread_labels(folder / "threads/measure.ndjson")

    def hostility(self, texts: list[str]) -> np.ndarray:
        return self.ours.score(texts)[:, self.columns]

    def detoxify(self, texts: list[str]) -> np.ndarray:
        """It gets the text with quotations, code and links taken out, as Hackles does."""
        return self.theirs.score([own_words(text) for text in texts], LONGEST)

    def threads(self, dump: str, share: float) -> None:
        found = [
            (event.text, label)
            for event in read_dump(dump, lambda thread, name: 0)
            if isinstance(event, Event) and event.kind is Kind.COMMENT and event.words
            if (label := self.labels.of(event.id, event.thread_id))
        ]
        texts = [text for text, _ in found]
        truth = np.array([datasets.TRUTH[label] for _, label in found])
        scores, rows = self.ours.score(texts), []
        for n, name in enumerate(HOSTILITY[:3]):
            y, score = truth[:, n], scores[:, self.columns[n]]
            over = score >= self.cuts[n]
            figures = (
                *(average_precision_score(y, score), roc_auc_score(y, score)),
                *(self.cuts[n], y[over].mean(), over[y > 0].mean(), calibration_error(y, score)),
            )
            rows.append((name, y.sum(), *(f"{x:.3f}" for x in figures)))
        head = ["Labelled so", "Average precision", "ROC-AUC", "Threshold", "Precision", "Recall"]
        table([f"{len(texts):,} comments", *head, "Calibration error"], rows)
        self._against_others(texts, truth[:, 0], share)

    def _against_others(self, texts: list[str], attack: np.ndarray, share: float) -> None:
        """toxic-bert is slow, so all read every attack and a share of the rest, weighted."""
        chances = np.where(attack, 1, share)
        rows = np.flatnonzero(np.random.default_rng(0).random(len(texts)) < chances)
        sample, y, weights = [texts[row] for row in rows], attack[rows], 1 / chances[rows]
        started = time.perf_counter()
        ours, between = self.ours.score(sample), time.perf_counter()
        theirs, ended = self.detoxify(sample), time.perf_counter()
        precisions = [average_precision_score(y, s, sample_weight=weights) for s in theirs.T]
        best = int(np.argmax(precisions))
        contestants = {
            "Hackles, `attack`": (ours[:, self.columns[0]], between - started),
            f"toxic-bert's best, `{self.theirs.outputs[best]}`": (theirs[:, best], ended - between),
            "Hackles, `anger`": (ours[:, ANGER], between - started),
        }
        measures = average_precision_score, roc_auc_score
        table(
            ["Finding attacks", "Average precision", "ROC-AUC", "Comments a second"],
            (
                (
                    name,
                    *(f"{how(y, score, sample_weight=weights):.3f}" for how in measures),
                    f"{len(sample) / took:,.0f}",
                )
                for name, (score, took) in contestants.items()
            ),
        )

    def languages(self) -> None:
        records, rows = datasets.records(self.folder / "translated-measure.ndjson.zst"), []
        for language in sorted({record["language"] for record in records}):
            chosen = [record for record in records if record["language"] == language]
            y = [self.labels.comments.get(datasets.digest(r["id"])) == "attack" for r in chosen]
            english, theirs = (
                roc_auc_score(y, self.hostility([record[side] for record in chosen])[:, 0])
                for side in ("english", "text")
            )
            figures = (f"{x:.3f}" for x in (english, theirs, english - theirs))
            rows.append((language, len(y), sum(y), *figures))
        head = ["Comments", "Attacks", "`attack` ROC-AUC in English", "Translated", "Gap"]
        table(["Language", *head], rows)

    def toxicity(self) -> None:
        rows = []
        for name in datasets.TOXIC:
            texts, y = datasets.toxic_texts(self.folder, name, "test")
            ours = self.ours.score(texts)
            scores = ours[:, self.columns[3]], self.detoxify(texts)[:, 0], ours[:, ANGER]
            rows.append((name, len(y), *(f"{roc_auc_score(y, score):.3f}" for score in scores)))
        table(["ROC-AUC, held-out fifth", "Texts", "`toxicity`", "toxic-bert", "`anger`"], rows)

    def hatecheck(self) -> None:
        records = datasets.public(self.folder, "hatecheck")
        texts, tests = [r["text"] for r in records], np.array([r["test"] for r in records])
        over = self.hostility(texts) >= self.cuts
        flags = np.column_stack([over[:, 2], over.any(1), self.detoxify(texts)[:, 0] >= 0.5])
        table(
            ["HateCheck", "Texts", "Over on `abuse`", "Over on any score", "toxic-bert over 0.5"],
            (
                (
                    f"`{test}`",
                    (tests == test).sum(),
                    *(f"{x:.1%}" for x in flags[tests == test].mean(0)),
                )
                for test in dict.fromkeys(tests)
            ),
        )

    def behaviour(self) -> None:
        cases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
        rows = []
        for name, groups in cases.items():
            cells = dict.fromkeys(("harmless", "hostile"), "")
            for label, texts in groups.items():
                right = (self.hostility(texts) >= self.cuts)[:, :3].any(1) == (label == "hostile")
                cells[label] = f"{right.sum()} of {len(right)}"
            rows.append((name, *cells.values()))
        table(["Behaviour", "Harmless, read as harmless", "Hostile, read as hostile"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hostility", type=Path, help="with threads/, public/ and the translations")
    parser.add_argument("dump", help="the comments that threads/measure.ndjson labels")
    parser.add_argument("--model", type=Path, default=SHIPPED)
    parser.add_argument("--share", type=float, default=1 / 8, help="of the comments for toxic-bert")
    arguments = parser.parse_args()
    contest = Contest(arguments.model, arguments.hostility)
    print(f"{contest.ours.network.name} on {processor()}, {cores()} cores.")
    contest.threads(arguments.dump, arguments.share)
    contest.languages()
    contest.toxicity()
    contest.hatecheck()
    contest.behaviour()


if __name__ == "__main__":
    main()
