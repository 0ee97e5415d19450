"""A cluster on this machine: a real broker, real workers, and ClickHouse's engine over HTTP."""

import argparse
import subprocess
import sys
import threading
import time
import uuid
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec.structs import replace

from benchmarks.commands import timed
from benchmarks.common import processor, table
from hackles.schemas.events import Batch
from hackles.streams.decoding import parse_json
from hackles.streams.files.lines import read_lines
from tests.support.kafka import Broker
from tests.support.records import batches, run
from tests.support.roles import Roles
from tests.support.waiting import eventually

RATE, SECONDS = 150, 60
STORED = 'hackles_items_total{kind="comments"}'
# Python runs this at start-up. Every text then gets the same reading, at no cost.
NO_SCORER = """
import numpy as np
from hackles.models.forecast import text_features
text_features.TextReader.start = lambda self, bodies: lambda: text_features.Reading(
    *(np.full((len(bodies), width), 0.1, np.float32) for width in
      (len(self.scorer.outputs), len(text_features.TEXT_FEATURES)))
)
"""


def drain(roles: Roles, dump: Path, total: int, env: dict) -> tuple[float, float]:
    """Comments a second, and for each second of the worker's CPU time, once it has partitions."""
    run("replay", dump, "--kafka", roles.env["HACKLES_KAFKA"], env=roles.env)
    worker = roles.start("worker", env=env)
    worker.partitions()
    began, cpu = time.monotonic(), worker.metric("process_cpu_seconds_total")
    eventually(lambda: worker.metric(STORED) >= total, 3600)
    used = worker.metric("process_cpu_seconds_total") - cpu
    return total / (time.monotonic() - began), total / used


def latency(roles: Roles, records: list[dict]) -> list[float]:
    """From the listener's handing over a poll until all of it is stored, for each poll."""
    worker, sent, seen = roles.start("worker"), [], []
    roles.start("keeper").says("Leading")
    worker.partitions()

    def feed() -> None:
        for batch in batches(records[: RATE * SECONDS], RATE):
            sent.append(time.time())
            now = int(sent[-1])
            events = [replace(event, at=now, created_utc=now) for event in batch.events]
            roles.publisher.publish(Batch(events, now), "live")
            time.sleep(max(0, sent[0] + len(sent) - time.time()))

    threading.Thread(target=feed).start()
    while len(seen) < SECONDS:
        done = int(worker.metric(STORED)) // RATE
        seen += [time.time()] * (done - len(seen))
        time.sleep(0.05)
    return [end - start for start, end in zip(sent, seen, strict=True)]


def takeover(roles: Roles, records: list[dict]) -> float:
    """From `kill -9` until the other worker has stored new comments of every partition."""
    first, second = roles.start("worker"), roles.start("worker")
    eventually(lambda: first.partitions() + second.partitions() == roles.cluster.partitions)
    before, after = batches(records[:4200], 4000)
    roles.publisher.publish(before, "feed")
    eventually(lambda: roles.backlog() == 0)
    first.kill()
    began = time.monotonic()
    roles.publisher.publish(after, "feed")
    eventually(lambda: roles.stored() == 4200)
    return time.monotonic() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a dump of comments, in time order")
    parser.add_argument("--comments", type=int, default=40_000)
    arguments = parser.parse_args()
    every = (line for chunk in read_lines(arguments.dump) for _, line in chunk)
    lines = list(islice(every, arguments.comments))
    records = list(map(parse_json, lines))
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        (dump := scratch / "dump").write_bytes(b"\n".join(lines) + b"\n")
        (one := scratch / "one").write_bytes(lines[0] + b"\n")
        (scratch / "sitecustomize.py").write_text(NO_SCORER)
        alone = [timed("replay", p, "--no-learn", "--data", f"{p}.store")[0] for p in (one, dump)]
        single = len(lines) / (alone[1] - alone[0])

        (broker := stack.enter_context(closing(Broker(scratch)))).start()
        command = [sys.executable, "-m", "tests.support.clickhouse", scratch / "server"]
        front = subprocess.Popen(command, stdout=subprocess.PIPE)
        stack.callback(front.kill)
        url = f"http://127.0.0.1:{int(front.stdout.readline())}"

        def measure(how, *more):
            database = f"{url}/bench_{uuid.uuid4().hex}"
            with closing(Roles(broker.address, database, scratch, partitions=4)) as roles:
                roles.env["HACKLES_DATA"] = str(scratch / "data")
                return how(roles, *more)

        draining, _ = measure(drain, dump, len(lines), {})
        _, unscored = measure(drain, dump, len(lines), {"PYTHONPATH": str(scratch)})
        waits, resumed = measure(latency, records), measure(takeover, records)
    table(
        [f"{processor()}, {len(lines):,} comments", "Measured"],
        [
            ("one process, comments a second", f"{single:,.0f}"),
            ("one worker draining a backlog", f"{draining:,.0f} ({draining / single:.0%})"),
            ("without the scorer, for each second of the worker's CPU", f"{unscored:,.0f}"),
            (f"poll to stored at {RATE} a second: median", f"{np.median(waits):.2f} s"),
            ("99th percentile", f"{np.quantile(waits, 0.99):.2f} s"),
            ("a killed worker's partitions move again after", f"{resumed:.1f} s"),
        ],
    )


if __name__ == "__main__":
    main()
