"""Decodes JSON that may be dirty, or nested too deeply."""

import json
from typing import Any

import msgspec

from hackles.schemas.errors import BadRecordError

DEEPEST = 500
"""Levels of JSON. A reply takes five, and Reddit sends replies about ten deep."""
TOO_DEEP = f"JSON nested more than {DEEPEST} levels deep"
_decode = msgspec.json.Decoder().decode


def parse_json(data: bytes) -> Any:
    """Raises `BadRecordError` with a reason that quotes none of the data."""
    try:
        try:
            value = _decode(data)
        except ValueError:
            # Dumps hold lone surrogates and raw control characters, which msgspec refuses.
            text = data.decode("utf-8-sig", "surrogatepass").strip("\0").rstrip("\x1a")
            value = json.loads(text, strict=False)
    except UnicodeDecodeError as error:
        raise BadRecordError(f"not UTF-8 text (byte {error.start + 1})") from None
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise BadRecordError(f"not JSON: {error.msg} ({line}column {error.colno})") from None
    except RecursionError:
        raise BadRecordError(TOO_DEEP) from None
    except ValueError:
        raise BadRecordError("JSON with too long a number") from None
    if len(data) > 2 * DEEPEST and data.count(b"{") + data.count(b"[") > DEEPEST:
        check_depth(value)
    return value


def check_depth(value: Any) -> None:
    level = [value]
    for _ in range(DEEPEST + 1):
        if not (nests := [each for each in level if isinstance(each, dict | list)]):
            return
        level = [v for nest in nests for v in (nest.values() if isinstance(nest, dict) else nest)]
    raise BadRecordError(TOO_DEEP)
