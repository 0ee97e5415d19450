"""What follows an alert, on a dump that has Reddit's controversial flags."""

import argparse
import json
import subprocess
from collections import defaultdict
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.commands import HACKLES, timed
from benchmarks.common import table
from hackles.streams.lines import read_lines

FOLLOWING = 20


def exported(name: str, store: str) -> list[dict]:
    lines = subprocess.check_output([HACKLES, "export", name, "--data", store]).splitlines()
    return list(map(json.loads, lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", help="a dump of comments")
    parser.add_argument("--data", help="a store that may already hold its replay")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        store = arguments.data or scratch
        timed("replay", arguments.dump, "--data", store)
        comments, alerts = exported("comments", store), exported("alerts", store)
    records = (json.loads(line) for chunk in read_lines(arguments.dump) for _, line in chunk)
    flags = {record["id"]: record["controversiality"] for record in records}

    threads, subreddits = defaultdict(list), defaultdict(list)
    for comment in comments:
        if comment["anger"] is not None:
            comment["controversial"] = flags[comment["id"]]
            threads[comment["thread_id"]].append(comment)
            subreddits[comment["subreddit"]].append(comment)
    following = [
        comment
        for alert in alerts
        for comment in [c for c in threads[alert["thread_id"]] if c["created_utc"] > alert["at"]][
            :FOLLOWING
        ]
    ]

    def lift(field: str) -> str:
        usual = {name: fmean(c[field] for c in group) for name, group in subreddits.items()}
        expected = sum(usual[comment["subreddit"]] for comment in following)
        return f"{sum(comment[field] for comment in following) / expected:.2f}"

    share = f"{len(alerts):,} ({len(alerts) / len(threads):.1%})"
    table(
        [
            "Threads",
            "Alerts",
            f"Next {FOLLOWING} comments: times as angry",
            "Times as controversial",
        ],
        [(f"{len(threads):,}", share, lift("anger"), lift("controversial"))],
    )


if __name__ == "__main__":
    main()
