"""What the push endpoint's OpenAPI description says of a request's body.

Litestar describes the rest. It does not check items against these records: feeds send dirty
ones, and one bad item must not refuse the others.
"""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from hackles.streams.push.scoring import SCORE, Texts
from hackles.web.application import Description

ITEMS = "/v1/items"
_REF = "#/components/schemas/{name}"
Time = Annotated[float | str, Meta(description="Seconds since 1970.")]


class _UpdateFields(Struct, kw_only=True):
    retrieved_on: Annotated[Time, Meta(description="When it was read. By default, now.")] = 0
    controversiality: Literal[0, 1] | None = None
    deleted: bool | None = None
    removed: bool | None = None
    spam: bool | None = None
    removed_by_category: str | None = None
    locked: bool | None = None


class _Whole(_UpdateFields, kw_only=True):
    id: str
    subreddit: str
    created_utc: Time
    author: str | None = None
    distinguished: str | None = None
    edited: bool | float | None = None


class PushedComment(_Whole, kw_only=True):
    """A comment. Sent again later, it tells its flag, its edit, its removal or its deletion."""

    link_id: str
    body: str
    parent_id: str | None = None
    is_submitter: bool | None = None


class PushedPost(_Whole, kw_only=True):
    """A post. Sent again later, it tells its lock, its removal or its deletion."""

    title: str
    selftext: str | None = None
    url: str | None = None
    link_flair_text: str | None = None
    stickied: bool | None = None


class PushedUpdate(_UpdateFields, kw_only=True):
    """Only what has changed in the item with this `name`, which is t1_ID or t3_ID."""

    name: str
    link_id: str | None = None


class PushedModAction(Struct):
    """An entry of the mod log."""

    action: str
    target_fullname: str
    created_utc: Time = 0


class PushedWrapper(Struct):
    """Reddit's wrapper around an item, or around a listing's `children`."""

    kind: str
    data: dict[str, Any]


def with_items(description: Description) -> Description:
    kinds = PushedComment, PushedPost, PushedUpdate, PushedModAction, PushedWrapper
    (*each, texts_schema), schemas = msgspec.json.schema_components(
        (*kinds, Texts), ref_template=_REF
    )
    items = {"$ref": _REF.format(name="Items")}
    schemas["Items"] = {"anyOf": [*each, {"type": "array", "items": items}]}
    description["components"]["schemas"] |= schemas
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    bodies = {"application/json": items, "application/x-ndjson": {"type": "string"}}
    description["paths"][ITEMS]["post"]["requestBody"] = {
        "required": True,
        "content": {kind: {"schema": schema} for kind, schema in bodies.items()},
    }
    texts = {"application/json": {"schema": texts_schema}}
    description["paths"][SCORE]["post"]["requestBody"] = {"required": True, "content": texts}
    return description
