"""Scores the texts in a file."""

import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Any, BinaryIO, NamedTuple

import msgspec

from hackles.models.text.scorer import Pending, Scorer
from hackles.schemas.errors import BadRecordError, HacklesError
from hackles.streams.fields import text_of
from hackles.streams.files.dumps import PROBATION
from hackles.streams.files.records import OpenFile, sources
from hackles.streams.files.spool import Spool
from hackles.streams.files.unpacking import DamagedFileError, display_name
from hackles.streams.files.writers import WRITERS
from hackles.streams.reddit.placeholders import words_of
from hackles.streams.reddit.saved.cells import is_escaped
from hackles.streams.reddit.saved.dumps import new_reading
from hackles.streams.reddit.saved.nesting import without_replies

Row = dict[str, Any]
_encode = msgspec.json.Encoder().encode_lines


class ScoreRequest(NamedTuple):
    path: str
    columns: Mapping[str, str]
    form: str = "jsonl"
    keep: bool = False
    """Whether the input's columns stand before the scores."""


def score_file(
    request: ScoreRequest, scorer: Scorer, out: BinaryIO, say: Callable[[str], None]
) -> int:
    """Writes a row for each good record, tells of each bad one, and returns their number."""
    texts = _FileTexts(request, scorer.outputs, say)

    def write_lines(rows: list[Row]) -> None:
        out.write(_json_lines(rows))
        out.flush()

    if request.form == "jsonl":
        _score(texts, scorer, write_lines)
        return texts.bad
    with closing(Spool(dict.fromkeys(scorer.outputs, "Float64"))) as spool:
        try:
            _score(texts, scorer, spool.add)
        finally:
            if spool.size or not texts.has_problems:
                WRITERS[request.form](spool.blocks(), out)
    return texts.bad


def _score(texts: "_FileTexts", scorer: Scorer, write: Callable[[list[Row]], None]) -> None:
    def finish(rows: list[Row], pending: Pending) -> None:
        for row, scores in zip(rows, pending().astype(float).round(4).tolist(), strict=True):
            row.update(zip(scorer.outputs, scores, strict=True))
        write(rows)

    writing: Future[None] | None = None
    # With a thread to write, a pipe gets each answer without having to send the next line.
    with ThreadPoolExecutor(1) as writer:
        for rows, words in texts.batches():
            written, writing = writing, writer.submit(finish, rows, scorer.start(words))
            if written:
                written.result()
    if writing:
        writing.result()


class _FileTexts:
    """A file's texts, each with the start of its row of output."""

    def __init__(
        self, request: ScoreRequest, outputs: tuple[str, ...], say: Callable[[str], None]
    ) -> None:
        self._request, self._outputs, self._say = request, outputs, say
        self._problems: list[str] = []
        self._good = self.bad = self._posts = self._last = 0

    @property
    def has_problems(self) -> bool:
        return bool(self._problems or self._posts)

    def batches(self) -> Iterator[tuple[list[Row], list[str | None]]]:
        request, advice = self._request, ""
        reading = new_reading(columns=request.columns, texts_only=True)
        with closing(sources(request.path, reading.new_finder, whole=request.keep)) as files:
            for source in files:
                yield from self._from(source)
                reading.note(source.finder)
                advice = advice or source.finder.advice()
        if not self._good and self.has_problems:
            cause = advice or (f"{self._problems[0]}." if self._problems else "It has only posts.")
            raise HacklesError(f"{display_name(request.path)} has no text to score. {cause}")
        skipped = [f"Posts are not scored: it has {self._posts:,}."] * bool(self._posts)
        for note in reading.notes() + skipped:
            self._say(note)

    def _from(self, source: OpenFile) -> Iterator[tuple[list[Row], list[str | None]]]:
        self._last = 0
        for batch in source.batches:
            rows: list[Row] = []
            words: list[str | None] = []
            try:
                for number, record, _, given in batch:
                    try:
                        if (found := self._read(number, record, given)) is not None:
                            rows.append(found[0])
                            words.append(found[1])
                    except BadRecordError as error:
                        self._problems.append(f"{source.name}:{number}: {error}")
            except DamagedFileError:
                yield rows, words
                raise
            if self._good and self._problems:
                self.bad += len(self._problems)
                self._say("\n".join(self._problems))
                self._problems.clear()
            if len(self._problems) >= PROBATION:
                return
            if rows:
                yield rows, words

    def _read(
        self, number: int, record: Row | BadRecordError, given: Mapping[str, Any]
    ) -> tuple[Row, str | None] | None:
        # Rows are numbered by line, but one line of JSON may hold many.
        self._last = max(number, self._last + 1)
        if isinstance(record, BadRecordError):
            raise record
        if "body" not in record and "title" in record:
            self._posts += 1
            if not self._request.keep:
                return None
            text = None
        else:
            text = _words(record)
            self._good += 1
        id_ = record.get("id")
        if not isinstance(id_, int):
            id_ = text_of(record, "id", escaped=False) if id_ else self._last
        if not self._request.keep:
            return {"id": id_}, text
        kept = {
            f"input_{name}" if name in self._outputs else name: value
            for name, value in without_replies(given).items()
        }
        return (kept if "id" in kept else {"id": id_} | kept), text


def _words(record: Row) -> str | None:
    if record.get("body", ...) in (None, ""):
        return None
    return words_of(text_of(record, "body", escaped=is_escaped(record)))


def _json_lines(rows: list[Row]) -> bytes:
    try:
        return _encode(rows)
    except (UnicodeEncodeError, TypeError):  # a kept column has a lone surrogate, or an odd type
        clean = ({k: None if v != v else v for k, v in row.items()} for row in rows)
        return "".join(json.dumps(row, default=str) + "\n" for row in clean).encode()
