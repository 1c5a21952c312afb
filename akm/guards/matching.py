"""Which approved guard a tool call meets. This runs before every call, so it imports next to nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

TYPE_CHECKING = False  # importing `typing` is too slow here
if TYPE_CHECKING:
    from akm.store.records import Guard

_LONGEST = 200_000
_REMOVERS = ("rm", "rmdir", "mv", "trash")
_UNQUOTED = str.maketrans("", "", "'\"\\")
_WILD = str.maketrans("*?/~", "    ", "'\"\\")


def guards_met(
    guards: list[Guard],
    command: str,
    paths: list[str],
    cwd: str,
    projects_at: Callable[[str], list[str]],
) -> list[Guard]:
    """Those that block come first. A project's guard goes by where the command runs, or where the file is."""
    command = command[:_LONGEST]
    said = " ".join([command, *paths, cwd, os.path.expanduser("~")]).translate(_UNQUOTED)
    likely = [guard for guard in guards if _may_fit(guard, said)]
    if not likely:
        return []
    from akm.guards.shell import commands_in, files_named

    lines, places, folder = (
        list[tuple[str, str]](),
        [(_absolute(path, cwd), False) for path in paths],
        cwd,
    )
    for words, redirected in commands_in(command):
        lines.append((" ".join(words), folder))
        places += [
            (_absolute(name, folder), words[0] in _REMOVERS)
            for name in (*files_named(words), *redirected)
        ]
        folder = _absolute(words[1], folder) if words[0] == "cd" and words[1:] else folder

    def folders_met(guard: Guard) -> set[str]:
        if guard["kind"] == "path":
            return {
                os.path.dirname(place)
                for place, goes in places
                if _is_guarded(place, guard["pattern"], goes=goes)
            }
        pattern = " ".join(guard["pattern"].split())  # a last ` *` also stands for no more words
        return {
            where
            for line, where in lines
            if fnmatchcase(line, pattern) or fnmatchcase(f"{line} ", pattern)
        }

    met = (
        g
        for g in likely
        if any(not g["project"] or g["project"] in projects_at(f) for f in folders_met(g))
    )
    return sorted(met, key=lambda guard: guard["effect"] != "block")


def _may_fit(guard: Guard, said: str) -> bool:
    """Every plain piece of a pattern must stand somewhere. That spares compiling nearly all of them."""
    plain = (
        re.sub(r"\[.*\]", "*", guard["pattern"]) if "[" in guard["pattern"] else guard["pattern"]
    )
    pieces = plain.translate(_WILD).split()
    return all(piece in said for piece in (pieces[:1] if guard["kind"] == "path" else pieces))


def _is_guarded(place: str, pattern: str, *, goes: bool) -> bool:
    """What `goes` takes all that is in it along, so the folders that a pattern names count too."""
    for glob in _globs(pattern):
        if fnmatchcase(place, glob) or fnmatchcase(f"{place}/", glob):
            return True
        parts, gone = glob.split("/"), place.removesuffix("/*")
        folders = (
            "/".join(parts[:n]) for n in range(2, len(parts)) if goes and parts[n - 1].strip("*")
        )
        if any(fnmatchcase(gone, folder) for folder in folders):
            return True
    return False


def _absolute(path: str, cwd: str) -> str:
    path = os.path.expanduser(path.replace("$HOME", "~", 1))
    return os.path.normpath(os.path.join(cwd, path)).replace(os.sep, "/")


def _globs(pattern: str) -> Iterator[str]:
    """As in `.gitignore`, a relative one holds at any depth, and a folder stands for all that is in it."""
    glob = os.path.expanduser(pattern).replace(os.sep, "/").removeprefix("./").rstrip("/")
    glob = glob if os.path.isabs(glob) else f"*/{glob}"
    for each in {glob, glob.replace("/**/", "/")}:
        yield from (each, f"{each}/*")
