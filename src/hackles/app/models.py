"""Opens shards with their models, and runs the trainer by hand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hackles.agents.alerting.store import Incidents
from hackles.agents.alerting.thresholds import AlertThresholds
from hackles.agents.ingest.results import Announce
from hackles.agents.ingest.shard import Shard
from hackles.agents.ingest.updates import UpdateHandler
from hackles.agents.learning.forecaster import Forecaster
from hackles.agents.learning.store import Learning
from hackles.agents.learning.trainer import Trainer
from hackles.agents.learning.versions import Versions
from hackles.app.platforms import describe
from hackles.app.settings import Settings
from hackles.app.stores import writing
from hackles.models.forecast.boosted import load_starter
from hackles.models.forecast.card import SHIPPED
from hackles.models.forecast.text_features import Heads, TextReader
from hackles.models.text.loading import load_scorer
from hackles.schemas.errors import HacklesError
from hackles.schemas.models import Retraining
from hackles.schemas.records import Checkpoint
from hackles.storage.journal import Store


def load_reader(settings: Settings) -> TextReader:
    return TextReader(load_scorer(settings.model, settings.device), Heads.load(SHIPPED))


def load_versions(store: Store) -> Versions:
    starter = load_starter()
    return Versions(Learning(store.client, store.clock, starter.name), starter)


def shard_opener(
    store: Store,
    reader: TextReader,
    forecaster: Forecaster,
    settings: Settings,
    shared: bool = False,
) -> Callable[[Checkpoint, Announce], Shard]:
    policies, handler = settings.policies(), UpdateHandler(store, settings.label_seconds, describe)

    def open_shard(checkpoint: Checkpoint, announce: Announce) -> Shard:
        thresholds = AlertThresholds(
            policies, Incidents(store.client, store.clock) if checkpoint.live else None
        )
        terms = thresholds, handler, settings.text_seconds
        return Shard(store, reader, forecaster, checkpoint, *terms, announce, describe, shared)

    return open_shard


def retrain(settings: Settings) -> Retraining:
    if not settings.learn:
        raise HacklesError("Learning is turned off by the setting `learn`.")
    with _trainer(settings, "train") as (trainer, now):
        return trainer.retrain(now)


def roll_back(settings: Settings, version: int | None) -> Retraining:
    with _trainer(settings, "models rollback") as (trainer, now):
        return trainer.roll_back(version, now)


@contextmanager
def _trainer(settings: Settings, command: str) -> Iterator[tuple[Trainer, int]]:
    with writing(settings, command, create=False) as store:
        versions = load_versions(store)
        yield Trainer(versions), versions.store.event_time() + 1
