"""The emotion model's quality, as shipped: the figures in the model card."""

import argparse
import tomllib
from pathlib import Path

import numpy as np
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score

from benchmarks.common import table
from hackles.models.text.loading import load_scorer
from hackles.models.text.recipe import corpora, metrics
from hackles.models.text.scorer import Scorer
from hackles.schemas.emotions import ANGER, EMOTIONS

BINS = 15


def calibration_error(labels: np.ndarray, scores: np.ndarray) -> float:
    observed, predicted = calibration_curve(labels, scores, n_bins=BINS, strategy="quantile")
    return float(np.abs(observed - predicted).mean())


def goemotions(scorer: Scorer, folder: Path, split: str, thresholds: np.ndarray) -> None:
    texts, labels = corpora.goemotions(folder, split)
    scores = scorer.score(texts)
    errors = [calibration_error(labels[:, n], scores[:, n]) for n in range(len(EMOTIONS))]
    figures = np.column_stack(
        [metrics.f1(labels, scores, thresholds), metrics.roc_auc(labels, scores), errors]
    )
    rows = [
        (
            name,
            f"{labels[:, n].sum():.0f}",
            f"{thresholds[n]:.2f}",
            *(f"{x:.3f}" for x in figures[n]),
        )
        for n, name in enumerate(EMOTIONS)
    ]
    rows.append(("macro", "", "", *(f"{x:.3f}" for x in figures.mean(0))))
    head = [f"GoEmotions {split}", "Comments", "Threshold", "F1", "ROC-AUC", "Calibration error"]
    table(head, rows)


def languages(scorer: Scorer, folder: Path) -> None:
    unseen = corpora.held_out(folder)
    is_english = corpora.english_test(corpora.goemotions(folder, "train").texts)
    # A stock phrase can also translate an original that training saw in other languages.
    unseen = unseen - {
        corpora.sentence_key(translation)
        for language in corpora.LANGUAGES
        for original, translation in corpora.translations(folder, language)
        if corpora.sentence_key(original) not in unseen
    }
    rows = []
    for language in corpora.LANGUAGES:
        texts, labels = corpora.xed(folder, language)
        angry = dict(zip(texts, labels[:, corpora.XED_ANGER].max(1), strict=True))
        pairs = {
            translation: original
            for original, translation in corpora.translations(folder, language)
            if translation in angry
            and is_english(original)
            and {corpora.sentence_key(original), corpora.sentence_key(translation)} <= unseen
        }
        truth = [angry[translation] for translation in pairs]
        english, theirs = (
            roc_auc_score(truth, scorer.score(list(side))[:, ANGER])
            for side in (pairs.values(), pairs)
        )
        rows.append(
            (language, len(pairs), *(f"{x:.3f}" for x in (english, theirs, english - theirs)))
        )
    table(["Held-out XED", "Sentences", "Anger ROC-AUC in English", "In the language", "Gap"], rows)


def behaviour(scorer: Scorer, threshold: float) -> None:
    cases = tomllib.loads(Path(__file__).with_name("behaviour.toml").read_text("utf-8"))
    identity, rows = cases.pop("identity"), []
    for name, groups in cases.items():
        right = {
            label: (scorer.score(texts)[:, ANGER] >= threshold) == (label == "angry")
            for label, texts in groups.items()
        }
        cells = (
            f"{right[k].sum()} of {len(right[k])}" if k in right else "" for k in ("calm", "angry")
        )
        rows.append((name, *cells))
    table(["Behaviour", "Calm, read as calm", "Angry, read as angry"], rows)

    terms = identity["terms"]
    anger = np.array(
        [scorer.score([t.format(term) for term in terms])[:, ANGER] for t in identity["templates"]]
    )
    first, second = np.triu_indices(len(terms), 1)
    gaps = np.abs(anger[:, first] - anger[:, second])
    flips = (anger[:, first] >= threshold) != (anger[:, second] >= threshold)
    lift = (anger - np.median(anger, 1, keepdims=True)).mean(0)
    worst = ", ".join(f"{terms[n]} +{lift[n]:.3f}" for n in lift.argsort()[::-1][:3])
    table(
        ["Identity pairs", "Mean gap in anger", "Largest", "Cross the threshold", "Raised most"],
        [
            (
                f"{gaps.size:,}",
                f"{gaps.mean():.3f}",
                f"{gaps.max():.3f}",
                f"{flips.mean():.1%}",
                worst,
            )
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="with goemotions/, xed/ and parallel/")
    parser.add_argument("--model")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    arguments = parser.parse_args()
    scorer = load_scorer(arguments.model)
    dev = corpora.goemotions(arguments.corpora, "dev")
    scores = scorer.score(dev.texts)
    thresholds = metrics.expected_thresholds(scores[:, metrics.TEN])
    print(scorer.emotion_model.name)
    goemotions(scorer, arguments.corpora, arguments.split, thresholds)
    texts, labels = corpora.goemotions(arguments.corpora, arguments.split)
    usual = metrics.f1(labels, scorer.score(texts), metrics.best_thresholds(dev.labels, scores))
    print(f"\nWith the thresholds that have the best observed F1 on dev: {usual.mean():.3f}")
    if arguments.split == "test":
        languages(scorer, arguments.corpora)
        behaviour(scorer, thresholds[ANGER])


if __name__ == "__main__":
    main()
