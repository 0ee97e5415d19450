"""Scores a file of comments."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import BinaryIO

import msgspec

from hackles.models.emotion.scorer import Pending, load_scorer
from hackles.runners.settings import Settings
from hackles.schemas.emotions import EMOTIONS
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.schemas.raw import parse_line, text_of
from hackles.streams.dumps import PROBATION
from hackles.streams.lines import display_name, read_lines

_Row = msgspec.defstruct("_Row", ["id", *EMOTIONS], gc=False)
_encode = msgspec.json.Encoder().encode_lines


def score_file(
    path: str, settings: Settings, out: BinaryIO, complain: Callable[[str], None]
) -> int:
    """Writes a line for each good line, complains of each bad one, and returns their number."""
    scorer, name = load_scorer(settings.model, settings.device), display_name(path)

    def write(ids: list[str | int], scores: Pending) -> None:
        rows = scores().astype(float).round(4).tolist()
        out.write(_encode([_Row(id_, *row) for id_, row in zip(ids, rows, strict=True)]))
        out.flush()

    good, bad = 0, 0
    problems: list[str] = []
    writing: Future[None] | None = None
    # With a thread to write, a pipe gets each answer without having to send the next line.
    with ThreadPoolExecutor(1) as writer:
        for lines in read_lines(path):
            ids, bodies = [], []
            for number, line in lines:
                try:
                    id_, body = _comment(line)
                except BadRecordError as error:
                    problems.append(f"{name}:{number}: {error}")
                else:
                    ids.append(id_)
                    bodies.append(body)
            good += len(ids)
            if not good:
                if len(problems) >= PROBATION:
                    break
                continue
            bad += len(problems)
            if problems:
                complain("\n".join(problems))
                problems.clear()
            written, writing = writing, writer.submit(write, ids, scorer.start(bodies))
            if written:
                written.result()
    if writing:
        writing.result()
    if problems:
        raise HacklesError(f"Found no JSON line with `id` and `body` ({problems[0]}).")
    return bad


def _comment(line: bytes) -> tuple[str | int, str]:
    record = parse_line(line)
    id_ = record.get("id")
    if not isinstance(id_, int):
        id_ = text_of(record, "id", escaped=False)
    return id_, text_of(record, "body", escaped=True)
