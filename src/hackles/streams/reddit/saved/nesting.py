"""Where saved JSON nests its records: in wrappers, under a post, or column by column."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from hackles.streams.reddit.saved.aliases import meaning

Object = dict[str, Any]
_REPLIES = ("comments", "replies", "children", "top_comments", "posts")
_DEEPEST_WRAPPER, _LOOKED_AT = 6, 8


def replies(node: Object) -> list[Any]:
    """Reddit gives a listing or `""` for them, and scripts a list."""
    found: list[Any] = []
    for name in _REPLIES:
        if held := node.get(name):
            listed = held if isinstance(held, list) else [held]
            found += (reply for reply in listed if isinstance(reply, dict))
    return found


def may_have_replies(node: Object) -> bool:
    return not node.keys().isdisjoint(_REPLIES)


def without_replies(node: Mapping[str, Any]) -> Object:
    return {k: v for k, v in node.items() if not (k in _REPLIES and isinstance(v, dict | list))}


def context_below(record: object, around: Object) -> Object:
    """The fields that the replies to this record need not repeat."""
    if not isinstance(record, dict):
        return around
    below = {"subreddit": record.get("subreddit"), "link_id": record.get("id")}
    if "title" not in record or "body" in record:
        below |= {"link_id": record.get("link_id"), "parent_id": record.get("id")}
    return {field: value for field, value in below.items() if value}


def flattened(node: Object, names: Iterable[str]) -> Object:
    """`{"author": {"name": "x"}}` as `{"author.name": "x"}`. The node itself if it is flat."""
    flat = node
    for name in names:
        if type(inner := node[name]) is dict:
            flat = {key: value for key, value in flat.items() if key != name}
            flat |= {f"{name}.{k}": v for k, v in inner.items() if not isinstance(v, dict | list)}
    return flat


def holders(node: Object) -> list[Any]:
    """Those of a wrapper's values that are, or hold, posts or comments."""
    return [value for value in node.values() if _holds_records(value, _DEEPEST_WRAPPER)]


def descriptions(node: Object) -> list[Object]:
    """A wrapper and the few objects in it, which may name the thread that its lists are from."""
    inner = [value for value in node.values() if isinstance(value, dict)]
    return [node, *inner] if len(inner) <= 3 else [node]


def transposed(node: Object) -> list[Object]:
    """The rows of a table that was saved column by column, as pandas does by default."""
    if isinstance(names := node.get("columns"), list) and isinstance(node.get("data"), list):
        cells = (row for row in node["data"] if isinstance(row, list))  # its `orient="split"`
        return [dict(zip(map(str, names), row, strict=False)) for row in cells]
    if not all(isinstance(value, dict | list) for value in node.values()):
        return []
    columns = [list(v.values()) if isinstance(v, dict) else v for v in node.values()]
    if len(set(map(len, columns))) != 1 or holders(node):
        return []
    rows = (dict(zip(node, row, strict=True)) for row in zip(*columns, strict=True))
    return [first, *rows] if (first := next(rows, None)) and _has_text(first) else []


def _holds_records(value: Any, depth: int) -> bool:
    if not isinstance(value, dict | list) or not depth:
        return False
    if isinstance(value, dict) and _has_text(value):
        return True
    inner = value.values() if isinstance(value, dict) else value
    nests = (each for each in inner if isinstance(each, dict | list))
    return any(_holds_records(each, depth - 1) for each in islice(nests, _LOOKED_AT))


def _has_text(node: Object) -> bool:
    texts = (meaning(name) for name, value in node.items() if isinstance(value, str))
    return any(means and means.field in ("body", "title") for means in texts)
