"""A synthetic subreddit with a rule that the starter cannot know, and a quick way to play it."""

import random
import uuid

import numpy as np

from hackles.agents.learning.forecaster import Forecaster
from hackles.agents.learning.job import LearningJob
from hackles.app.models import load_versions, shard_opener
from hackles.app.settings import Settings
from hackles.models.forecast.text_features import Reading
from hackles.schemas.events import Batch
from hackles.schemas.records import Checkpoint
from hackles.streams.reddit.parsing import to_event, to_label
from tests.support.records import ANGRY, CALM, HASH, T0, batches, comment, post

DAY_SECONDS = 86_400
LINK = "Here is a lovely one: https://example.org/a"
BODIES = [CALM, ANGRY, "What time does it open?", "I do not think that is right.", LINK, "Ha!"]


def world(days=6, threads_a_day=12, flagged=lambda body: 0.6 if body == LINK else 0.02):
    """Here it is links that split the votes."""
    rng, records = random.Random(0), []
    for number in range(days * threads_a_day):
        thread, time = f"t{number}", T0 + number * DAY_SECONDS // threads_a_day
        records.append(post(thread, time))
        ids = [None]
        for n in range(20):
            time += rng.randrange(600)
            body, author = rng.choice(BODIES), f"synthetic_{rng.randrange(6)}"
            flag = int(rng.random() < flagged(body))
            ids.append(f"{thread}c{n}")
            parent = rng.choice(ids[:-1])
            records.append(
                comment(ids[-1], thread, time, body, parent, author=author, controversiality=flag)
            )
    return sorted(records, key=lambda record: record["created_utc"])


class Remembering:
    """The real reader, asked once for each distinct text."""

    def __init__(self, reader):
        self.scorer, self._reader, self._known = reader.scorer, reader, {}

    def start(self, bodies):
        new = list(set(bodies) - self._known.keys())
        self._known.update(zip(new, np.hstack(self._reader.start(new)()), strict=True))
        if not bodies:
            return self._reader.start([])
        rows = np.array([self._known[body] for body in bodies])
        return lambda: Reading(*np.hsplit(rows, [len(self.scorer.outputs)]))


def policies(**settings):
    return Settings(**settings).policies()


def open_shard(store, reader, checkpoint, announce=lambda *_: None, shared=False, **settings):
    versions, learn = load_versions(store), settings.get("learn", True)
    forecaster = Forecaster(versions, learn, LearningJob(versions, learn).catch_up)
    opener = shard_opener(store, reader, forecaster, Settings(**settings), shared)
    return opener(checkpoint, announce)


def play(store, reader, records, size=2048, learn=True):
    shard = open_shard(store, reader, Checkpoint(uuid.uuid4().hex, live=False), learn=learn)
    labels = [to_label(r, to_event(r, HASH, escaped=True), DAY_SECONDS) for r in records]
    shard.process_all([Batch([], 0, labels=list(filter(None, labels))), *batches(records, size)])
    shard.finish()
    return store
