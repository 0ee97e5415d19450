"""How much slower a file is read when its columns do not have Reddit's names.

python -m benchmarks.aliases COMMENTS [ROWS]
"""

import json
import sys
import time
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.common import processor, table
from hackles.app.dumps import Dumps, sort_dumps
from hackles.app.settings import load_settings
from hackles.streams.files.lines import read_lines
from hackles.streams.files.ordering import Sorter

ALIASES = {
    "id": "comment_id",
    "link_id": "post_id",
    "parent_id": "Parent",
    "subreddit": "communityName",
    "author": "username",
    "created_utc": "timestamp",
    "body": "comment_text",
    "controversiality": "controversial",
}
WRITERS = {
    "JSON lines": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "CSV": lambda frame, path: frame.to_csv(path, index=False),
    "Parquet": lambda frame, path: frame.to_parquet(path),
}
ROUNDS = 5


def processor_seconds(path: Path, rows: int) -> float:
    """Of all that `replay` does before it scores: parsing, checking and sorting."""
    settings = load_settings(data=str(path.parent / "store"))
    with closing(Sorter()) as sorter:
        started = time.process_time()
        sort_dumps(sorter, Dumps([str(path)]), settings)
        assert sorter.size == rows
        return time.process_time() - started


def main(comments: str, rows: str = "100000") -> None:
    lines = islice(chain.from_iterable(read_lines(comments)), int(rows))
    own = pd.DataFrame(json.loads(line) for _, line in lines)[list(ALIASES)]
    frames, found = {"own": own, "aliased": own.rename(columns=ALIASES)}, []
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in frames]
        for form, write in WRITERS.items():
            for frame, path in zip(frames.values(), paths, strict=True):
                write(frame, path)
            rounds = [[processor_seconds(path, len(own)) for path in paths] for _ in range(ROUNDS)]
            plain, aliased = (len(own) / min(times) for times in zip(*rounds, strict=True))
            found.append((form, f"{plain:,.0f}", f"{aliased:,.0f}", f"{aliased / plain - 1:+.0%}"))
    print(f"{len(own):,} comments, the best of {ROUNDS} rounds, on {processor()}")
    table(["Format", "Reddit's names, a second", "Other names", "Change"], found)


if __name__ == "__main__":
    main(*sys.argv[1:])
