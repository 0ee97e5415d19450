"""A moderator team's shard and alerter."""

from hackles.agents.alerting.alerter import Alerter
from hackles.agents.alerting.messages import MessageWriter
from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.app.platforms import describe
from hackles.schemas.events import Batch
from hackles.schemas.incidents import Action, Scope
from hackles.schemas.records import Checkpoint
from tests.support.records import batches, comment, quarrel
from tests.support.world import open_shard, policies

NOON = 1_700_049_600  # UTC
WATCH = Scope(shard="watch")


class Team:
    """A live shard and an alerter, on a clock that the test moves."""

    def __init__(self, store, reader, **settings):
        self.store, self.incidents, self.policies = (
            store,
            Incidents(store.client),
            policies(**settings),
        )
        self._shard = open_shard(store, reader, Checkpoint("watch", live=True), **settings)

    def see(self, records, tick=0):
        (batch,) = batches(records, 10**6) or [Batch([], tick)]
        self._shard.process(batch)

    def flare(self, thread, time, size=4, **more):
        """After calm comments elsewhere, so that flares do not become the usual."""
        calm = [comment(f"{thread}c{n}", f"{thread}calm", time - 1, **more) for n in range(60)]
        self.see(calm + quarrel(thread, time, size, **more))

    def told(self, now):
        return [(message.kind, *message.thread_ids) for message in self.messages(now)]

    def messages(self, now):
        """A new alerter each time: it must remember by the store alone."""
        self.see([], now)
        alerter = Alerter(
            self.incidents,
            AlertThresholds(self.policies),
            MessageWriter("http://c", describe),
            lambda _: [],
            WATCH,
        )
        return alerter.run(now)

    def do(self, thread, action, now, until=0, incident=""):
        done = Action(thread, "testing", 1000 * now, "mod", action, until, incident_id=incident)
        self.incidents.add_actions([done])
