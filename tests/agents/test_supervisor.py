"""An optional job cannot stop or delay a critical one, and its state can be seen."""

import threading

import pytest

from hackles.agents.job import Job, Periodic
from hackles.agents.states import JobStates
from hackles.schemas.errors import HacklesError
from tests.support.jobs import supervised
from tests.support.waiting import eventually


class Queue(Job):
    """Fails on each negative number, as often as it meets it."""

    name = "queue"

    def __init__(self, *waiting):
        self.waiting, self.done, self.failures, self.resets = list(waiting), [], 0, 0

    def run(self):
        if self.waiting and self.waiting[0] < 0:
            self.failures += 1
            raise ValueError("a user's text")
        self.done += self.waiting[:1]
        del self.waiting[:1]
        return 0.01

    def skip(self):
        return f"number {self.waiting.pop(0)}"

    def reset(self):
        self.resets += 1


def states(store):
    return {row["job"]: row for row in JobStates(store.client).latest()}


def fail():
    raise HacklesError("It broke.")


def test_what_keeps_failing_is_skipped_and_shown_without_its_text(new_store, monkeypatch):
    store, queue = new_store(), Queue(1, -2, 3)
    with supervised(store, [queue], monkeypatch):
        eventually(lambda: not queue.waiting)
    assert (queue.done, queue.failures) == ([1, 3], 3)
    found = states(store)["queue"]
    assert (found["state"], found["skipped"]) == ("stopped", "number -2 (ValueError)")


def test_optional_jobs_that_fail_or_hang_hold_up_no_critical_one(new_store, monkeypatch):
    store, rounds, released = new_store(), [], threading.Event()
    jobs = [
        Periodic("alerting", lambda: rounds.append(1), 0.01, critical=True),
        Periodic("screening", fail, 0),
        Periodic("learning", released.wait, 0),
    ]
    with supervised(store, jobs, monkeypatch) as (_, check):
        eventually(lambda: states(store).get("screening", {}).get("failures", 0) > 3)
        found, before = states(store), len(rounds)
        eventually(lambda: check() or len(rounds) > before)
        released.set()
    assert (found["screening"]["state"], found["screening"]["problem"]) == ("failing", "It broke.")
    assert (found["alerting"]["state"], found["learning"]["succeeded_at"]) == ("running", None)


def test_a_critical_job_that_fails_ends_the_process(new_store, monkeypatch):
    store, job = new_store(), Periodic("erasing", fail, 0, critical=True)
    with supervised(store, [job], monkeypatch) as (_, check), pytest.raises(HacklesError):
        eventually(check)
    assert states(store)["erasing"]["problem"] == "It broke."


def test_a_job_runs_only_while_its_keeper_leads_and_starts_each_term_afresh(new_store, monkeypatch):
    queue, terms, asked = Queue(1), [0], []
    with supervised(new_store(), [queue], monkeypatch, lambda: asked.append(1) or terms[-1]):
        eventually(lambda: len(asked) > 5)
        assert queue.done == []
        for term in (1, 2):
            terms.append(term)
            eventually(lambda term=term: queue.resets == term)
    assert queue.done == [1]
