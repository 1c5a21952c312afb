"""Which approved guard a tool call meets. This runs before every call, so it imports next to nothing."""

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

# `id`, `note`, `effect` (`remind` or `block`), `kind` (`command` or `path`), `pattern`, `project`, `text`
Guard = dict[str, str]

_LONGEST = 200_000
_UNQUOTED = str.maketrans("", "", "'\"\\")
_WILD = str.maketrans("*?/~", "    ", "'\"\\")


def guards_met(
    guards: list[Guard], command: str, paths: list[str], cwd: str, project: Callable[[], str]
) -> list[Guard]:
    """Those that block come first. `project` is asked only if a project's guard fits."""
    command = command[:_LONGEST]
    said = " ".join([command, *paths, cwd, os.path.expanduser("~")]).translate(_UNQUOTED)
    likely = [guard for guard in guards if _may_fit(guard["pattern"], said)]
    if not likely:
        return []
    from akm.text.shell import commands_in

    lines, places, folder = list[str](), [_absolute(path, cwd) for path in paths], cwd
    for words, files in commands_in(command):
        lines.append(" ".join(words))
        places += [
            _absolute(word.rpartition("=")[2], folder) for word in (*words[1:], *files) if word
        ]
        folder = _absolute(words[1], folder) if words[0] == "cd" and words[1:] else folder
    met = [
        guard
        for guard in likely
        if (
            any(fnmatchcase(line, " ".join(guard["pattern"].split())) for line in lines)
            if guard["kind"] == "command"
            else any(
                fnmatchcase(place + end, glob)
                for glob in _globs(guard["pattern"])
                for place in places
                for end in ("", "/")
            )
        )
    ]
    here = project() if any(guard["project"] for guard in met) else ""
    return sorted(
        (guard for guard in met if guard["project"] in ("", here)),
        key=lambda guard: guard["effect"] != "block",
    )


def _may_fit(pattern: str, said: str) -> bool:
    """Every plain piece of a pattern must stand somewhere. That spares compiling nearly all of them."""
    plain = re.sub(r"\[.*\]", "*", pattern) if "[" in pattern else pattern
    return all(piece in said for piece in plain.translate(_WILD).split())


def _absolute(path: str, cwd: str) -> str:
    path = os.path.expanduser(path.replace("$HOME", "~", 1))
    return os.path.normpath(os.path.join(cwd, path)).replace(os.sep, "/")


def _globs(pattern: str) -> Iterator[str]:
    """As in `.gitignore`, a relative one holds at any depth, and a folder stands for all that is in it."""
    glob = os.path.expanduser(pattern).replace(os.sep, "/").removeprefix("./").rstrip("/")
    glob = glob if os.path.isabs(glob) else f"*/{glob}"
    for each in {glob, glob.replace("/**/", "/")}:
        yield from (each, f"{each}/*")
