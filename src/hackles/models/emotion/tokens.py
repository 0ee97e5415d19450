"""Text to windows of token ids."""

import re
from collections.abc import Sequence
from pathlib import Path

from sentencepiece import SentencePieceProcessor

WINDOW = 64
"""The most tokens that the model reads at once, its start token included."""
START = 1
_CAPITALS = re.compile(r"[A-ZÀ-ÖØ-Þ]{2,}")
_SHOUT_LETTERS = 8


class Tokenizer:
    def __init__(self, path: Path) -> None:
        self.pieces = SentencePieceProcessor(model_file=str(path))

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self.pieces.encode([_without_capitals(text) for text in texts]))

    def split(self, texts: Sequence[str]) -> list[list[list[int]]]:
        return [[[START, *part] for part in windows(ids, WINDOW - 1)] for ids in self.encode(texts)]


def windows(ids: list[int], size: int) -> list[list[int]]:
    """All of `ids`, in the fewest even parts of at most `size`."""
    total = len(ids)
    if total <= size:
        return [ids] if ids else []
    parts = -(-total // size)
    return [ids[total * part // parts : total * (part + 1) // parts] for part in range(parts)]


def _without_capitals(text: str) -> str:
    """The vocabulary spells words in capitals letter by letter, so one mark stands for shouting."""
    runs = _CAPITALS.findall(text)
    if not runs:
        return text
    text = _CAPITALS.sub(lambda run: run[0].lower(), text)
    return f"{text} ▲" if sum(map(len, runs)) >= _SHOUT_LETTERS else text
