"""Telling the user about new errors, when nobody is watching the audit."""

import shlex
import sys

from akm.config import Config
from akm.process import run

_TIMEOUT_SECONDS = 30
_APPLESCRIPT = "on run argv", 'display notification (item 1 of argv) with title "akm"', "end run"


def notify(config: Config, message: str) -> bool:
    """Sends a message through the command in the user's config, or else to the desktop.

    The command gets the message as its last argument and on stdin. Returns whether it succeeded.
    """
    command = list(config.notify) or _desktop_command()
    if len(command) == 1:
        command = shlex.split(command[0])
    return run([*command, message], timeout=_TIMEOUT_SECONDS, stdin=message.encode()).ok


def _desktop_command() -> list[str]:
    """Returns this system's command for showing a notification."""
    if sys.platform == "darwin":
        command = ["osascript"]
        for line in _APPLESCRIPT:
            command += ["-e", line]
        return command
    if sys.platform == "win32":
        return ["msg", "*"]
    return ["notify-send", "--", "akm"]
