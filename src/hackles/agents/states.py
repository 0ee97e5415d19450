"""Stores how each job is doing, for `status` and the console."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from hackles.schemas.tables import Rows
from hackles.storage.database import Database

RECORD_SECONDS = 60
"""A running process stores its jobs' states at least this often."""

# Where several processes have run a job, a running one speaks for it, and a failing one first.
REPORTS = {
    "jobs": f"""
        SELECT job, critical,
            if(at + {3 * RECORD_SECONDS} < {{now:UInt32}}, 'stopped', toString(j.state)) AS state,
            failures, problem, nullIf(j.next_at, 0) AS next_at,
            nullIf(j.succeeded_at, 0) AS succeeded_at, skipped
        FROM jobs AS j FINAL WHERE at + 7 * 86400 > {{now:UInt32}}
        ORDER BY critical DESC, job, state = 'stopped', state = 'running', at DESC LIMIT 1 BY job"""
}


class JobState(Struct):
    process: str
    job: str
    critical: bool
    state: Literal["running", "failing", "stuck", "stopped"] = "running"
    failures: int = 0
    """In a row."""
    problem: str = ""
    next_at: int = 0
    """When a failing job is tried again."""
    skipped: str = ""
    """The latest work that it gave up, and why."""
    succeeded_at: int = 0
    at: int = 0


class JobStates(Database):
    def add(self, states: Sequence[JobState]) -> None:
        self._add("jobs", states)

    def latest(self) -> Rows:
        return self._named_rows(REPORTS["jobs"])
