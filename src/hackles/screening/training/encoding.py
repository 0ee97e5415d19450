"""Labelled posts, through the pretrained encoders."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from hackles.models.text.scorer import Matrix
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.schemas.models import Numbers
from hackles.screening.examples import PostExample
from hackles.screening.model.encoders import Encoders, ImagePost
from hackles.screening.model.lexicon import Tags
from hackles.screening.model.pictures import LARGEST_BYTES, open_picture
from hackles.screening.model.vision import shrunk
from hackles.screening.model.weights import TAG_COLUMNS, Weights
from hackles.screening.training.disguise import disguised

BATCH = 64
DISGUISED_SHARE = 0.3


class EncodedPosts(NamedTuple):
    images: Matrix
    texts: Matrix
    tags: Sequence[Tags]
    ranks: NDArray[np.int64]
    """Each label's place, from 0 for fine."""

    def logits(self, weights: Weights) -> Numbers:
        rows = weights.rows(np.hstack([self.images, self.texts]), self.tags)
        return weights.read(rows)[0].astype(float)

    def without_images(self) -> "EncodedPosts":
        return self._replace(images=np.zeros_like(self.images))

    def without_words(self) -> "EncodedPosts":
        return self._replace(texts=np.zeros_like(self.texts), tags=[()] * len(self.tags))


def post_of(example: PostExample, side: int) -> ImagePost:
    if not (example.image or example.text or example.tags):
        raise BadRecordError("The post has no image, text or tags.")
    image = None
    if example.image:
        image = shrunk(open_picture(example.image_bytes(LARGEST_BYTES + 1), 2 * side), side)
    return ImagePost(image, example.text, example.tags.split())


@contextmanager
def naming(example: PostExample) -> Iterator[None]:
    try:
        yield
    except BadRecordError as error:
        raise HacklesError(f"{example.place}: {error}") from error


def erased(example: PostExample) -> bool:
    return bool(example.vector) and not (example.image or example.text)


def encoded(
    examples: Sequence[PostExample], labels: Sequence[str], encoders: Encoders
) -> EncodedPosts:
    vectors = np.zeros((len(examples), sum(encoders.widths)), np.float32)
    tags: list[Tags] = [()] * len(examples)
    whole = []
    for row, example in enumerate(examples):
        if erased(example):
            with naming(example):
                vectors[row] = _kept_vector(example, encoders)
        else:
            whole.append(row)
    for start in tqdm(range(0, len(whole), BATCH), "Encoding", unit_scale=BATCH, disable=None):
        rows = whole[start : start + BATCH]
        posts = [post_of(examples[row], encoders.image.side) for row in rows]
        vectors[rows] = encoders.encode(posts)
        for row, post in zip(rows, posts, strict=True):
            tags[row] = post.all_tags()
    images, texts = np.hsplit(vectors, [encoders.image.width])
    return EncodedPosts(
        images, texts, tags, np.array([example.rank(labels) for example in examples])
    )


def in_disguise(
    encoded: EncodedPosts, examples: Sequence[PostExample], encoders: Encoders
) -> EncodedPosts:
    """The same posts, with look-alikes in their words."""
    random, texts, tags = Random(0), encoded.texts.copy(), list(encoded.tags)
    posts = {
        row: ImagePost(None, disguised(example.text, DISGUISED_SHARE, random), example.tags.split())
        for row, example in enumerate(examples)
        if example.text
    }
    texts[list(posts)] = encoders.encode(list(posts.values()))[:, encoders.image.width :]
    for row, post in posts.items():
        tags[row] = post.all_tags()
    return encoded._replace(texts=texts, tags=tags)


def _kept_vector(example: PostExample, encoders: Encoders) -> Matrix:
    if example.encoders != encoders.name:
        raise BadRecordError(
            f"The vector was made by {example.encoders or 'encoders that are not named'}, but "
            f"this run uses {encoders.name}. Give the same --encoder and --side, or drop the row."
        )
    numbers = example.numbers()
    if len(numbers) != sum(encoders.widths) + TAG_COLUMNS or not np.isfinite(numbers).all():
        raise BadRecordError("The vector is cut short or damaged.")
    return numbers[:-TAG_COLUMNS]
