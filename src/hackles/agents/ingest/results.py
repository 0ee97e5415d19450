"""Stores what the engine derives: features, forecasts and alerts."""

from collections.abc import Callable, Collection
from operator import attrgetter
from typing import Any

import numpy as np

from hackles.agents.learning.forecaster import Forecaster
from hackles.schemas.inputs import VERSION as INPUT_VERSION
from hackles.schemas.policy import Policies, Post
from hackles.schemas.records import Alert
from hackles.storage.journal import Store
from hackles.storage.replays import ReplayedRows
from hackles.threads import features

Announce = Callable[[Alert, str], None]
"""Told of each alert, with its thread's title."""


class ResultWriter:
    def __init__(
        self,
        store: Store,
        forecaster: Forecaster,
        policies: Policies,
        announce: Announce,
        live: bool,
        shared: bool,
    ) -> None:
        self._store, self._forecaster, self._policies = store, forecaster, policies
        self._announce, self._live, self._shared = announce, live, shared
        self._replayed = ReplayedRows(store.client, store.clock, store.folder)
        self._withdrawn: set[str] = set()

    def add_snapshots(self, snapshots: list[features.Snapshot], forecasts: bool) -> None:
        def column(*names: str) -> dict[str, Any]:
            return {name: list(map(attrgetter(name), snapshots)) for name in names}

        live, size = self._live, len(snapshots)
        keys = column("id", "horizon", "at")
        keys["precedence"] = self._store.precedence(np.array([s.entries for s in snapshots]), live)
        thread, created = column("thread_id"), column("created_utc")
        described = {"feature_version": np.full(size, features.VERSION)}
        self._store.add_snapshots(keys | thread | described | features.feature_columns(snapshots))
        if not forecasts:
            return
        # Inputs go first: in a sparse replay, a comment's label may be due within its own batch.
        inputs = features.input_matrix(snapshots)
        self._store.add_inputs(
            keys | created | {"input_version": np.full(size, INPUT_VERSION), "inputs": inputs}
        )
        keys |= thread | created | column("subreddit") | {"live": np.full(size, live)}
        self._store.add_forecasts(keys | self._forecaster.forecast(snapshots, inputs))

    def raise_alerts(self, alerts: list[Alert]) -> int:
        """Returns how many of them are new."""
        thread_ids = [alert.thread_id for alert in alerts]
        told = self._stored(thread_ids) | self._withdrawn
        posts = dict.fromkeys(thread_ids, Post()) | self._store.posts(thread_ids)
        policy = self._policies.of
        exempt = {a.thread_id for a in alerts if policy(a.subreddit).exempts(posts[a.thread_id])}
        alerts = [alert for alert in alerts if alert.thread_id not in exempt]
        if not self._live:  # the post may have come in a later file than the comments
            self._replayed.withdraw_alerts(exempt)
        # A kill between storing and announcing: a person is spared a repeat, a topic a loss.
        if not self._shared:
            self._store.add_alerts(alerts, self._live)
        new = [alert for alert in alerts if alert.incident_id not in told]
        for alert in new:
            self._announce(alert, posts[alert.thread_id].title)
        if self._shared:
            self._store.add_alerts(alerts, self._live)
        return len(new)

    def withdraw_alerts(self, thread_ids: Collection[str]) -> None:
        """Of a replay. One that is raised anew is not announced again."""
        self._withdrawn = self._stored(thread_ids)
        self._replayed.withdraw_alerts(thread_ids)

    def _stored(self, thread_ids: Collection[str]) -> set[str]:
        found = self._store.alerts(thread_ids).values()
        return {alert.incident_id for of_thread in found for alert in of_thread}
