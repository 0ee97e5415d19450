"""The study as `results.json` and as tidy CSV tables."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from math import isnan
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from hackles.analysis.enough import TOO_LITTLE
from hackles.analysis.study.ablation import FOLDINGS, NO_SCORE
from hackles.analysis.study.results import Part, Study, hostility_gain
from hackles.streams.files.writers import guarded

POOLED = "(all)"
QUANTILES = {"p05": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95}


def write_results(study: Study, path: Path) -> None:
    def each(name: str, part: Part) -> dict[str, tuple[float, ...]]:
        if name in FOLDINGS:
            return {set_: part.scores.get((name, set_), NO_SCORE)[:3] for set_ in study.sets}
        return dict(zip(study.scores, zip(*part.measures[name][:3], strict=True), strict=True))

    def split(name: str, parts: dict[str, Part]) -> tuple[Any, Any]:
        found = {subreddit: each(name, part) for subreddit, part in parts.items()}
        return (
            {s: {key: _number(v[0]) for key, v in one.items()} for s, one in found.items()},
            {
                s: {key: list(map(_number, v[1:])) for key, v in one.items()}
                for s, one in found.items()
            },
        )

    results: dict[str, Any] = {"settings": study.choices, "intervals": {}, "pooled": {}}
    results["dataset"] = {name: part.dataset for name, part in study.subreddits.items()}
    for name in (*study.pooled.measures, *FOLDINGS):
        skipped = name in FOLDINGS and not study.ablated
        results[name], results["intervals"][name] = split(name, {} if skipped else study.subreddits)
    for name in study.pooled.measures:
        results["pooled"][name] = split(name, {POOLED: study.pooled})[0][POOLED]
    gains = {folding: hostility_gain(study, folding)[:3] for folding in FOLDINGS}
    results["hostility_gain"] = {folding: _ranged(*gain) for folding, gain in gains.items()}
    path.write_bytes(msgspec.json.format(msgspec.json.encode(results), indent=1) + b"\n")


def write_tables(study: Study, folder: Path) -> None:
    parts = study.subreddits | {POOLED: study.pooled}
    tables = {
        "dataset": ({"subreddit": name} | part.dataset for name, part in parts.items()),
        "measures": measure_rows(parts, study.scores),
        "discussion_tone": _tones(parts, study.scores),
        "ablation": _ablation(study),
    }
    for name, rows in tables.items():
        _write(folder / f"{name}.csv", rows)


def measure_rows(parts: dict[str, Part], scores: Sequence[str]) -> Iterator[dict[str, Any]]:
    for subreddit, part in parts.items():
        for name, estimate in part.measures.items():
            for emotion, value, low, high in zip(scores, *estimate[:3], strict=True):
                yield {"subreddit": subreddit, "measure": name, "emotion": emotion} | _ranged(
                    value, low, high, controversial=estimate.controversial
                )


def _tones(parts: dict[str, Part], scores: Sequence[str]) -> Iterator[dict[str, Any]]:
    for subreddit, part in parts.items():
        for kind, name in ((1, "controversial"), (0, "other")):
            for emotion, tones in zip(scores, part.tones.T, strict=True):
                column = tones[(part.kinds == kind) & ~np.isnan(tones)]
                row = {"subreddit": subreddit, "discussions": name, "emotion": emotion}
                values = column if len(column) else [np.nan]
                figures = np.mean(values), *np.quantile(values, list(QUANTILES.values()))
                named = dict(zip(("mean", *QUANTILES), map(_number, figures), strict=True))
                yield row | {"count": len(column)} | named


def _ablation(study: Study) -> Iterator[dict[str, Any]]:
    for subreddit, part in study.subreddits.items() if study.ablated else ():
        for folding, folds in zip(FOLDINGS, ("comment", "thread"), strict=True):
            for set_ in study.sets:
                row = {"subreddit": subreddit, "set": set_, "folds_by": folds}
                yield row | _ranged(*part.scores.get((folding, set_), NO_SCORE)[:3])


def _ranged(value: float, low: float, high: float, **more: int) -> dict[str, Any]:
    return {
        "value": _number(value),
        "low": _number(low),
        "high": _number(high),
        **more,
        "note": TOO_LITTLE * isnan(low),
    }


def _number(value: float) -> float | None:
    return None if isnan(value) else round(float(value), 8)


def _write(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    path.unlink(missing_ok=True)  # a table of an earlier run must not pass for this one's
    if listed := list(rows):
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, listed[0])
            writer.writeheader()
            writer.writerows(r | {"subreddit": guarded(r["subreddit"])} for r in listed)
