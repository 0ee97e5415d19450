"""Polls many subreddits on a simulated clock, with the real client against the stand-in.

python -m benchmarks.subreddits --subreddits 100 --minutes 30
"""

import argparse
import random
from contextlib import closing
from statistics import median

from hackles.agents.learning.labeler import Labeler
from hackles.schemas.events import Kind, Label
from hackles.streams.scheduler import Task
from tests.support.clock import FakeClock
from tests.support.polling import Watcher
from tests.support.records import T0, comment, post
from tests.support.reddit import StandIn

COMMENTS_A_MINUTE, OPEN_THREADS, NEW_THREAD = 3, 5, 0.1
REQUEST_SECONDS = 0.3
MODERATION_REQUESTS = 12  # a minute: the most that the moderation poller sends


class SlowStandIn(StandIn):
    """Each request takes simulated time, in which more comments are written."""

    def __init__(self, clock, records):
        super().__init__()
        self.clock, self.future, self.times = clock, records[::-1], []

    def process_request(self, request, address):
        self.times.append(self.clock.monotonic())
        self.clock.sleep(REQUEST_SECONDS)
        while self.future and self.future[-1]["created_utc"] <= self.clock.now():
            self.publish([self.future.pop()])
        super().process_request(request, address)


class Unlabelled(dict):
    """In place of the store."""

    def unlabelled(self, names, start, end, most):
        return [label for label in self.values() if label.created_utc <= end][:most]


def traffic(names, minutes):
    """Each subreddit begins with threads that are hours old."""
    rng, records = random.Random(0), []
    for name in names:
        threads = [f"{name}t{number}" for number in range(OPEN_THREADS)]
        records += [post(id_, T0 - 7200, subreddit=name) for id_ in threads]
        time = T0
        while (time := time + rng.expovariate(COMMENTS_A_MINUTE / 60)) < T0 + 60 * minutes:
            if rng.random() < NEW_THREAD:
                threads.append(f"{name}t{len(threads)}")
                records.append(post(threads[-1], int(time), subreddit=name))
            thread = rng.choice(threads[-OPEN_THREADS:])
            records.append(comment(f"c{len(records)}", thread, int(time), subreddit=name))
    return sorted(records, key=lambda record: record["created_utc"])


def simulate(subreddits, minutes, label_minutes):
    names, clock, due = [f"s{number}" for number in range(subreddits)], FakeClock(T0), Unlabelled()
    records, delays, posts, due.clock = traffic(names, minutes), {}, set(), clock

    def tasks(source):
        def moderation():
            return (b for _ in range(MODERATION_REQUESTS) for b in source.posts({"s0t0": "s0"}))

        labeler = Labeler(source, due, lambda: names, 60 * label_minutes)
        return [Task("Labels", labeler.run, 60), Task("Moderation", moderation, 60)]

    with closing(SlowStandIn(clock, records)) as reddit:
        watcher = Watcher(reddit, clock, names, tasks=tasks)
        for batch in watcher.batches(60 * (minutes + label_minutes + 2)):
            for event in batch.events:
                if event.kind is Kind.POST:
                    posts.add(event.id)
                elif not event.backfilled_at:
                    delays[event.id] = clock.now() - event.created_utc
                    due[event.id] = Label(event.id, "", event.subreddit, event.created_utc, 0, None)
            for label in batch.labels:
                if label.controversial is not None:
                    del due[label.id]
    comments, times = [record for record in records if "body" in record], reddit.times
    return {
        "comments": len(comments),
        "comments missed": len(comments) - len(delays),
        "posts missed": len({one["link_id"][3:] for one in comments} - posts),
        "labels missed": len(due),
        "threads awaiting earlier comments": watcher.reader.poller.backfill.waiting().total(),
        "median delay": median(delays.values()),
        "longest delay": max(delays.values()),
        "most requests in a minute": max(
            sum(0 <= t - start < 60 for t in times) for start in times
        ),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subreddits", type=int, default=100)
    parser.add_argument("--minutes", type=int, default=30)
    parser.add_argument("--label-minutes", type=int, default=5)
    for figure, value in simulate(**vars(parser.parse_args())).items():
        print(f"{figure}: {value}")
