"""A million synthetic comments pushed to `hackles watch`, with the console open and random kills.

The process's clock follows the feed's, so that the run spans days: texts expire, outcomes come,
and the models are retrained.
"""

import argparse
import mmap
import os
import random
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import requests
from playwright.sync_api import sync_playwright

from benchmarks.common import QUIET_BROWSER, table
from hackles.storage.connection import connect_embedded
from tests.support.kafka import free_ports
from tests.support.pushing import TOKEN
from tests.support.records import DAY, comment, post

A_REQUEST, A_SECOND, DAY_SECONDS = 1000, 2, 86_400
WATCH = """
import mmap, sys, time
with open(sys.argv.pop(1), "r+b") as file:
    clock = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")
time.time = lambda: float(clock[0])
from hackles.cli import main
main()
"""


def feed(comments: int, start: int) -> Iterator[tuple[int, list[dict]]]:
    """Each request's time and items: new ones, a few deletions, and the day before's flags."""
    rng, bodies = random.Random(0), [record["body"] for record in DAY if "body" in record]
    threads: deque[tuple[str, str, list]] = deque(maxlen=300)
    flags: deque[tuple[int, dict]] = deque()
    for first in range(0, comments, A_REQUEST):
        items = []
        for n in range(first, first + A_REQUEST):
            now = start + n // A_SECOND
            if not threads or rng.random() < 0.02:
                threads.appendleft((f"t{n:07}", f"soak_{rng.randrange(8)}", [None]))
                items.append(post(threads[0][0], now, subreddit=threads[0][1]))
            thread, subreddit, ids = threads[int(len(threads) * rng.random() ** 3)]
            body, author = f"{rng.choice(bodies)} {n}", f"synthetic_{rng.randrange(40)}"
            more = {"subreddit": subreddit, "author": author}
            items.append(comment(f"c{n:07}", thread, now, body, rng.choice(ids[-9:]), **more))
            ids.append(f"c{n:07}")
            flag = int(rng.random() < (0.2 if "?" in body else 0.03))
            updates = {"deleted": True} if n % 100 == 0 else {"controversiality": flag}
            flags.append((now + DAY_SECONDS, {"name": f"t1_{ids[-1]}"} | updates))
        while flags[0][0] <= now:
            items.append(flags.popleft()[1])
        yield now, items


class Watch:
    def __init__(self, folder: Path) -> None:
        self.folder, (self.console, self._port) = folder, free_ports(2)
        (folder / "clock").write_bytes(bytes(8))
        with open(folder / "clock", "r+b") as file:
            self.clock = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")
        self.starts: list[float] = []

    def start(self) -> None:
        began, settings = time.monotonic(), {"PUSH_TOKEN": TOKEN, "PUSH_PORT": self._port}
        settings |= {"DATA": self.folder / "store", "CONSOLE_PORT": self.console}
        env = {k: v for k, v in os.environ.items() if not k.startswith("HACKLES_")}
        env |= {f"HACKLES_{name}": str(value) for name, value in settings.items()}
        command, log = [sys.executable, "-c", WATCH, "clock", "watch"], self.folder / "log"
        with log.open("wb") as file:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=env, stdout=subprocess.DEVNULL, stderr=file
            )
        while b"Taking pushes" not in log.read_bytes():
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.05)
        self.starts.append(time.monotonic() - began)

    def push(self, items: list[dict]) -> float:
        """The seconds that the acknowledged attempt took."""
        url, headers = (
            f"http://127.0.0.1:{self._port}/v1/items",
            {"Authorization": f"Bearer {TOKEN}"},
        )
        while True:
            began = time.monotonic()
            try:
                reply = requests.post(url, json=items, headers=headers)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                assert self.process.wait() == -9, (self.folder / "log").read_text()
                self.start()
            else:
                assert reply.status_code == 200, reply.text + (self.folder / "log").read_text()
                return time.monotonic() - began

    def megabytes(self) -> int:
        """0 if it has just been killed."""
        found = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())
        return int(found[1]) * 1024 // 10**6 if found else 0


def check(store: Path, comments: int, now: int) -> list[tuple[str, str]]:
    def one(sql: str) -> int:
        return client.query(sql).result_rows[0][0]

    due = f"created_utc + {DAY_SECONDS} <= {now}"
    with closing(connect_embedded(store / "hackles.db")) as client:
        people = "FROM journal FINAL WHERE kind = 2"
        assert one(f"SELECT count() {people}") == one(f"SELECT uniqExact(id) {people}") == comments
        assert one("SELECT sum(comments) FROM thread_summaries FINAL") == comments
        forecasts = one(
            f"SELECT sum(arrayCount(h -> created_utc + 60 * h <= {now}, [0, 5, 15, 60])) {people}"
        )
        for name in ("forecasts", "snapshots", "inputs"):
            assert one(f"SELECT count() FROM {name} FINAL") == forecasts, name
        labels = one(f"SELECT count() {people} AND {due} AND NOT endsWith(id, '00')")
        assert one("SELECT count() FROM labels FINAL") == labels
        size = one("SELECT sum(bytes_on_disk) FROM system.parts WHERE active")
        rows = {
            "comments, each once": comments,
            "forecasts, each once": forecasts,
            "labels, each once": labels,
            "texts not yet erased": one("SELECT count() FROM texts FINAL WHERE NOT erased"),
            "retrainings": one("SELECT count() FROM retrainings FINAL"),
            "MB in the store": size // 10**6,
        }
    return [(name, f"{value:,}") for name, value in rows.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--comments", type=int, default=1_000_000, help="a multiple of 10,000")
    parser.add_argument("--kills", type=int, default=20)
    comments, kills = vars(parser.parse_args()).values()
    rng, count, samples, answers = random.Random(), comments // A_REQUEST, [], []
    doomed = set(rng.sample(range(1, count - 5, 2), kills))
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        watch, start = Watch(Path(scratch)), int(time.time()) - comments // A_SECOND
        watch.clock[0] = start
        watch.start()
        try:
            chromium = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=QUIET_BROWSER
            )
            page = chromium.new_page()
            page.on("response", lambda reply: answers.append(reply.status))
            page.goto(f"http://127.0.0.1:{watch.console}")
            for number, (now, items) in enumerate(feed(comments, start)):
                watch.clock[0] = now
                if number in doomed:
                    threading.Timer(rng.random() * samples[-1][0], watch.process.kill).start()
                samples.append((watch.push(items), watch.megabytes()))
                print(number, *samples[-1], file=sys.stderr)
                page.evaluate("0")  # takes in the browser's events
        finally:
            watch.process.terminate()
            watch.process.wait()
        tenths = [samples[n * count // 10 :][: count // 10] for n in range(10)]
        table(
            ["Tenth", "Comments a second", "Median MB", "Peak MB"],
            (
                (n, f"{comments / 10 / sum(took):,.0f}", f"{median(sizes):,.0f}", f"{max(sizes):,}")
                for n, tenth in enumerate(tenths, 1)
                for took, sizes in [zip(*tenth, strict=True)]
            ),
        )
        rows = [
            ("kills", len(watch.starts) - 1),
            ("longest start, seconds", f"{max(watch.starts):.1f}"),
            ("console replies that were good, of all", f"{answers.count(200)} of {len(answers)}"),
        ]
        table(["At the end", ""], rows + check(watch.folder / "store", comments, now))


if __name__ == "__main__":
    main()
