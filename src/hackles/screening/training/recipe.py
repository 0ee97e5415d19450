"""From labelled posts to a model's folder and its report."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from hackles.screening.examples import PostExample
from hackles.screening.model import folder as files
from hackles.screening.model.encoders import Encoders
from hackles.screening.model.model import Screen
from hackles.screening.model.outcomes import Thresholds, for_recall
from hackles.screening.training import report
from hackles.screening.training.baselines import Predict, baselines, predictor
from hackles.screening.training.encoding import EncodedPosts, encoded, in_disguise
from hackles.screening.training.export import export_encoder
from hackles.screening.training.fit import TagVocabulary, fit

log = logging.getLogger(__name__)
FUSED = "fused"


class Course(NamedTuple):
    train: Sequence[PostExample]
    validation: Sequence[PostExample]
    test: Sequence[PostExample]
    """Only reported on. It may be empty."""
    labels: list[str]
    recall: float


def train_screen(course: Course, source: str, side: int, out: Path) -> report.Report:
    log.info("Preparing the image encoder %s", source)
    encoders = Encoders(out / files.GRAPH, export_encoder(source, side, out / files.GRAPH))
    log.info("Encoding %d posts", sum(map(len, course[:3])))
    train, validation, test = (encoded(part, course.labels, encoders) for part in course[:3])
    spellings = [train, in_disguise(train, course.train, encoders)]
    log.info("Fitting the model and its baselines")
    # The steps are so small that threads only wait for each other, and long on a busy machine.
    with threadpool_limits(1):
        vocabulary = TagVocabulary.learnt_from(train)
        weights = fit(spellings, validation, vocabulary)
        others = baselines(spellings, validation, vocabulary, weights)
    judge = _Judge({FUSED: predictor(weights)} | others, validation, course)
    names = encoders.image, encoders.text_name
    files.write(out, weights.tensors(), names, course.labels, judge.thresholds)
    found = report.Report(
        Screen.load(out).name,
        encoders.name,
        len(course.train),
        course.recall,
        judge.thresholds,
        judge.evaluate(validation),
        judge.evaluate(test) if course.test else None,
    )
    files.write_json(out / files.REPORT, found)
    return found


class _Judge:
    """Holds every model to a threshold from the validation posts."""

    def __init__(
        self, models: dict[str, Predict], validation: EncodedPosts, course: Course
    ) -> None:
        self.models, self.labels, self.recall = models, course.labels, course.recall
        chances = {name: predict(validation) for name, predict in models.items()}
        not_fine, worst = validation.ranks > 0, validation.ranks == validation.ranks.max()
        self.cuts = {name: for_recall(c, not_fine, self.recall) for name, c in chances.items()}
        self.thresholds = Thresholds.chosen(chances[FUSED], not_fine, worst, self.recall)

    def evaluate(self, posts: EncodedPosts) -> report.Evaluation:
        chances = {name: predict(posts) for name, predict in self.models.items()}
        fused, ranks = chances[FUSED], posts.ranks
        return report.Evaluation(
            len(ranks),
            [
                report.figures(n, c, ranks > 0, self.recall, self.cuts[n])
                for n, c in chances.items()
            ],
            [
                report.label_outcomes(label, fused[ranks == rank], self.thresholds)
                for rank, label in enumerate(self.labels)
            ],
            report.cut(ranks == len(self.labels) - 1, fused >= self.thresholds.violating),
        )
