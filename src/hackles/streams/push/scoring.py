"""What `POST /v1/score` takes and gives."""

from collections.abc import Callable
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from hackles.schemas.errors import BadRecordError
from hackles.streams.decoding import parse_json
from hackles.streams.fields import text_of
from hackles.streams.push.receiver import TooMuchError

SCORE = "/v1/score"
MOST_TEXTS, MOST_BYTES = 1_000, 2**20


class Texts(Struct):
    texts: Annotated[list[str | None], Meta(max_length=MOST_TEXTS)]


class TextScores(Struct):
    model: str
    scores: list[dict[str, float | None]]
    """For each text, in order, its scores by name. They are null for a missing text."""


ScoreTexts = Callable[[list[str | None]], TextScores]


def read_texts(body: bytes) -> list[str | None]:
    """Raises `BadRecordError` and `TooMuchError`."""
    if len(body) > MOST_BYTES:
        raise TooMuchError(f"A request for scores may have {MOST_BYTES >> 20} MiB.")
    value = parse_json(body)
    texts = value.get("texts") if isinstance(value, dict) else None
    if isinstance(texts, list) and len(texts) > MOST_TEXTS:
        raise TooMuchError(f"A request may hold {MOST_TEXTS:,} texts.")
    try:
        named = {f"texts[{n}]": text for n, text in enumerate(msgspec.convert(value, Texts).texts)}
        return [text and text_of(named, name, escaped=False) for name, text in named.items()]
    except (msgspec.ValidationError, BadRecordError) as error:
        raise BadRecordError(f'not like {{"texts": ["Some words."]}} ({error})') from None
