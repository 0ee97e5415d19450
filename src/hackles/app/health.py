"""A role's `/health` and Prometheus's `/metrics`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import prometheus_client
from litestar import Response, get
from prometheus_client import Counter, Gauge

from hackles.clock import SYSTEM_CLOCK, Clock
from hackles.web.application import application
from hackles.web.server import listen, serving

log = logging.getLogger(__name__)
prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
ITEMS = Counter("hackles_items", "What this process has published, stored or skipped.", ["kind"])
CLOCK = Gauge("hackles_clock_seconds", "The latest live tick that is stored.", ["partition"])
BACKLOG = Gauge("hackles_backlog_messages", "Messages not yet stored.", ["partition"])
LEADER = Gauge("hackles_keeper_leads", "1 if this keeper runs the jobs; 0 if it stands by.")
PROGRESS = Gauge("hackles_progress_seconds", "When this process last finished a round of work.")


class Health:
    """Well while the last beat is at most `patience` seconds old."""

    def __init__(self, patience: float, clock: Clock) -> None:
        self.patience, self._clock, self._last = patience, clock, -float("inf")

    def beat(self) -> None:
        self._last = self._clock.monotonic()
        PROGRESS.set(self._clock.now())

    @property
    def well(self) -> bool:
        return self._clock.monotonic() - self._last <= self.patience


@contextmanager
def serve_health(
    host: str, port: int, patience: float, clock: Clock = SYSTEM_CLOCK
) -> Iterator[Health]:
    health = Health(patience, clock)

    @get("/health", media_type="text/plain")
    async def state() -> Response[str]:
        if health.well:
            return Response("ok\n")
        return Response("starting or stalled\n", status_code=503)

    @get("/metrics", media_type="text/plain; version=0.0.4")
    async def metrics() -> bytes:
        return prometheus_client.generate_latest()

    listening, address = listen(host, port, "serve metrics")
    with listening, serving(application([state, metrics], None), listening):
        log.info("Serving /health and /metrics at %s", address)
        yield health
