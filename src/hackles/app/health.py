"""A role's `/health` and Prometheus's `/metrics`."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import prometheus_client
from prometheus_client import Counter, Gauge

from hackles.schemas.errors import HacklesError

log = logging.getLogger(__name__)
prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]
ITEMS = Counter("hackles_items", "What this process has published, stored or skipped.", ["kind"])
CLOCK = Gauge("hackles_clock_seconds", "The latest live tick that is stored.", ["partition"])
BACKLOG = Gauge("hackles_backlog_messages", "Messages not yet stored.", ["partition"])
LEADER = Gauge("hackles_keeper_leads", "1 if this keeper runs the jobs; 0 if it stands by.")
PROGRESS = Gauge("hackles_progress_seconds", "When this process last finished a round of work.")


class Health:
    """Well while the last beat is at most `patience` seconds old."""

    def __init__(self, patience: float) -> None:
        self.patience, self._last = patience, -float("inf")

    def beat(self) -> None:
        self._last = time.monotonic()
        PROGRESS.set_to_current_time()

    @property
    def well(self) -> bool:
        return time.monotonic() - self._last <= self.patience


@contextmanager
def serve_health(host: str, port: int, patience: float) -> Iterator[Health]:
    health = Health(patience)

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, body = 404, b"There are /health and /metrics.\n"
            if self.path == "/health":
                status, body = (200, b"ok\n") if health.well else (503, b"starting or stalled\n")
            elif self.path.partition("?")[0] == "/metrics":
                status, body = 200, prometheus_client.generate_latest()
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer((host, port), Handler)
    except OSError as error:
        raise HacklesError(f"Cannot serve metrics on {host}:{port}: {error.strerror}.") from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.2,), daemon=True).start()
        log.info("Serving /health and /metrics at http://%s:%d", host, server.server_port)
        try:
            yield health
        finally:
            server.shutdown()
