"""A text model's card: its name, its outputs and its settings. Reading it needs no heavy import."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from hackles.schemas.emotions import EMOTIONS

SHIPPED = Path(__file__).parent / "weights"
CARD = "hackles.json"
EARLIER_MODELS = frozenset({"hackles-9387057a"})
"""Those of earlier releases. Their emotions were calibrated on the same data as today's."""


@dataclass
class ModelCard:
    name: str
    """Changes whenever the weights do."""
    encoder: dict[str, Any]
    """Arguments for `transformers.BertConfig`."""
    thresholds: dict[str, float]
    """For each output, the cut with the best expected F1 on the texts that calibrated it."""
    typical_anger: tuple[float, float]
    """Mean and standard deviation over Reddit comments."""
    outputs: Sequence[str] = EMOTIONS
    """The names of its scores, in the order that it gives them. The ten emotions come first."""


def read_card(folder: Path) -> ModelCard:
    return ModelCard(**json.loads((folder / CARD).read_bytes()))


def write_card(folder: Path, card: ModelCard) -> None:
    (folder / CARD).write_text(json.dumps(asdict(card), indent=2) + "\n")


@cache
def other_scores() -> tuple[str, ...]:
    """The names of the shipped model's scores that are not emotions."""
    return tuple(read_card(SHIPPED).outputs[len(EMOTIONS) :])
