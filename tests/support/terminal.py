"""Running akm as a user would, in a scratch home."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from akm.cli.main import run
from tests.support.contract import check_reply

AKM = str(Path(sys.executable).with_name("akm"))


@dataclass
class Result:
    status: int
    out: str
    err: str


def akm(*arguments, stdin=b""):
    """In this process, which is quicker than `spawn` and otherwise the same."""
    out, err = io.StringIO(), io.StringIO()
    keys = io.TextIOWrapper(io.BytesIO(stdin if isinstance(stdin, bytes) else stdin.encode()))
    keys.buffer.name = "<stdin>"
    with redirect_stdout(out), redirect_stderr(err), patch("sys.stdin", keys):
        status = run([str(argument) for argument in arguments])
    return Result(int(status), out.getvalue(), err.getvalue())


def call(*arguments, status=0, stdin=b""):
    """The JSON reply, checked against its schema."""
    result = akm("--json", *arguments, stdin=stdin)
    assert result.status == status, result.out + result.err
    reply = json.loads(result.out)
    check_reply([str(argument) for argument in arguments], reply)
    return reply


def error_of(*arguments, status=2, stdin=b""):
    return call(*arguments, status=status, stdin=stdin)["error"]


def findings(*arguments):
    """Those of a checking command, whatever its exit status."""
    reply = json.loads(akm("--json", *arguments).out)
    check_reply([str(argument) for argument in arguments], reply)
    return reply["findings"]


def codes(*arguments):
    return sorted(finding["code"] for finding in findings(*arguments))


def spawn(*arguments, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([AKM, *map(str, arguments)], text=True, **(pipes | options))


def at_terminal(*arguments, keys):
    """Run on a real pseudo-terminal. `keys` maps each prompt to wait for to what is typed."""
    import pty
    import termios
    import time

    ours, theirs = pty.openpty()
    child = spawn(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen, seen, left = "", 0, list(keys)
    while True:
        try:
            screen += os.read(ours, 4096).decode(errors="replace")
        except OSError:
            break
        while left and (place := screen.find(left[0][0], seen)) >= 0:
            seen, typed = place + len(left[0][0]), left.pop(0)[1]
            # A single key is lost if it comes before the terminal has left line mode.
            while len(typed) == 1 and termios.tcgetattr(ours)[3] & termios.ICANON:
                time.sleep(0.01)
            os.write(ours, typed.encode())
    os.close(ours)
    return Result(child.wait(), screen, "")


def git(folder, *arguments):
    command = [
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        *map(str, arguments),
    ]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
