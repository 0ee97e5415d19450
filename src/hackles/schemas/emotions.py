"""The paper's ten emotion clusters, and how public label sets map onto them."""

from typing import Final

GOEMOTIONS: Final = {
    "anger": ("anger", "annoyance", "disgust"),
    "sadness": ("embarrassment", "remorse", "sadness", "grief"),
    "love": ("admiration", "love"),
    "optimism": ("optimism",),
    "joy": ("joy", "excitement"),
    "pride": ("pride",),
    "fear": ("fear", "nervousness"),
    "amusement": ("amusement",),
    "other_positive": ("approval", "caring", "desire", "gratitude", "relief"),
    "other_negative": ("disappointment", "disapproval"),
}
SEMEVAL: Final = {
    "anger": ("anger", "disgust"),
    "sadness": ("sadness",),
    "love": ("love",),
    "optimism": ("optimism",),
    "joy": ("joy",),
    "fear": ("fear", "pessimism"),
    "other_positive": ("trust",),
}

EMOTIONS: Final = tuple(GOEMOTIONS)
POSITIVE: Final = ("love", "optimism", "joy", "pride", "other_positive")
NEGATIVE: Final = ("anger", "sadness", "fear", "other_negative")
ANGER: Final = EMOTIONS.index("anger")

UNIT: Final = 10_000
"""Scores are stored as whole ten-thousandths, whose sums do not depend on their order."""
