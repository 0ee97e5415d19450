"""Scores the texts that are sent to `POST /v1/score`."""

from functools import cache
from typing import TYPE_CHECKING

from hackles.app.settings import Settings
from hackles.streams.push.scoring import ScoreTexts, TextScores
from hackles.streams.reddit.placeholders import words_of

if TYPE_CHECKING:
    from hackles.models.text.scorer import Scorer


def text_scorer(settings: Settings) -> ScoreTexts:
    """For one thread at a time. It has a model of its own, so ingesting never waits in line."""

    @cache
    def scorer() -> "Scorer":
        from hackles.models.text.loading import load_scorer  # a listener may never need one

        return load_scorer(settings.model, settings.device)

    def score(texts: list[str | None]) -> TextScores:
        model = scorer()
        rows = model.score([words_of(text) if text else None for text in texts])
        named = [
            dict(zip(model.outputs, row, strict=True))
            for row in rows.astype(float).round(4).tolist()
        ]
        return TextScores(model.emotion_model.name, named)

    return score
