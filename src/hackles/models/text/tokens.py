"""Text to windows of token ids."""

import re
from collections.abc import Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from hackles.models.text.windows import Windows, cut

WINDOW = 64
"""The most tokens that the model reads at once, its start token included."""
START = 1
_CAPITALS = re.compile(r"[A-ZÀ-ÖØ-Þ][A-ZÀ-ÖØ-Þ]+")
_SHOUT_LETTERS = 8


class Tokenizer:
    def __init__(self, path: Path) -> None:
        self.pieces = SentencePieceProcessor(model_file=str(path))

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self.pieces.encode([_without_capitals(text) for text in texts]))

    def split(self, texts: Sequence[str]) -> Windows:
        return cut(self.encode(texts), WINDOW, [START])


def _without_capitals(text: str) -> str:
    """The vocabulary spells words in capitals letter by letter, so one mark stands for shouting."""
    runs = _CAPITALS.findall(text)
    if not runs:
        return text
    text = _CAPITALS.sub(lambda run: run[0].lower(), text)
    return f"{text} ▲" if sum(map(len, runs)) >= _SHOUT_LETTERS else text
