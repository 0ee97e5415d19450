"""The console, serving a store that is being watched."""

import itertools
import time
from contextlib import contextmanager

import pytest
import requests
from msgspec.json import encode

from hackles.agents.retention.store import Erasures
from hackles.app.console import console
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.schemas.events import Batch, Gap
from hackles.schemas.records import Checkpoint
from tests.support.hostility import fight, give_scores
from tests.support.receiver import receiver
from tests.support.records import batches, comment, post, quarrel
from tests.support.world import open_shard

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
_numbers = itertools.count()


def ago(seconds):
    return int(time.time()) - seconds


class LiveConsole:
    def __init__(self, address, store, shard):
        self.address, self.store, self._shard = address, store, shard

    def see(self, records, gaps=()):
        self._shard.process(Batch(batches(records, 10**6)[0].events, ago(0), gaps=list(gaps)))

    def push(self, *items):
        """For news of items: removals, approvals, edits and deletions."""
        self._shard.process(receiver().read(encode(items), lines=False)[0])

    def erase(self):
        Erasures(self.store.client).sweep()

    def fights(self, count=1, subreddit=None):
        """Gives a community of the test's own, and its new threads with a fight, newest first."""
        subreddit = subreddit or f"place{next(_numbers)}"
        ids, records = [f"row{next(_numbers)}" for _ in range(count)], []
        for n, id_ in enumerate(ids):
            records.append(post(id_, ago(900), f"Title of {id_}", subreddit=subreddit))
            records += fight(id_, ago(30 + 2 * n), subreddit=subreddit)
        self.see(records)
        return subreddit, ids

    def get(self, path, **query):
        return requests.get(f"{self.address}/api/{path}", query)

    def act(self, thread_id, action, who="one", **more):
        body = {"action": action, "who": who} | more
        return requests.post(f"{self.address}/api/threads/{thread_id}/actions", json=body)

    def actions(self, thread_id):
        return [(a["who"], a["action"]) for a in self.get(f"threads/{thread_id}").json()["actions"]]


@contextmanager
def live_console(folder, reader, **settings):
    """In r/testing, thread t1 has turned angry and t2 is calm."""
    settings = Settings(data=str(folder / "store"), console_port=0, **settings)
    with pytest.MonkeyPatch.context() as patch, writing(settings, "watch") as store:
        give_scores(patch)
        shard = open_shard(store, reader, Checkpoint("watch", live=True))
        calm = [comment("first", time=ago(700)), comment("x", "t2", ago(700))]
        angry = quarrel(time=ago(600))
        angry[0]["body"] += MARKUP
        posts = [post(time=ago(800), title=MARKUP), post("t2", ago(800))]
        with console(settings) as address:
            live = LiveConsole(address, store, shard)
            live.see([*posts, *calm, *angry], [Gap("testing", ago(900), ago(800))])
            yield live
