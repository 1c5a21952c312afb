"""Telling the user about new errors, when nobody is watching the audit."""

import shlex
import sys

from akm.config import Config
from akm.process import run

_APPLESCRIPT = ("on run argv", 'display notification (item 1 of argv) with title "akm"', "end run")


def notify(config: Config, message: str) -> bool:
    """Through the command in the user's config, else on the desktop. The message is an argument."""
    command = list(config.notify)
    if len(command) == 1:
        command = shlex.split(command[0])
    elif not command and sys.platform == "darwin":
        command = ["osascript", *(part for line in _APPLESCRIPT for part in ("-e", line))]
    elif not command:
        command = ["msg", "*"] if sys.platform == "win32" else ["notify-send", "--", "akm"]
    return run([*command, message], timeout=30, stdin=message.encode()).ok
