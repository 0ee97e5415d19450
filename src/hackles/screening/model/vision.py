"""A pretrained image encoder, in int8 on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image

from hackles.models.runtime import open_graph
from hackles.models.text.devices import cores
from hackles.models.text.scorer import Matrix


class ImageEncoder(msgspec.Struct, frozen=True):
    name: str
    """Its id, the side of the pictures that it sees, and a digest of its weights."""
    side: int
    width: int


def shrunk(image: Image.Image, side: int) -> Image.Image:
    """All of the picture, squeezed into a square: a crop would leave margins to hide things in."""
    return image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3)


class Vision:
    def __init__(self, graph: Path, encoder: ImageEncoder) -> None:
        self._session, self.encoder = open_graph(graph), encoder

    def vectors(self, images: Sequence[Image.Image]) -> Matrix:
        """One picture a call: int8 scales come from the input, so batch-mates would change it."""
        with ThreadPoolExecutor(cores(), "vision") as pool:
            vectors = list(pool.map(self._vector, images))
        return np.array(vectors, np.float32).reshape(len(images), self.encoder.width)

    def _vector(self, image: Image.Image) -> Matrix:
        pixels = np.asarray(shrunk(image, self.encoder.side).convert("RGB"), np.float32)
        return np.asarray(self._session.run(None, {"pixels": pixels[None]})[0][0])
