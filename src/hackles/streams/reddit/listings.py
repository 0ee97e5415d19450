"""The shapes in which Reddit and its archives wrap their records."""

from collections.abc import Iterator
from typing import Any


def listed_records(value: Any) -> Iterator[Any]:
    """The bare records in any of Reddit's shapes, in document order.

    `more` stubs are left out. What is no object is passed on, for the caller to report.

    >>> reply = {"kind": "t1", "data": {"id": "b"}}
    >>> children = [reply, {"kind": "more"}, 7]
    >>> list(listed_records({"kind": "Listing", "data": {"children": children}}))
    [{'id': 'b', 'name': 't1_b'}, 7]
    """
    stack = [value]
    while stack:
        node = stack.pop()
        if isinstance(node, list):
            stack += reversed(node)
        elif not isinstance(node, dict):
            yield node
        elif (inner := unwrapped(node)) is not None:
            stack.append(inner)
        else:
            yield node
            replies = node.get("replies")
            listed = replies if isinstance(replies, list) else [replies]
            stack += (reply for reply in reversed(listed) if isinstance(reply, dict))


def unwrapped(node: dict[str, Any]) -> Any:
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
