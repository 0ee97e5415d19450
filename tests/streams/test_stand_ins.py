"""Holds the stand-ins to Lemmy's and Discourse's published descriptions of their APIs.

HACKLES_TEST_API_DESCRIPTIONS names a folder with lemmy-api/v3.openapi.yaml, v4.openapi.yaml and
discourse-api/openapi.json. A stand-in sends only the fields that Hackles reads, so each field must
be described, with its type, but none is required.
"""

import json
import os
import re
from contextlib import closing
from pathlib import Path

import jsonschema
import pytest
import yaml

from hackles.schemas.events import Label
from tests.support.clock import FakeClock
from tests.support.discourse import Discourse
from tests.support.lemmy import Lemmy
from tests.support.polling import Watcher, merged
from tests.support.records import T0, comment, post

FOLDER = os.environ.get("HACKLES_TEST_API_DESCRIPTIONS")
# Discourse's description leaves these out, or has the last as a string. They are in its source.
UNDESCRIBED = {"raw", "include_raw", "post_ids[]", "parent_category_id", "reply_to_post_number"}


def strict(schema):
    if isinstance(schema, list):
        return list(map(strict, schema))
    if not isinstance(schema, dict):
        return schema
    kept = {
        k: strict(v) for k, v in schema.items() if not (k == "required" and isinstance(v, list))
    }
    if isinstance(kept.get("properties"), dict):
        kept["properties"] = kept["properties"] | dict.fromkeys(UNDESCRIBED, True)
        kept["additionalProperties"] = False
    return kept


@pytest.mark.skipif(not FOLDER, reason="HACKLES_TEST_API_DESCRIPTIONS is not set")
@pytest.mark.parametrize(
    ("make", "file"),
    [
        (Lemmy, "lemmy-api/v3.openapi.yaml"),
        (lambda: Lemmy("1.0.0"), "lemmy-api/v4.openapi.yaml"),
        (Discourse, "discourse-api/openapi.json"),
    ],
)
def test_every_request_and_reply_is_as_described(make, file):
    text = Path(FOLDER, file).read_text("utf-8")
    description = strict(
        json.loads(text) if file.endswith("json") else yaml.load(text, yaml.CSafeLoader)
    )
    with closing(make()) as site:
        name, replies = site.community("testing"), [comment(f"c{n}", parent="c") for n in range(60)]
        site.publish(
            [post(locked=True), comment("c", edited=T0), comment("r", removed=True), *replies]
        )
        watcher = Watcher(site, FakeClock(T0))
        watcher.run(30)
        watcher.source.has_downvotes()
        merged(watcher.source.mod_log(name))
        first = Label(site.id_of(replies[25]), site.id_of(site.posts["t1"]), name, T0, 0, None)
        merged(watcher.source.reread([first]))
    checked = {
        re.sub(r"/\d+", "/{id}", path): rest for path, *rest in site.replies if "node" not in path
    }
    assert len(checked) >= 4
    for path, (query, body) in checked.items():
        operation = description["paths"][path]["get"]
        shared = description["components"].get("parameters", {})
        named = (
            shared.get(one.get("$ref", "").split("/")[-1], one)
            for one in operation.get("parameters", ())
        )
        assert query.keys() <= UNDESCRIBED | {one["name"] for one in named}
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        if wrapped := re.search(r"RequestState_(\w+)_$", schema.get("$ref", "")):
            schema = {
                "$ref": f"#/components/schemas/{wrapped[1]}"
            }  # its client's wrapper, not sent
        jsonschema.validate(body, schema | {"components": description.get("components", {})})
