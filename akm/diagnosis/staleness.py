"""Whether a statement names a path, skill or note that is gone, or a deadline that has passed."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from akm.config import expand, git_root
from akm.diagnosis.reading import Reading, Statement
from akm.runtimes.parts import read_part
from akm.text.deadlines import passed_deadline
from akm.text.decoding import fold
from akm.text.links import links_in

_PATH = re.compile(
    r"(?<![\w/:.@~<>*{}$-])(`?)((?:~/|\.{0,2}/)?[\w.-]{1,80}+(?:/(?:[가-힣]{1,40}(?=[\w-]*[./]\w))?[\w.-]{0,80}+){0,12})(?![/<*{\[$])(`?)",
    re.ASCII,
)
_NOT_YET = re.compile(
    r"\b(?:creat\w+|generat\w+|writ\w+ (?:\w+ )?(?:to|in)|sav\w+|output|new|if"
    r"|e\.g|such as|like|never|don't|do not|removed|deleted|was|used to)\b"
    r"|yyyy|만들|만든|생성|저장|새로|있으면|없으면|예[:)]|같은|말 ?것|않|삭제|[했였었]"
)
_SKILL = re.compile(
    r"`/?([a-z][\w-]+)` (?:skill|스킬)|skill `/?([a-z][\w-]+)`"
    r"|(?:the )([a-z]+(?:-[a-z]+)+) skill|(?<!모든 )(?<![a-z-])([a-z]+(?:-[a-z]+)+) 스킬[을로]"
)


class Stale(NamedTuple):
    reason: str
    sure: bool
    is_uprooted: bool = False  # not only the file is gone, but its folder too


def why_stale(reading: Reading, statement: Statement) -> Stale | None:
    text = fold(statement.meaning)
    if deadline := passed_deadline(text):
        return Stale(f"its deadline, {deadline}, has passed", sure=True)
    if reading.catalog and statement.part.tier != "work":
        for link in links_in(statement.text):
            if link.wiki and not reading.catalog.resolve(link.target):
                return Stale(f"the vault has no note {link.spelled}", sure=False)
    for name in (next(filter(None, groups)) for groups in _SKILL.findall(text)):
        skills = reading.runtime.skills.found(reading.cwd, reading.files)
        if not any(name in (skill.name, skill.path.parent.name) for skill in skills):
            return Stale(f"there is no skill {name}", sure=True, is_uprooted=not skills)
    gone = None if _NOT_YET.search(text) else next(_missing_paths(reading, statement), None)
    if not gone:
        return None
    is_anchored, folder = gone[0] in "~/", os.path.dirname(gone.rstrip("/"))
    # A project's file may name a path in its author's home, or one below a folder of its own.
    is_here = is_anchored != (statement.part.scope == "project") and (
        is_anchored or not _is_elsewhere(reading, gone)
    )
    is_prose = gone.endswith("/") and f"`{gone}" not in statement.text and gone.count("/") == 1
    sure = (
        "/" in gone
        and is_here
        and not is_prose
        and not statement.is_index_line
        and f"{gone}.." not in statement.text
    )
    is_uprooted = is_anchored and (
        folder == "~"
        or gone.endswith("/")
        or not expand(folder).exists()
        or "." not in gone[len(folder) :]
    )
    return Stale(f"{gone} does not exist", sure, is_uprooted)


def _is_elsewhere(reading: Reading, path: str) -> bool:
    """One or two folders down, or ignored by git and so made on each machine."""
    root = git_root(reading.cwd) or reading.cwd
    ignored = {
        line.strip("/* ")
        for line in read_part(reading.files, root / ".gitignore", "work", "project").written.split(
            "\n"
        )
    }
    below = (root.glob(f"{'*/' * depth}{path.strip('./')}") for depth in (1, 2))
    return not ignored.isdisjoint(filter(None, path.split("/"))) or any(
        next(found, None) for found in below
    )


def _missing_paths(reading: Reading, statement: Statement) -> Iterator[str]:
    bases = [statement.path.parent, reading.cwd, git_root(reading.cwd) or reading.cwd]
    bases += [reading.vault.root] if reading.vault else []
    for opening, word, closing in _PATH.findall(statement.text):
        path, is_code = word.rstrip("."), bool(opening and closing)
        is_file = re.search(r"\w\.[a-z]{1,5}$", path) is not None
        anchored = path.startswith("~/") or (
            path.startswith("/") and path.count("/") > 1 and is_file
        )
        relative = not path.startswith("/") and (
            ("/" in path and (is_file or path.endswith("/")))
            or ((is_code or path[:3].isupper()) and path.endswith(".md"))
        )
        is_cut = (
            bool(opening and not closing) and f"`{word} " in statement.text
        )  # a name with a blank in it
        is_address = re.match(r"[\w-]+\.(?:com|org|io|dev|net)/", path)
        # In a global entry file, a relative path is one of whichever project is open.
        meant_here = statement.part.tier != "stable" or re.match(r"\d\d-[a-z]+/", path)
        if (
            not is_cut
            and (anchored or (relative and meant_here and not is_address))
            and not any(os.path.exists(base / os.path.expanduser(path)) for base in bases)
        ):
            yield path
