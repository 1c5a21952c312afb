"""Noticing that a project's note names a file which is not in the session's checkout any more.

A wrong warning makes an agent doubt a good note, so every doubt ends in silence.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from akm.config import git_root
from akm.vault.cache.memos import Memo, Memos
from akm.vault.naming import project_key
from akm.vault.projects import projects_at

# Folders and then a file with an ending. It is no part of an address, a pattern or a longer path.
_PATH = (
    r"(?a)(?<![^\s`'\"(])((?:\./)?(?:\.?\w[\w.-]*/)+\w[\w.-]*\.[A-Za-z]\w{0,9})"
    r"(?![\w/*…{<\[-]|\.[\w*])"
)
_DEEPEST_PACKAGE = 4  # folders below the project's own
_MOST_FOLDERS = 2000  # a larger checkout takes too long to look through
_MOST_NAMED = 2
LONGEST_LINE = 200  # a project's brief keeps this much room for the line on gone files


def files_named(memos: Iterable[Memo]) -> dict[str, list[str]]:
    """Lists, by project, the paths in these memos that may be of that project's files.

    A handoff is passed over, because it may name files that are yet to be written.
    """
    named: dict[str, list[str]] = {}
    for memo in memos:
        if memo.project and memo.kind not in ("handoff", "outside") and "/" in memo.text:
            for path in re.findall(_PATH, memo.text):
                named.setdefault(memo.project, []).append(path)
    return named


def remark_on_gone_files(memos: Memos, root: Path, memo: Memo, folder: Path) -> str:
    """Says which files of a memo are gone, for a session that works in `folder`. It is mostly ""."""
    gone = _gone_among(files_named([memo]), memos, root, folder)
    if not gone:
        return ""
    return f"no longer in this checkout: {' and '.join(gone[:_MOST_NAMED])}"


def line_on_gone_files(named: dict[str, list[str]], memos: Memos, root: Path, folder: Path) -> str:
    """Words the line that ends a brief whose notes name files that are gone. It is mostly ""."""
    gone = _gone_among(named, memos, root, folder)
    if not gone:
        return ""
    line = f"Named above, and no longer in this checkout: {', '.join(gone)}"
    if len(line) >= LONGEST_LINE:
        line = line[: LONGEST_LINE - len("…\n")] + "…"
    return f"{line}\n"


def _gone_among(named: dict[str, list[str]], memos: Memos, root: Path, folder: Path) -> list[str]:
    """Picks the paths that lead nowhere in the checkout of their project."""
    gone = []
    for project, paths in named.items():
        missing = [path for path in dict.fromkeys(paths) if not os.path.lexists(folder / path)]
        if missing:
            starts = _starts_of_paths(memos, root, project, folder)
            gone += [path for path in missing if _is_gone(path, starts)]
    return gone


def _is_gone(path: str, starts: list[str]) -> bool:
    """Tells whether a path is plainly the project's, since its first folder is, and leads nowhere."""
    first = path.partition("/")[0]
    fitting = [start for start in starts if os.path.isdir(f"{start}/{first}")]
    return bool(fitting) and not any(os.path.lexists(f"{start}/{path}") for start in fitting)


def _starts_of_paths(memos: Memos, root: Path, project: str, folder: Path) -> list[str]:
    """Lists the folders from which a path of the project may start. It is empty if that is unsure."""
    own = []
    for place in (folder, *folder.parents):
        if project not in map(project_key, projects_at(place, root, lambda: memos)):
            break
        own.append(place)
    if not own:
        return []
    checkout = git_root(folder) or own[-1]  # a package's note may start at the repository's root
    if (checkout / ".git/info/sparse-checkout").exists():
        return []
    packages = _folders_in(checkout)
    if not packages:
        return []
    return packages + [str(place) for place in own]


def _folders_in(checkout: Path) -> list[str]:
    """Lists a checkout and the folders in it that may be packages. It is empty if they are too many."""
    found = [str(checkout)]
    level = [str(checkout)]
    for _ in range(_DEEPEST_PACKAGE):
        level = [below for each in level for below in _subfolders(each)]
        found += level
        if len(found) > _MOST_FOLDERS:
            return []
    return found


def _subfolders(folder: str) -> list[str]:
    """Lists the folders in a folder, without hidden ones, links and installed packages."""
    try:
        with os.scandir(folder) as entries:
            return [
                entry.path
                for entry in entries
                if entry.is_dir(follow_symlinks=False)
                and not entry.name.startswith(".")
                and entry.name != "node_modules"
            ]
    except OSError:
        return []
