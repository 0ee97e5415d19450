"""The folder that holds the starter models. Reading its card needs no heavy import."""

import json
from pathlib import Path
from typing import Any

SHIPPED = Path(__file__).parent / "weights"
CARD, HEADS_FILE, TREES = "starter.json", "heads.safetensors", "starter.txt"


def read_card(folder: Path = SHIPPED) -> dict[str, Any]:
    return dict(json.loads((folder / CARD).read_bytes()))
