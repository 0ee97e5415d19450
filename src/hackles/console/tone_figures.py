"""What is usual among rows of tone, and which of them stand out."""

from math import sqrt
from statistics import fmean
from typing import Any

from hackles.schemas.tables import Rows

PRIOR_COMMENTS = 20
"""In a ranking, each row counts as if it also had this many average comments."""


def _mean(rows: Rows, name: str) -> float | None:
    """Over the rows' comments."""
    known = [row for row in rows if row[name] is not None]
    return fmean([r[name] for r in known], [r["comments"] for r in known]) if known else None


def usual_tone(periods: Rows) -> dict[str, Any]:
    weights = [period["comments"] for period in periods]
    tones = zip(*(period["tone"] for period in periods), strict=True)
    variance = (_mean(periods, "squares") or 0) - (_mean(periods, "anger") or 0) ** 2
    for period in periods:
        del period["squares"]
    return {
        "usual": [fmean(values, weights) for values in tones],
        "usual_hostile": _mean(periods, "hostile"),
        "anger_spread": sqrt(max(0, variance)),
    }


def ranked(rows: Rows, name: str) -> Rows:
    """Highest first, but a few comments cannot put a row on top. A change counts either way."""
    prior = PRIOR_COMMENTS * (_mean(rows, name) or 0) if name in ("anger", "hostile") else 0

    def rank(row: dict[str, Any]) -> tuple[bool, bool, float]:
        total = row["comments"] * abs(row[name] or 0) + prior
        return row[name] is None, row["few"], -total / (row["comments"] + PRIOR_COMMENTS)

    return sorted(rows, key=rank)
