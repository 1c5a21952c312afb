"""Locks that the operating system holds, so that a dead process never leaves one behind."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from akm.config import tilde
from akm.errors import AkmError

_PATIENCE_SECONDS = 300
_POLL_SECONDS = 0.02


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Holds the lock on a file. If another process has it, waits, and raises after five minutes."""
    from filelock import FileLock, Timeout  # slow to import, and readers never need it

    lock = FileLock(path)
    try:
        lock.acquire(timeout=_PATIENCE_SECONDS, poll_interval=_POLL_SECONDS)
    except Timeout:
        raise AkmError(
            "locked",
            f"Another process has held {tilde(path)} for {_PATIENCE_SECONDS} s; nothing was changed. "
            "Let it finish or stop it, then try again.",
        ) from None
    try:
        yield
    finally:
        lock.release()
