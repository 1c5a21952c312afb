"""Reads many notes on all cores.

Each worker is a new Python that runs this module. It takes its share of the notes from stdin, and
writes their rows to stdout. `multiprocessing` would not do: it forks a program that may have
threads, or runs the caller's main script again, and it needs semaphores that sandboxes forbid.

Only speed depends on the workers. What one of them does not deliver, the caller reads itself.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import cycle
from typing import cast

from akm.secrets import allowing
from akm.vault.cache.reading import NoteRows, NoteToRead, read_rows
from akm.vault.vault import Vault

_MOST_WORKERS = 4  # with more, they would wait for the one process that stores their rows
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def read_on_all_cores(vault: Vault, notes: Sequence[NoteToRead]) -> Generator[NoteRows, None, None]:
    """Gives the rows of each note, in the order of `notes`."""
    count = min(_usable_cores(), _MOST_WORKERS)
    if count == 1 or not _can_start_python():
        vault.encodings.load_all()
        yield from (read_rows(vault, note) for note in notes)
        return
    vault.encodings.save()  # the workers read the answers from the file
    with ExitStack() as stack:
        workers = [stack.enter_context(closing(_Worker(vault))) for _ in range(count)]
        for number, worker in enumerate(workers):
            worker.assign(notes[number::count])
        for note, worker in zip(notes, cycle(workers)):
            yield worker.next_rows() or read_rows(vault, note)


class _Worker:
    """One worker process, as its parent sees it. After any fault it is closed, and gives nothing."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._process: subprocess.Popen[bytes] | None = None
        # The worker imports from where we do. With -P, it adds nothing from the current folder.
        search_path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}", "-m", __name__],
                env=os.environ | {"PYTHONPATH": search_path},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def assign(self, notes: Sequence[NoteToRead]) -> None:
        """Sends the worker all the notes that it is to read."""
        if self._process is None or self._process.stdin is None:
            return
        unopened = replace(self._vault)  # a copy has no open database, so it can be pickled
        try:
            with self._process.stdin as pipe:
                pickle.dump((unopened, allowing.get(), notes), pipe)
        except OSError:
            self.close()

    def next_rows(self) -> NoteRows | None:
        """Waits for the rows of the worker's next note. Returns None if the worker has failed."""
        if self._process is None or self._process.stdout is None:
            return None
        try:
            rows, encodings = pickle.load(self._process.stdout)
        except Exception:  # pickle may raise anything on output that is cut short or is not ours
            self.close()
            return None
        self._vault.encodings.add_answers(encodings)
        return cast(NoteRows, rows)

    def close(self) -> None:
        """Ends the process. It writes no file, so it can be stopped at any point."""
        if self._process is not None:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _can_start_python() -> bool:
    """Says whether `sys.executable` is Python, and not a program that has Python built in."""
    name = os.path.basename(sys.executable or "").lower()
    return name.startswith("python") and not getattr(sys, "frozen", False)


def _work() -> None:
    """Runs in the worker. If the parent dies, the next write fails and ends the worker too."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    vault, config, notes = pickle.load(sys.stdin.buffer)
    allowing.set(config)
    vault.encodings.load_all()
    with open(sys.stdout.fileno(), "wb", closefd=False) as pipe:
        for note in notes:
            rows = read_rows(vault, note)
            pickle.dump((rows, vault.encodings.take_new_answers()), pipe)


if __name__ == "__main__":
    _work()
