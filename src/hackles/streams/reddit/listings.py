"""JSON, and the shapes in which Reddit and its archives wrap their records."""

import json
from collections.abc import Iterator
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


def listed_records(value: Any) -> Iterator[Any]:
    """The bare records in any of Reddit's shapes, in document order.

    `more` stubs are left out. What is no object is passed on, for the caller to report.

    >>> reply = {"kind": "t1", "data": {"id": "b"}}
    >>> list(things({"kind": "Listing", "data": {"children": [reply, {"kind": "more"}, 7]}}))
    [{'id': 'b', 'name': 't1_b'}, 7]
    """
    stack = [value]
    while stack:
        node = stack.pop()
        if isinstance(node, list):
            stack += reversed(node)
        elif not isinstance(node, dict):
            yield node
        elif (inner := _unwrapped(node)) is not None:
            stack.append(inner)
        else:
            yield node
            replies = node.get("replies")
            listed = replies if isinstance(replies, list) else [replies]
            stack += (reply for reply in reversed(listed) if isinstance(reply, dict))


def _unwrapped(node: dict[str, Any]) -> Any:
    """What a wrapper holds; None for a record."""
    kind, data = node.get("kind"), node.get("data")
    if kind == "more":
        return []
    if kind in ("t1", "t3") and isinstance(data, dict):
        unnamed = not data.get("name") and isinstance(data.get("id"), str)
        return data | {"name": f"{kind}_{data['id'].removeprefix(f'{kind}_')}"} if unnamed else data
    if isinstance(data, dict | list) and (isinstance(kind, str) or "id" not in node):
        return data
    if "id" in node:
        return None
    holders = (node.get(name) for name in ("children", "things", "json"))
    return next((inner for inner in holders if isinstance(inner, dict | list)), None)
