"""The path by which other programs start akm, and telling when such a path has died."""

import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

from akm.changes.files import real

# An absolute path to akm, in any quotes, before one of the commands that akm installs.
_CALL = re.compile(
    r"""(?:^|[`("' =>])(?P<program>(?:[A-Za-z]:)?/(?:[^`'"\n() ]| (?!/))*?(?:(?<=/)akm(?:\.exe)?"""
    r"""|(?=['"]? -P -m akm)))(?:['"]? -P -m akm)?(?=['",\s]+(?:agent|mcp|audit|hook)\b|\Z)"""
)


def akm_command(earlier: str | None = None) -> tuple[str, ...]:
    """By absolute path: Codex and Hermes run a login shell, which loses the caller's PATH.

    A link to the script is preferred, such as pipx's or Homebrew's, because it outlasts an
    upgrade. `earlier` is the link that was installed last, which stays while it leads here.
    """
    name = "akm.exe" if sys.platform == "win32" else "akm"
    schemes = (sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user"))
    for script in (Path(sysconfig.get_path("scripts", scheme)) / name for scheme in schemes):
        if script.exists():
            named = (
                earlier,
                Path.home() / ".local" / "bin" / name,
                sys.argv[0],
                shutil.which(name),
            )
            paths = (Path(os.path.abspath(each)) for each in named if each)
            links = (p for p in paths if p != script and p.name == name and real(p) == real(script))
            return (next(links, script).as_posix(),)
    return (Path(sys.executable).as_posix(), "-P", "-m", "akm")


def program_in(text: str) -> str | None:
    """The akm that a block, a rule or a command line names by its absolute path."""
    return call["program"] if (call := _CALL.search(text[:20_000])) else None


def dead_program(text: str) -> str | None:
    return program if (program := program_in(text)) and not os.path.exists(program) else None
