"""Running other programs: never on our stdin, never without a time limit."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

LONGEST_COMPLAINT = 300

_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_TO_END = 2  # after a signal
_SPECIAL_IN_A_BATCH_FILE = r"[%&|<>^\r\n]"


@dataclass(frozen=True)
class Ran:
    """How a program ended. `status` is None when it could not start or ran out of time."""

    status: int | None
    stdout: bytes
    stderr: str

    @property
    def ok(self) -> bool:
        """Whether the program exited with status 0."""
        return self.status == 0

    @property
    def text(self) -> str:
        """Returns what the program printed, without the space around it."""
        return self.stdout.decode(errors="replace").strip()

    @property
    def complaint(self) -> str:
        """Returns the line that best says why the program failed."""
        lines = (self.stderr.strip() or self.text).splitlines()
        if not lines:
            return f"exit status {self.status}"
        errors = [line for line in lines if line.lower().startswith(("fatal", "error"))]
        best = next(iter(errors), lines[-1])
        return best.strip()[:LONGEST_COMPLAINT]


def run(
    argv: Sequence[str],
    *,
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    until: Callable[[], bool] | None = None,
) -> Ran:
    """Runs a program to its end, or stops it once `until` returns true.

    A session of its own keeps the program away from the user's terminal.
    """
    pipe = subprocess.PIPE
    if sys.platform == "win32":  # it starts npm's `claude.cmd` only by its full name
        argv = [shutil.which(argv[0]) or argv[0], *argv[1:]]
        is_batch_file = argv[0].lower().endswith((".cmd", ".bat"))
        if is_batch_file and re.search(_SPECIAL_IN_A_BATCH_FILE, "".join(argv[1:])):
            return Ran(None, b"", f"{argv[0]} is a batch file, which would run parts of the text")
    try:
        child = subprocess.Popen(
            argv, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        return Ran(None, b"", f"{argv[0]} could not start: {error.strerror}")
    return finish(child, Path(argv[0]).name, timeout=timeout, stdin=stdin, until=until)


def finish(
    child: subprocess.Popen[bytes],
    name: str,
    *,
    timeout: float,
    stdin: bytes = b"",
    until: Callable[[], bool] | None = None,
) -> Ran:
    """Waits for a program that was started with three pipes, in a session of its own."""
    with child:
        try:
            if until:
                stdout, stderr = _wait_until(child, timeout, until)
            else:
                stdout, stderr = child.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            _stop(child)
            return Ran(None, b"", f"{name} timed out after {timeout:g} s")
        except BaseException:
            _stop(child)
            raise
    return Ran(child.returncode, stdout, stderr.decode(errors="replace"))


def _wait_until(
    child: subprocess.Popen[bytes], timeout: float, until: Callable[[], bool]
) -> tuple[bytes, bytes]:
    """Returns what the program printed, or stops it and returns nothing once `until` is true."""
    deadline = time.monotonic() + timeout
    while not until():
        try:
            return child.communicate(timeout=_SECONDS_BETWEEN_LOOKS)
        except subprocess.TimeoutExpired:
            if time.monotonic() > deadline:
                raise
    _stop(child)
    return b"", b""


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Ends the program and all that it started. SIGTERM comes first, so git drops its locks."""
    if sys.platform == "win32":
        child.kill()
    else:  # macOS raises PermissionError for a group in which only zombies are left
        for request in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(
                ProcessLookupError, PermissionError, subprocess.TimeoutExpired
            ):
                os.killpg(child.pid, request)
                child.wait(_SECONDS_TO_END)
