"""Which approved guard a tool call meets. This runs before every call, so it imports next to nothing."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

TYPE_CHECKING = False  # importing `typing` is too slow here
if TYPE_CHECKING:
    from akm.store.records import Guard

_LONGEST_COMMAND = 200_000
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
    """Finds the guards that a call meets, those that block first.

    A project's guard goes by where the command runs, or where the file is.
    """
    command = command[:_LONGEST_COMMAND]
    said = " ".join([command, *paths, cwd, os.path.expanduser("~")]).translate(_UNQUOTED)
    likely = [guard for guard in guards if _may_fit(guard, said)]
    if not likely:
        return []
    call = _Call(command, paths, cwd)
    met = []
    for guard in likely:
        folders = call.folders_meeting(guard)
        project = guard["project"]
        if any(not project or project in projects_at(folder) for folder in folders):
            met.append(guard)
    return sorted(met, key=lambda guard: guard["effect"] != "block")


class _Call:
    """A tool call, taken apart into its simple commands and the files that it names."""

    def __init__(self, command: str, paths: list[str], cwd: str) -> None:
        from akm.guards.shell import commands_in, files_named

        self._commands: list[tuple[str, str]] = []  # each with the folder that it runs in
        self._files = [(_absolute(path, cwd), False) for path in paths]  # and if it is removed
        folder = cwd
        for words, redirected in commands_in(command):
            self._commands.append((" ".join(words), folder))
            for name in (*files_named(words), *redirected):
                self._files.append((_absolute(name, folder), words[0] in _REMOVERS))
            if words[0] == "cd" and len(words) > 1:
                folder = _absolute(words[1], folder)

    def folders_meeting(self, guard: Guard) -> set[str]:
        """Returns the folder of each command or file of the call that fits the guard's pattern."""
        if guard["kind"] == "path":
            return {
                os.path.dirname(path)
                for path, is_removed in self._files
                if _is_guarded(path, guard["pattern"], is_removed=is_removed)
            }
        pattern = " ".join(guard["pattern"].split())  # a last ` *` also stands for no more words
        return {
            folder
            for line, folder in self._commands
            if fnmatchcase(line, pattern) or fnmatchcase(f"{line} ", pattern)
        }


def _may_fit(guard: Guard, said: str) -> bool:
    """Says whether a call holds the plain pieces of a pattern. That spares compiling most of them."""
    pattern = guard["pattern"]
    if "[" in pattern:
        pattern = re.sub(r"\[.*\]", "*", pattern)
    pieces = pattern.translate(_WILD).split()
    if guard["kind"] == "path":
        pieces = pieces[:1]  # removing a folder meets the guard too, and names only its start
    return all(piece in said for piece in pieces)


def _is_guarded(path: str, pattern: str, *, is_removed: bool) -> bool:
    """Says whether a path fits a pattern. A folder that is removed fits if the pattern lies in it."""
    for glob in _globs(pattern):
        if fnmatchcase(path, glob) or fnmatchcase(f"{path}/", glob):
            return True
        removed = path.removesuffix("/*")
        if is_removed and any(fnmatchcase(removed, folder) for folder in _folders_named(glob)):
            return True
    return False


def _folders_named(glob: str) -> Iterator[str]:
    """Yields the globs of the folders on the way to a glob, apart from those that are only `*`."""
    parts = glob.split("/")
    for depth in range(2, len(parts)):
        if parts[depth - 1].strip("*"):
            yield "/".join(parts[:depth])


def _absolute(path: str, cwd: str) -> str:
    """Makes a path absolute from `cwd`, with `~` and `$HOME` expanded and forward slashes."""
    first, slash, rest = path.partition("/")
    if first in ("$HOME", "${HOME}"):
        first = "~"
    path = os.path.expanduser(first + slash + rest)
    return os.path.normpath(os.path.join(cwd, path)).replace(os.sep, "/")


def _globs(pattern: str) -> Iterator[str]:
    """Yields the globs over absolute paths that a pattern stands for.

    As in `.gitignore`, a relative one holds at any depth, and a folder stands for all that is in it.
    """
    glob = os.path.expanduser(pattern).replace(os.sep, "/").removeprefix("./").rstrip("/")
    if not os.path.isabs(glob):
        glob = f"*/{glob}"
    for each in {glob, glob.replace("/**/", "/")}:
        yield each
        yield f"{each}/*"
