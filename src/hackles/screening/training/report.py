"""How well a model screens posts that it was not trained on."""

import msgspec
import numpy as np
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from hackles.models.forecast.metrics import Flags
from hackles.schemas.models import Numbers, Whole
from hackles.screening.model.outcomes import Thresholds, for_recall
from hackles.screening.records import JUDGEMENTS


class Cut(msgspec.Struct):
    recall: float
    precision: float


class ModelFigures(msgspec.Struct):
    """For telling the first label from the others."""

    model: str
    roc_auc: float
    at_recall: Cut
    """At the threshold that reaches the chosen recall on these very posts."""
    at_threshold: Cut
    """At the threshold from the validation posts."""


class LabelOutcomes(msgspec.Struct):
    label: str
    posts: int
    median_probability: float | None
    outcomes: dict[str, int]


class Evaluation(msgspec.Struct):
    posts: int
    models: list[ModelFigures]
    labels: list[LabelOutcomes]
    violating: Cut
    """Of the outcome `violating`, for the last label."""


class Report(msgspec.Struct):
    model: str
    encoders: str
    training_posts: int
    recall: float
    thresholds: Thresholds
    validation: Evaluation
    test: Evaluation | None


def figures(
    model: str, chances: Numbers, flags: Flags, recall: float, threshold: float
) -> ModelFigures:
    at_recall = cut(flags, chances >= for_recall(chances, flags, recall))
    area = float(roc_auc_score(flags, chances))
    return ModelFigures(model, area, at_recall, cut(flags, chances >= threshold))


def cut(flags: Flags, chosen: Flags) -> Cut:
    return Cut(*(float(f(flags, chosen, zero_division=0)) for f in (recall_score, precision_score)))


def label_outcomes(label: str, chances: Numbers, thresholds: Thresholds) -> LabelOutcomes:
    counts: Whole = np.bincount(thresholds.ranks(chances), minlength=len(JUDGEMENTS))
    median = float(np.median(chances)) if len(chances) else None
    return LabelOutcomes(
        label, len(chances), median, dict(zip(JUDGEMENTS, counts.tolist(), strict=True))
    )
