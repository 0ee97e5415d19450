"""Synthetic records, and the command line run as a user would."""

import json
import os
import subprocess
import sys

from hackles.schemas.events import Batch
from hackles.streams.fields import author_hash
from hackles.streams.reddit.parsing import to_event
from hackles.streams.reddit.synthetic import synthetic_day

T0 = 1_700_000_000
HASH = author_hash(b"test")
CALM = "Thanks, that is a lovely idea."
ANGRY = "That airline is disgusting and I hate it. What a disgrace!"
DAY = synthetic_day()
TABLES = (
    "comments",
    "posts",
    "threads",
    "features",
    "forecasts",
    "labels",
    "alerts",
    "dead-letters",
)


def comment(id="c1", thread="t1", time=T0, body=CALM, parent=None, **more):
    return {
        "id": id,
        "link_id": f"t3_{thread}",
        "parent_id": f"t1_{parent}" if parent else f"t3_{thread}",
        "author": f"synthetic_{id}",
        "created_utc": time,
        "body": body,
        "subreddit": "testing",
    } | more


def post(id="t1", time=T0 - 60, title="A question", **more):
    fields = {"id": id, "author": "synthetic_op", "created_utc": time, "title": title}
    return fields | {"subreddit": "testing"} | more


def quarrel(thread="t1", time=T0, size=10, **more):
    """It raises one angry alert. `tests.support.hostility.fight` raises a fight."""
    return [
        comment(f"{thread}q{n}", thread, time + n, ANGRY, author=f"synthetic_{n % 3}", **more)
        for n in range(size)
    ]


def days(count):
    """The synthetic day, again and again under new ids."""
    return [
        r
        | {key: f"{r[key]}x{day}" for key in ("id", "link_id", "parent_id") if key in r}
        | {"created_utc": r["created_utc"] + 40_000 * day}
        for day in range(count)
        for r in DAY
    ]


def batches(records, size):
    events = sorted((to_event(r, HASH, escaped=True) for r in records), key=lambda e: e.order)
    parts = (events[start : start + size] for start in range(0, len(events), size))
    return [Batch(part, part[-1].at) for part in parts]


def ndjson(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def dump(path, records):
    path.write_bytes(ndjson(records))
    return path


def start(*arguments, env=None, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE}
    command = [sys.executable, "-m", "hackles", *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | (env or {}), **pipes | options)


def run(*arguments, input=b"", status=0, env=None):
    """Standard output as bytes, and standard error as text."""
    process = start(*arguments, env=env)
    out, err = process.communicate(input, timeout=180)
    assert b"Traceback" not in err, err.decode()
    assert process.returncode == status, err.decode()
    return out, err.decode()


def parsed(out):
    return [json.loads(line) for line in out.splitlines()]
