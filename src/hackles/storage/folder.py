"""The data folder, which one process holds at a time."""

import logging
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from hackles.schemas.errors import HacklesError

log = logging.getLogger(__name__)
SPARE_BYTES = 64 * 2**20
"""Ingestion stops while there is still room to finish a batch, and to start again."""


class Holder(msgspec.Struct):
    pid: int
    command: str
    port: int = 0
    """Where it answers other commands on loopback, given `token`; 0 if it does not."""
    token: str = ""


class BusyError(HacklesError):
    """Another process holds the folder."""


class FullDiskError(HacklesError):
    """Nothing has been written."""


class Folder:
    """Hackles touches only the entries whose names start with `hackles.`."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self.database = self.path / "hackles.db"
        self._holder = self.path / "hackles.holder"

    def secret(self) -> bytes:
        """The key for author hashes. It is kept out of the database that holds them."""
        path = self.path / "hackles.secret"
        with self._lock("hackles.secret.lock"):
            if path.exists() and not path.read_bytes().strip(b"\0 \t\r\n"):
                log.warning("%s is empty, as a power cut can leave it. Making a new key.", path)
                path.unlink()
            if not path.exists():
                self._write(path, secrets.token_hex().encode())
            return path.read_bytes()

    def note(self, name: str) -> str:
        """What `keep_note` last kept under this name; at first, nothing."""
        path = self.path / f"hackles.{name}"
        return path.read_text("utf-8") if path.exists() else ""

    def keep_note(self, name: str, text: str) -> None:
        self._write(self.path / f"hackles.{name}", text.encode())

    def require_room(self, size: int = SPARE_BYTES) -> None:
        if (free := shutil.disk_usage(self.path).free) < size:
            raise FullDiskError(
                f"The disk of {self.path} is full: {free >> 20} MiB is free, and Hackles needs "
                f"{-(-size >> 20)}. Nothing stored is lost. Make room, and run this again."
            )

    def holder(self) -> Holder | None:
        try:
            return msgspec.json.decode(self._holder.read_bytes(), type=Holder)
        except FileNotFoundError:
            return None

    def announce(self, holder: Holder) -> None:
        self._write(self._holder, msgspec.json.encode(holder))

    @contextmanager
    def hold(self, command: str, wait: float) -> Iterator[None]:
        """Raises `BusyError` if the folder is not free within `wait` seconds."""
        try:
            lock = self._lock("hackles.lock").acquire(timeout=wait)
        except Timeout:
            holder = self.holder()
            who = f"`hackles {holder.command}` (process {holder.pid})" if holder else "a process"
            raise BusyError(
                f"{self.path} is in use by {who}. Wait for it, stop it, or pick another --data."
            ) from None
        with lock:
            self.require_room(2**20)
            self.announce(Holder(os.getpid(), command))
            # Inserts pass through temporary files, which a killed process leaves behind.
            scratch = self.path / "hackles.tmp"
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(0o700)
            usual, tempfile.tempdir = tempfile.tempdir, str(scratch)
            try:
                yield
            finally:
                tempfile.tempdir = usual
                self._holder.unlink(missing_ok=True)

    def _lock(self, name: str) -> FileLock:
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise HacklesError(f"Cannot use {self.path} as a folder: {error.strerror}.") from None
        return FileLock(self.path / name)

    def _write(self, path: Path, content: bytes) -> None:
        """Whole or not at all, even after a power cut, and for the owner's eyes only."""
        with tempfile.NamedTemporaryFile(dir=self.path, prefix="hackles.", delete=False) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(path)
