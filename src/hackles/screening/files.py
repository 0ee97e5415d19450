"""Trains a screening model from files, and screens a file of posts."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, BinaryIO

import msgspec

from hackles.formatting import counted
from hackles.models.text.devices import cores, require_extra
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.screening.examples import Ids, PostExample, read_examples
from hackles.screening.model import folder as files
from hackles.screening.model.encoders import ImagePost
from hackles.screening.model.model import Screen
from hackles.screening.training.encoding import BATCH, erased, post_of
from hackles.streams.files.unpacking import display_name

if TYPE_CHECKING:
    from hackles.screening.training.report import Report

log = logging.getLogger(__name__)
MOST_PROBLEMS = 20


def train_from_files(
    paths: tuple[str, str, str | None],
    labels: list[str],
    recall: float,
    encoder: tuple[str, int],
    out: Path,
) -> "Report":
    """`paths` are for training, validation and perhaps a test; `encoder` is a source and a side."""
    require_extra("screen", "Training a screening model")
    train, validation, test = (_checked(path, labels) if path else [] for path in paths)
    if shared := {post.id for post in train} & {post.id for post in (*validation, *test)}:
        log.warning(
            "The training file shares %s with a file that it is measured on. If they are the same "
            "posts, the figures flatter and the thresholds are too high.",
            counted(len(shared), "id"),
        )
    with _staged(out) as folder:
        from hackles.screening.training.recipe import Course, train_screen

        return train_screen(Course(train, validation, test, labels, recall), *encoder, folder)


def _checked(path: str, labels: Sequence[str]) -> list[PostExample]:
    """Every mistake in a file is found at once, and before the slow work."""
    examples, ids, problems = list(read_examples(path, labelled=True)), Ids(), []
    for example in examples:
        try:
            ids.check(example)
            example.rank(labels)
            if not erased(example):
                post_of(example, 1)
        except BadRecordError as error:
            problems.append(f"{example.place}: {error}")
    if problems:
        more = [f"And {len(problems) - MOST_PROBLEMS:,} more."] * (len(problems) > MOST_PROBLEMS)
        raise HacklesError("\n".join(problems[:MOST_PROBLEMS] + more))
    _check_labels(path, {example.rank(labels) for example in examples}, labels)
    return examples


def _check_labels(path: str, ranks: set[int], labels: Sequence[str]) -> None:
    if absent := [label for rank, label in enumerate(labels) if rank not in ranks]:
        problem = f"{display_name(path)} has no post labelled {' or '.join(absent)}."
        if 0 not in ranks or len(ranks) < 2:
            raise HacklesError(problem)
        log.warning("%s", problem)


@contextmanager
def _staged(out: Path) -> Iterator[Path]:
    """A model that is there already stays whole until the new one is."""
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".training-", dir=out) as scratch:
        yield Path(scratch)
        for name in files.FILES:
            os.replace(Path(scratch, name), out / name)


def screen_file(path: str, screen: Screen, out: BinaryIO, complain: Callable[[str], None]) -> int:
    """Writes a line for every row, complains of each bad one, and returns their number."""
    examples, ids, bad = read_examples(path, labelled=False), Ids(), 0
    lines: list[_Line] = []
    while batch := list(islice(examples, BATCH)):
        posts, errors = _opened(batch, ids, screen.card.image_encoder.side)
        chances = screen.probabilities(screen.encode(posts))
        answers = zip(chances.round(4).tolist(), screen.outcomes(chances), strict=True)
        lines = [
            _Line(e.id, None, None, errors[e]) if e in errors else _Line(e.id, *next(answers))
            for e in batch
        ]
        out.write(msgspec.json.Encoder().encode_lines(lines))
        out.flush()
        for example, error in errors.items():
            complain(f"{example.place}: {error}")
        bad += len(errors)
    if not lines:
        complain(f"{display_name(path)} has no posts.")
    return bad


class _Line(msgspec.Struct, omit_defaults=True):
    id: str
    probability: float | None
    outcome: str | None
    error: str | None = None


def _opened(
    examples: Sequence[PostExample], ids: Ids, side: int
) -> tuple[list[ImagePost], dict[PostExample, str]]:
    """The posts that can be read, and what is wrong with the others."""
    posts, errors = [], {}
    with ThreadPoolExecutor(cores(), "decoder") as pool:
        for example, post in [(e, pool.submit(post_of, e, side)) for e in examples]:
            try:
                ids.check(example)
                posts.append(post.result())
            except BadRecordError as error:
                errors[example] = str(error)
    return posts, errors
