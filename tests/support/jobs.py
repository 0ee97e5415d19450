"""Runs jobs under a supervisor that retries at once."""

from contextlib import contextmanager

from hackles.agents import supervisor as module
from hackles.agents.states import JobStates
from hackles.agents.supervisor import Supervisor, running


@contextmanager
def supervised(store, jobs, monkeypatch, term=lambda: 1):
    """Gives the supervisor, and a function that raises what has ended it."""
    monkeypatch.setattr(module, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(module, "TURN_SECONDS", 0.02)
    supervisor = Supervisor("watch", JobStates(store.client, store.clock), term)
    with running(lambda stop: supervisor.run(jobs, stop)) as check:
        yield supervisor, check
