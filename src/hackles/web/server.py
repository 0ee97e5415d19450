"""Serves a web application on a thread of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn

from hackles.schemas.errors import HacklesError


def listen(host: str, port: int, purpose: str) -> tuple[socket.socket, str]:
    """The socket and its address. `purpose` completes "Cannot ..."."""
    family, place = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listening = socket.create_server((host, port), family=family)
    except OSError as error:
        raise HacklesError(f"Cannot {purpose} on {host}:{port}: {error.strerror}.") from None
    return listening, f"http://{place}:{listening.getsockname()[1]}"


@contextmanager
def serving(app: Any, listening: socket.socket) -> Iterator[None]:
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    # asyncio does not set this on a socket that it is given, and each reply would wait 40 ms.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listening],), name="http", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
