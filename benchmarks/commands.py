"""Every command, as a whole process, on small and large inputs."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import seconds, table
from hackles.streams.files.decompressors import zstd
from hackles.streams.files.lines import read_lines
from tests.support.records import comment
from tests.support.reddit import StandIn

HACKLES = Path(sys.executable).with_name("hackles")
LARGE = 50_000
SKIPPED_BYTES = 2 * 10**9
# A child's peak memory counts its parent's at the fork, so a small process starts the command.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[2:], stdout=open(sys.argv[1], "wb"), stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(*arguments: object, out: object = os.devnull) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    command = [sys.executable, "-c", MEASURE, out, HACKLES, *arguments]
    elapsed, peak = map(float, subprocess.check_output(list(map(str, command))).split())
    return elapsed, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def watch_burst(scratch: Path, bodies: list[str]) -> float:
    """Seconds from a burst's appearing on the stand-in until `status` counts all of it."""
    reddit = StandIn()
    reddit.publish([comment("first", time=int(time.time()))])
    command = [HACKLES, "watch", "testing", "--data", scratch / "watch"]
    settings = os.environ | reddit.settings | {"HACKLES_POLL_SECONDS": "0.1"}
    with subprocess.Popen(
        command, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        while b"so far" not in process.stderr.readline() and process.poll() is None:
            pass
        now, started = int(time.time()), time.perf_counter()
        reddit.publish([comment(f"c{n}", time=now, body=body) for n, body in enumerate(bodies)])
        status = [HACKLES, "status", "--json", "--data", scratch / "watch"]
        while json.loads(subprocess.check_output(status))["comments"] <= len(bodies):
            pass
        elapsed = time.perf_counter() - started
        process.terminate()
    return elapsed


def skipping(scratch: Path, lines: list[bytes]) -> None:
    """Short repeats of a file unpack faster than real dumps do, which makes this a hard test."""
    path, part = scratch / "skipped.zst", b"\n".join(lines) + b"\n"
    repeats = SKIPPED_BYTES // len(part)
    wanted = json.dumps(json.loads(lines[0]) | {"subreddit": "wanted"}).encode() + b"\n"
    path.write_bytes(zstd.compress(wanted) + zstd.compress(part) * repeats)
    ours = timed("replay", path, "--subreddit", "wanted", "--data", scratch / "none")[0]
    rows = [("hackles replay --subreddit", ours)]
    if shutil.which("zstd"):
        rows.append(
            (
                "zstd -dc",
                seconds(
                    lambda: subprocess.check_call(["zstd", "-dc", path], stdout=subprocess.DEVNULL)
                ),
            )
        )
    size = len(part) * repeats / 1e6
    table(
        [f"Skipping {size:,.0f} MB of other subreddits", "Seconds", "MB a second"],
        ((name, f"{elapsed:.1f}", f"{size / elapsed:,.0f}") for name, elapsed in rows),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a dump of comments")
    numbered = chain.from_iterable(read_lines(parser.parse_args().dump))
    lines = [line.rstrip() for _, line in islice(numbered, LARGE)]
    with TemporaryDirectory() as name:
        scratch = Path(name)
        runs = {"--help": min(timed("--help") for _ in range(3)), "demo": timed("demo")}
        for count in (1, len(lines)):
            path, store = scratch / f"{count}.ndjson", ("--data", scratch / f"store{count}")
            path.write_bytes(b"\n".join(lines[:count]) + b"\n")
            for label, arguments in {
                "score": ("score", path),
                "replay": ("replay", path, *store),
                "replay again": ("replay", path, *store),
                "status": ("status", *store),
                "export comments": ("export", "comments", *store),
                "export comments, CSV": ("export", "comments", "--format", "csv", *store),
                "export comments, Parquet": ("export", "comments", "--format", "parquet", *store),
                "export threads": ("export", "threads", *store),
                "export features": ("export", "features", *store),
                "export forecasts": ("export", "forecasts", *store),
                "explain": ("explain", *store),
                "forget a comment": ("forget", "--comment", json.loads(lines[0])["id"], *store),
            }.items():
                runs[f"{label} ({count:,})"] = timed(*arguments)
        rows = [(label, f"{s:.2f}", f"{mb:,.0f}") for label, (s, mb) in runs.items()]
        burst = watch_burst(scratch, [json.loads(line)["body"] for line in lines[:900]])
        rows.append(("watch: a burst of 900, until status shows it", f"{burst:.2f}", ""))
        table(["Command (comments)", "Seconds", "Peak MB"], rows)
        files = (path for path in store[1].rglob("*") if path.is_file())
        size = sum({path.stat().st_ino: path.stat().st_size for path in files}.values())
        table(["The store", "MB"], [("for a million comments", f"{size / len(lines):,.0f}")])
        skipping(scratch, lines)


if __name__ == "__main__":
    main()
