"""Real comments pushed to `hackles watch`: singly, from many senders, and in batches."""

import argparse
import json
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import seconds, table
from hackles.streams.files.lines import read_lines
from tests.support.pushing import watching

# Requests, comments in each, and senders at once.
WAYS = ((100, 1, 1), (2000, 1, 64), (40, 100, 1), (8, 1000, 1), (8, 1000, 4))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a dump of comments")
    lines = chain.from_iterable(read_lines(parser.parse_args().dump))
    with (
        TemporaryDirectory() as scratch,
        watching(Path(scratch, "store"), "--console-port", 0) as feed,
    ):

        def send(records: list[dict]) -> None:
            feed.send([record | {"created_utc": int(time.time())} for record in records])

        def rate(requests: int, size: int, senders: int) -> str:
            parts = [[json.loads(line) for _, line in islice(lines, size)] for _ in range(requests)]
            with ThreadPoolExecutor(senders) as pool:
                return f"{sum(map(len, parts)) / seconds(lambda: list(pool.map(send, parts))):,.0f}"

        feed.send([])
        rows = [(f"{size:,}", senders, rate(count, size, senders)) for count, size, senders in WAYS]
    table(["Comments in a request", "Senders", "Comments a second"], rows)


if __name__ == "__main__":
    main()
