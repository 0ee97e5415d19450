"""Comment bodies in, ten confidences each out."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hackles.models.emotion.markdown import own_words
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.errors import HacklesError
from hackles.schemas.events import GONE

Matrix = NDArray[np.float32]
Pending = Callable[[], Matrix]
"""Blocks until the scores are ready, and returns them."""


class Network(Protocol):
    name: str
    typical_anger: tuple[float, float]

    def split(self, texts: Sequence[str]) -> list[list[list[int]]]:
        """For each text, the windows of token ids that cover it."""

    def start(self, windows: list[list[int]]) -> Pending:
        """Begin to score the windows, and return without waiting."""


class Scorer:
    def __init__(self, network: Network) -> None:
        self.network = network

    def score(self, bodies: Sequence[str]) -> Matrix:
        """A row for each body. It is NaN if the body is gone, and 0 if it has no words of its own.

        A long body gets, for each emotion, the highest score of any of its windows.
        """
        return self.start(bodies)()

    def start(self, bodies: Sequence[str]) -> Pending:
        """As `score`, but the caller can work while the model runs."""
        gone = np.array([body.strip() in GONE for body in bodies], bool)
        texts = ["" if skip else own_words(body) for body, skip in zip(bodies, gone, strict=True)]
        split = self.network.split(texts) if texts else []
        windows = [window for parts in split for window in parts]
        counts = np.array([len(parts) for parts in split], int)
        pending = self.network.start(windows) if windows else None

        def finish() -> Matrix:
            scores = np.zeros((len(bodies), len(EMOTIONS)), np.float32)
            if pending:
                read = counts > 0
                scores[read] = np.maximum.reduceat(pending(), (counts.cumsum() - counts)[read])
            scores[gone] = np.nan
            return scores

        return finish


def load_scorer(model: str | None = None, device: str = "auto") -> Scorer:
    """`model` is a folder or a Hugging Face id; `device` is `auto`, `cpu` or `cuda`."""
    from hackles.models.emotion import bundle, devices

    folder = bundle.SHIPPED if model is None else Path(model).expanduser()
    device = devices.choose(device)
    if model is not None and not (folder / bundle.CARD).is_file():
        devices.require_extra("gpu", "A Hugging Face model")
        from hackles.models.emotion.hub import HubNetwork

        return Scorer(HubNetwork(str(folder) if folder.is_dir() else model, device))
    for name in (bundle.GRAPH, bundle.ENCODER, bundle.TABLE, bundle.PIECES):
        if not (folder / name).is_file():
            raise HacklesError(f"The model in {folder} lacks {name}.")
    if device == "cuda":
        from hackles.models.emotion.gpu import GpuNetwork

        return Scorer(GpuNetwork(folder, device))
    from hackles.models.emotion.cpu import CpuNetwork

    return Scorer(CpuNetwork(folder))
