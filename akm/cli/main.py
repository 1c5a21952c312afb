"""Where `akm` starts. A hook goes its own way from here, without the cost of importing click."""

import gc
import io
import os
import sys

TYPE_CHECKING = False  # importing `typing` is too slow here
if TYPE_CHECKING:
    from akm.vault.vault import Vault


def main() -> None:
    if sys.getfilesystemencoding() == "ascii":  # Korean arguments and file names need UTF-8
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # A short run makes few cycles, so looking for them is mostly wasted.
    gc.set_threshold(100_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: list[str]) -> int:
    """The exit status: 0 done, 1 errors found or input refused, 2 it could not run."""
    if arguments[:2] == ["hook", "tool"]:
        from akm.hooks import tool

        return tool.run(arguments[1:])
    if arguments[:1] == ["hook"]:
        from akm.hooks import entry

        return entry.run(arguments[1:], _upgraded)
    from akm.cli import program

    return program.run(arguments)


def _upgraded(vault: "Vault") -> "Vault":
    if not vault.settings.is_outdated:
        return vault
    from akm.migrations.format_2 import upgraded

    return upgraded(vault, for_agent=True)
