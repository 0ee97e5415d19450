"""JSON that is not laid out in lines: arrays of any size, and pretty-printed replies.

The standard library parses each element. Event-based parsers refuse the lone surrogates, control
characters and NaN that real dumps hold, and cannot say on which line a record is.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from hackles.schemas.errors import BadRecordError
from hackles.streams.decoding import DEEPEST, TOO_DEEP, check_depth
from hackles.streams.files.unpacking import BrokenOffError, DamagedFileError

LARGEST_VALUE, MOST_PARTS = 32 * 2**20, 1_000_000
"""The characters and the fields of one element. A saved thread's comments are one element."""
_STEP = 4 * 2**20
_LOOKAHEAD = 64
_BETWEEN = re.compile(r"[\s,:\0\ufeff\x1a]*")
_ENVELOPE = re.compile(r'\{\s*"data"\s*:\s*\[')
_CLOSES = {"[": "]", "{": "}"}
_decode = json.JSONDecoder(strict=False).raw_decode


def elements(chunks: Iterable[bytes], name: str) -> Iterator[tuple[int, Any]]:
    """The line and value of all that is at the top, in arrays there, or in `{"data": [...]}`."""
    for line, value, within in _walk(_Text(chunks, name), members=False):
        if within != "{":
            yield line, value


def members(chunks: Iterable[bytes], name: str) -> Iterator[tuple[Any, Any]]:
    """The names and values in an object of any size."""
    values = (value for _, value, _ in _walk(_Text(chunks, name), members=True))
    return zip(values, values, strict=False)


def _walk(text: "_Text", *, members: bool) -> Iterator[tuple[int, Any, str]]:
    entered = [""]
    while ahead := text.ahead():
        sign, at_top = ahead[0], len(entered) == 1
        if at_top and sign == "{":
            enter = members or bool(_ENVELOPE.match(ahead))
        else:
            enter = sign == "[" and not members
        if enter:
            entered.append(sign)
            text.skip()
            if len(entered) > DEEPEST + 1:
                raise text.damage(TOO_DEEP)
        elif sign == _CLOSES.get(entered[-1]):
            entered.pop()
            text.skip()
        else:
            yield text.line, text.value(), entered[-1]
    if len(entered) > 1:
        raise text.damage("it is cut off")


class _Text:
    """A window on the document, which grows until it holds a whole value."""

    def __init__(self, chunks: Iterable[bytes], name: str) -> None:
        self._pieces, self._name = _decoded(chunks), name
        self._text, self._at, self.line = "", 0, 1
        self._broken: BrokenOffError | None = None

    def ahead(self) -> str:
        """The start of the next value or bracket; empty at the end."""
        while True:
            if between := _BETWEEN.match(self._text, self._at):
                self._move(between.end())
            ahead = self._text[self._at : self._at + _LOOKAHEAD]
            if len(ahead) == _LOOKAHEAD or not self._grow():
                if not ahead and self._broken:
                    raise self.damage("")
                return ahead

    def skip(self) -> None:
        self._at += 1

    def value(self) -> Any:
        try:
            value, end = self._parsed()
            if self._count("{[", end) > DEEPEST:
                check_depth(value)
        except (RecursionError, BadRecordError):
            raise self.damage(TOO_DEEP) from None
        except ValueError:
            raise self.damage("JSON with too long a number") from None
        self._move(end)
        return value

    def damage(self, problem: str) -> DamagedFileError:
        if self._broken:
            return self._broken.after(self._name, self.line - 1 + self._count("\n"))
        return DamagedFileError(f"{self._name}: stopped at line {self.line:,}: {problem}.")

    def _parsed(self) -> tuple[Any, int]:
        while True:
            try:
                return _decode(self._text, self._at)
            except json.JSONDecodeError as error:
                problem, place = error.msg, error.pos
            unfinished = "Unterminated" in problem or place > len(self._text) - _LOOKAHEAD
            if not unfinished:
                self._move(place)
                raise self.damage(f"not JSON: {problem}")
            if len(self._text) - self._at > LARGEST_VALUE or self._count(",") > MOST_PARTS:
                raise self.damage(
                    f"one JSON value has over {LARGEST_VALUE >> 20} MiB or {MOST_PARTS:,} fields"
                )
            if not self._grow():
                self._move(place)
                raise self.damage(f"it is cut off, or not JSON: {problem}")

    def _grow(self) -> bool:
        parts, size = [self._text[self._at :]], 0
        try:
            while size <= min(len(parts[0]), _STEP) and (piece := next(self._pieces, "")):
                parts.append(piece)
                size += len(piece)
        except BrokenOffError as error:  # the values before it still count
            self._broken = error
        if size:
            self._text, self._at = "".join(parts), 0
        return size > 0

    def _count(self, signs: str, end: int | None = None) -> int:
        return sum(self._text.count(sign, self._at, end) for sign in signs)

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to


def _decoded(chunks: Iterable[bytes]) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(chunks, "utf-8", "surrogatepass")
    except UnicodeDecodeError as error:
        if good := error.object[: error.start].decode(errors="surrogatepass"):
            yield good
        raise BrokenOffError("is not UTF-8 text", "save it as UTF-8") from None
