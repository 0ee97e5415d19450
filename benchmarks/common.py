"""What the benchmarks share. It imports nothing that the GPU benchmark could lack."""

import html
import json
import random
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from hackles.streams.reddit.placeholders import PLACEHOLDERS

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def sample(lines: Iterable[bytes], count: int) -> list[str]:
    """The bodies of comments chosen at random, none twice and none deleted."""
    bodies = sorted(
        {html.unescape(json.loads(line)["body"]) for line in lines} - PLACEHOLDERS.keys()
    )
    return random.Random(0).sample(bodies, min(count, len(bodies)))


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    return next((line.partition(": ")[2] for line in lines if "model name" in line), "unknown")


def table(head: list[str], rows: Iterable[Iterable[object]]) -> None:
    print()
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
