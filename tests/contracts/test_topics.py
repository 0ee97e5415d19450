"""What a cluster offers to others: the alerts topic, and a role's health and metrics."""

import json

import pytest

from tests.support.outside import history, write_lines
from tests.support.shapes import NUMBER, conforms, each
from tests.support.waiting import eventually

pytestmark = pytest.mark.cluster


def test_the_alerts_topic_and_a_workers_metrics(roles, tmp_path):
    worker = roles.start("worker")
    dump = write_lines(tmp_path / "history.ndjson", history(threads=12))
    assert roles.start("replay", dump, "--kafka", roles.env["HACKLES_KAFKA"]).process.wait(120) == 0
    message, *_ = eventually(lambda: roles.messages("alerts"))
    assert message.topic == roles.env["HACKLES_KAFKA_PREFIX"] + ".alerts"
    alert = json.loads(message.value)
    shape = each("thread_id subreddit comment_id link title", str) | each("version at", int)
    conforms(alert, shape | {"heat": NUMBER, "reasons": [str], "live": bool})
    assert (message.key.decode(), alert["live"]) == (alert["thread_id"], False)
    assert worker.get("/health")[0] == 200
    metrics = worker.get("/metrics")[1]
    for name in ("items_total", "backlog_messages", "clock_seconds", "progress_seconds"):
        assert f"hackles_{name}" in metrics
