"""Scores a file of comments."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, BinaryIO

import msgspec

from hackles.app.settings import Settings
from hackles.models.text.loading import load_scorer
from hackles.models.text.scorer import Pending
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.streams.fields import text_of
from hackles.streams.files.dumps import PROBATION
from hackles.streams.files.records import sources
from hackles.streams.files.rows import is_escaped
from hackles.streams.files.unpacking import DamagedFileError
from hackles.streams.reddit.placeholders import words_of

_encode = msgspec.json.Encoder().encode_lines


def score_file(
    path: str, settings: Settings, out: BinaryIO, complain: Callable[[str], None]
) -> int:
    """Writes a line for each good record, complains of each bad one, and returns their number."""
    scorer = load_scorer(settings.model, settings.device)
    line = msgspec.defstruct("Line", ["id", *scorer.outputs], gc=False)

    def write(ids: list[str | int], scores: Pending) -> None:
        rows = scores().astype(float).round(4).tolist()
        out.write(_encode([line(id_, *row) for id_, row in zip(ids, rows, strict=True)]))
        out.flush()

    good, bad = 0, 0
    problems: list[str] = []
    writing: Future[None] | None = None
    # With a thread to write, a pipe gets each answer without having to send the next line.
    with ThreadPoolExecutor(1) as writer:
        for ids, bodies in _batches(path, problems):
            good += len(ids)
            if not good:
                if len(problems) >= PROBATION:
                    break
                continue
            bad += len(problems)
            if problems:
                complain("\n".join(problems))
                problems.clear()
            written, writing = (
                writing,
                writer.submit(write, ids, scorer.start(list(map(words_of, bodies)))),
            )
            if written:
                written.result()
    if writing:
        writing.result()
    if problems:
        raise HacklesError(f"Found no record with `id` and `body` ({problems[0]}).")
    return bad


def _batches(path: str, problems: list[str]) -> Iterator[tuple[list[str | int], list[str]]]:
    """Ids and bodies. What is wrong with the other records is added to `problems`."""
    for name, batches in sources(path):
        for batch in batches:
            ids, bodies = [], []
            try:
                for number, record, line in batch:
                    try:
                        if comment := _comment(record, line):
                            ids.append(comment[0])
                            bodies.append(comment[1])
                    except BadRecordError as error:
                        problems.append(f"{name}:{number}: {error}")
            except DamagedFileError:
                yield ids, bodies
                raise
            yield ids, bodies


def _comment(record: dict[str, Any] | BadRecordError, line: bytes) -> tuple[str | int, str] | None:
    """None for a post that came with its comments, as in a saved thread."""
    if isinstance(record, BadRecordError):
        raise record
    if "body" not in record and "title" in record and not line:
        return None
    id_ = record.get("id")
    if not isinstance(id_, int):
        id_ = text_of(record, "id", escaped=False)
    return id_, text_of(record, "body", escaped=is_escaped(record))
