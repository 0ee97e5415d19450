"""The push endpoint's OpenAPI description."""

from importlib.metadata import version
from typing import Any

import msgspec

from hackles.streams.push.receiver import MOST_ITEMS, Receipt

ITEMS = "/v1/items"
_REF = "#/components/schemas/{name}"
_TEXT, _FLAG = {"type": ["string", "null"]}, {"type": ["boolean", "null"]}
_TIME = {"type": ["number", "string"], "description": "Seconds since 1970."}
_ERRORS = {
    400: "The body is not JSON, or is nested too deeply.",
    401: "The token is missing or wrong.",
    408: "The body was sent too slowly.",
    413: f"Over 16 MiB, {MOST_ITEMS:,} items, or a million commas and brackets. Send it in parts.",
    415: "A `Content-Encoding` other than gzip.",
    429: "Hackles is behind. Send the same request again after `Retry-After` seconds.",
    503: "It may not be stored. Send the same request again after `Retry-After` seconds.",
}


def _ref(name: str) -> dict[str, str]:
    return {"$ref": _REF.format(name=name)}


def _object(description: str, required: str, **properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "description": description,
        "required": required.split(),
        "properties": dict.fromkeys(required.split(), _TEXT) | properties,
    }


_NEWS = {
    "retrieved_on": _TIME | {"description": "When this was read from Reddit. By default, now."},
    "controversiality": {"enum": [0, 1, None]},
    "deleted": _FLAG,
    "removed": _FLAG,
    "spam": _FLAG,
    "removed_by_category": _TEXT,
    "locked": _FLAG,
}
_SHARED = {"created_utc": _TIME, "author": _TEXT, "distinguished": _TEXT} | _NEWS
_SCHEMAS = {
    "Comment": _object(
        "A comment. Sent again later, it tells its flag, its removal or its deletion.",
        "id link_id subreddit created_utc body",
        parent_id=_TEXT,
        is_submitter=_FLAG,
        **_SHARED,
    ),
    "Post": _object(
        "A post. Sent again later, it tells its lock, its removal or its deletion.",
        "id subreddit created_utc title",
        selftext=_TEXT,
        url=_TEXT,
        link_flair_text=_TEXT,
        stickied=_FLAG,
        **_SHARED,
    ),
    "Update": _object(
        "Only what has changed in the item with this `name`, which is t1_ID or t3_ID.",
        "name",
        link_id=_TEXT,
        **_NEWS,
    ),
    "ModAction": _object("An entry of the mod log.", "action target_fullname", created_utc=_TIME),
    "Thing": _object(
        "Reddit's wrapper around an item, or around a listing's `children`.",
        "kind data",
        data={"type": "object"},
    ),
    "Items": {
        "anyOf": [
            *map(_ref, ("Comment", "Post", "Update", "ModAction", "Thing")),
            {"type": "array", "items": _ref("Items")},
        ]
    },
    "Error": _object("Why the request was refused.", "error"),
}


def describe() -> dict[str, Any]:
    def reply(description: str, schema: str) -> dict[str, Any]:
        content = {"application/json": {"schema": _ref(schema)}}
        return {"description": description, "content": content}

    _, receipts = msgspec.json.schema_components([Receipt], ref_template=_REF)
    bodies = {"application/json": _ref("Items"), "application/x-ndjson": {"type": "string"}}
    operation = {
        "operationId": "pushItems",
        "summary": "Store posts, comments and updates of them. Safe to repeat.",
        "description": "An empty array moves the clock on. Send one each minute while it is quiet.",
        "security": [{"token": []}],
        "requestBody": {
            "required": True,
            "content": {kind: {"schema": schema} for kind, schema in bodies.items()},
        },
        "responses": {
            "200": reply("All but the refused items are durable.", "Receipt"),
            "422": reply("Every item was refused.", "Receipt"),
        }
        | {str(status): reply(why, "Error") for status, why in _ERRORS.items()},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "Hackles's push source", "version": version("hackles")},
        "paths": {ITEMS: {"post": operation}},
        "components": {
            "schemas": _SCHEMAS | receipts,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
