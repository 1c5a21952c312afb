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


@dataclass(frozen=True)
class Ran:
    """`status` is None when the program could not start or ran out of time."""

    status: int | None
    stdout: bytes
    stderr: str

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def text(self) -> str:
        return self.stdout.decode(errors="replace").strip()

    @property
    def complaint(self) -> str:
        """The line that best says why it failed."""
        lines = (self.stderr.strip() or self.text).splitlines() or [f"exit status {self.status}"]
        errors = [line for line in lines if line.lower().startswith(("fatal", "error"))]
        return (errors[0] if errors else lines[-1]).strip()[:300]


def run(
    argv: Sequence[str],
    *,
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    until: Callable[[], bool] | None = None,
) -> Ran:
    """Run to the end, or `until` that is true.

    A session of its own keeps the program away from the user's terminal.
    """
    pipe = subprocess.PIPE
    if sys.platform == "win32":  # it starts npm's `claude.cmd` only by its full name
        argv = [shutil.which(argv[0]) or argv[0], *argv[1:]]
        if argv[0].lower().endswith((".cmd", ".bat")) and re.search(
            r"[%&|<>^\r\n]", "".join(argv[1:])
        ):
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
    """Wait for a program that was started with three pipes, in a session of its own."""
    with child:
        try:
            stdout, stderr = (
                _wait(child, timeout, until) if until else child.communicate(stdin, timeout)
            )
        except subprocess.TimeoutExpired:
            _stop(child)
            return Ran(None, b"", f"{name} timed out after {timeout:g} s")
        except BaseException:
            _stop(child)
            raise
    return Ran(child.returncode, stdout, stderr.decode(errors="replace"))


def _wait(
    child: subprocess.Popen[bytes], timeout: float, until: Callable[[], bool]
) -> tuple[bytes, bytes]:
    deadline = time.monotonic() + timeout
    while not until():
        try:
            return child.communicate(timeout=0.1)
        except subprocess.TimeoutExpired:
            if time.monotonic() > deadline:
                raise
    _stop(child)
    return b"", b""


def _stop(child: subprocess.Popen[bytes]) -> None:
    """End the program and all that it started. SIGTERM comes first, so git drops its locks."""
    if sys.platform == "win32":
        child.kill()
    else:  # macOS raises PermissionError for a group in which only zombies are left
        for request in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(
                ProcessLookupError, PermissionError, subprocess.TimeoutExpired
            ):
                os.killpg(child.pid, request)
                child.wait(2)
