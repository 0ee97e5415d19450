"""Posts through the pretrained encoders, which no community's training changes."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL.Image import Image

from hackles.models.text.card import SHIPPED, read_card
from hackles.models.text.cpu import CpuNetwork
from hackles.models.text.scorer import Matrix, Network, encode
from hackles.screening.model.tags import fold, tags_of
from hackles.screening.model.vision import ImageEncoder, Vision

TEXT_ENCODER = Path(__file__).parent / "text_encoder"
"""Screening's own, which never changes: users' trained models and stored vectors depend on it."""
LONGEST_TEXT = 10_000
LONGEST_TITLE = 300  # Reddit's


class ImagePost(NamedTuple):
    image: Image | None
    text: str
    tags: Sequence[str] = ()

    def all_tags(self) -> list[str]:
        """The given tags, and the words of as much of the text as could be its title."""
        return tags_of(self.text[:LONGEST_TITLE], " ".join(self.tags))


class Encoders:
    def __init__(self, graph: Path, image: ImageEncoder) -> None:
        self.graph, self.image = graph, image
        text = read_card(TEXT_ENCODER)
        self.text_name = text.name
        self.name = f"{image.name} + {text.name}"
        self.widths: tuple[int, int] = image.width, text.encoder["hidden_size"]

    def encode(self, posts: Sequence[ImagePost]) -> Matrix:
        """For each post, its image's vector and then its text's; zeros for one that it lacks."""
        images, texts = (np.zeros((len(posts), width), np.float32) for width in self.widths)
        if pictures := {row: post.image for row, post in enumerate(posts) if post.image}:
            images[list(pictures)] = self._vision.vectors(list(pictures.values()))
        folded = (fold(post.text[:LONGEST_TEXT]) for post in posts)
        if written := {row: text for row, text in enumerate(folded) if text}:
            # Unlike a comment's tone, a guideline covers what is quoted too: no `own_words`.
            windows = self._reader.split(list(written.values()))
            texts[list(written)] = encode(self._reader, windows)().vectors()
        return np.hstack([images, texts])

    @cached_property
    def _vision(self) -> Vision:
        return Vision(self.graph, self.image)

    @cached_property
    def _reader(self) -> Network:
        return CpuNetwork(TEXT_ENCODER, vocabulary=SHIPPED)
