"""Lets other commands use an embedded store through the process that holds it.

It uses Python's authenticated connections on loopback, which cost a short command no time to
import. Messages are JSON, never pickles. The client names a report, and then asks for each block.
"""

import secrets
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import (
    Client,
    Connection,
    Listener,
    answer_challenge,
    deliver_challenge,
)
from typing import Any

from msgspec import json

from hackles.clock import SYSTEM_CLOCK
from hackles.schemas.errors import HacklesError
from hackles.schemas.tables import Block, Reader
from hackles.storage.folder import Holder

GRACE_SECONDS = 5
"""How long a holder that is stopping waits for its readers."""
Answer = Block | str | None
"""A block, an error's message, or the end."""
_HUNG_UP = (OSError, EOFError, AuthenticationError)


@contextmanager
def serve(read: Reader) -> Iterator[tuple[int, str]]:
    """Gives the port and the token."""
    with Listener(("127.0.0.1", 0), backlog=32) as listener:
        relay = _Relay(listener, read)
        with closing(relay):
            yield int(listener.address[1]), relay.token


class _Relay:
    def __init__(self, listener: Listener, read: Reader) -> None:
        self._listener, self._read, self.token = listener, read, secrets.token_hex()
        self._closing, self._closed = threading.Event(), threading.Event()
        self._answering: list[threading.Thread] = []
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()

    def close(self) -> None:
        self._closing.set()
        with suppress(OSError):
            Client(self._listener.address).close()  # ends the wait in `accept`
        self._accepting.join()
        deadline = SYSTEM_CLOCK.monotonic() + GRACE_SECONDS
        for thread in self._answering:
            thread.join(deadline - SYSTEM_CLOCK.monotonic())
        self._closed.set()

    def _accept(self) -> None:
        while not self._closing.is_set():
            connection = self._listener.accept()
            thread = threading.Thread(target=self._answer, args=(connection,), daemon=True)
            thread.start()
            self._answering = [one for one in (*self._answering, thread) if one.is_alive()]

    def _answer(self, connection: Connection) -> None:
        with connection, suppress(*_HUNG_UP):
            # Here and not in `accept`, where one silent client would hold up all the others.
            deliver_challenge(connection, self.token.encode())
            answer_challenge(connection, self.token.encode())
            name, parameters = json.decode(connection.recv_bytes())
            try:
                for block in self._read(name, **parameters):
                    self._send(connection, block)
                self._send(connection, None)
            except HacklesError as error:
                self._send(connection, str(error))

    def _send(self, connection: Connection, answer: Answer) -> None:
        """Once the client asks, so that one that has paused can be left at the end."""
        while not connection.poll(0.05):
            if self._closed.is_set():
                raise EOFError
        connection.recv_bytes()
        connection.send_bytes(json.encode(answer))


def ask(holder: Holder, name: str, /, **parameters: Any) -> Generator[Block, None, None]:
    with (
        suppress(*_HUNG_UP),
        Client(("127.0.0.1", holder.port), authkey=holder.token.encode()) as connection,
    ):
        connection.send_bytes(json.encode([name, parameters]))
        while True:
            connection.send_bytes(b"next")
            answer = json.decode(connection.recv_bytes(), type=Answer)
            if answer is None:
                return
            if isinstance(answer, str):
                raise HacklesError(answer)
            yield answer
    raise HacklesError(
        f"`hackles {holder.command}` (process {holder.pid}), which held the store, stopped before "
        "it had answered in full. Run this command again."
    )
