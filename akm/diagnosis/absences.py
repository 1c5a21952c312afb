"""Finding statements that name a path, skill or note that is not there.

That it is absent is exact. Whether the statement needs it is for a model to say.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from akm.config import git_root
from akm.diagnosis.proposing import propose
from akm.diagnosis.reading import Reading, Statement
from akm.drift.dead_links import leads_nowhere
from akm.proposals import Proposal
from akm.runtimes.parts import read_part
from akm.text.decoding import fold
from akm.text.links import links_in

_PATH = re.compile(
    r"(?<![\w/:.@~<>*{}$-])(`?)((?:~/|\.{0,2}/)?[\w.-]{1,80}+(?:/(?:[가-힣]{1,40}(?=[\w-]*[./]\w))?[\w.-]{0,80}+){0,12})(?![/<*{\[$])(`?)",
    re.ASCII,
)
_SKILL = re.compile(
    r"`/?([a-z][\w-]+)` (?:skill|스킬)|skill `/?([a-z][\w-]+)`"
    r"|(?:the )([a-z]+(?:-[a-z]+)+) skill|(?<!모든 )(?<![a-z-])([a-z]+(?:-[a-z]+)+) 스킬[을로]"
)


class Absence(NamedTuple):
    """Something that a statement names in vain. `is_likely_gone` says that its place is still there."""

    why: str
    is_likely_gone: bool = False


def find_absences(reading: Reading) -> Iterator[Proposal]:
    """Reports each statement that names something absent. One that a model has read is left to it."""
    judged = {
        each["statements"][0] for each in reading.verdicts if each["problem"] in ("missing", "none")
    }
    for statement in reading.statements:
        absence = absence_in(reading, statement)
        if absence:
            is_weak = statement.digest in judged or not absence.is_likely_gone
            yield propose("stale", absence.why, [statement], is_weak=is_weak)


def absence_in(reading: Reading, statement: Statement) -> Absence | None:
    """Finds the first note, skill or path that a statement names, and that is not there."""
    return (
        _missing_note(reading, statement)
        or _missing_skill(reading, statement)
        or _missing_path(reading, statement)
    )


def _missing_note(reading: Reading, statement: Statement) -> Absence | None:
    """Finds a wikilink that leads nowhere. It may well be an example."""
    if statement.part.tier == "work":
        return None
    for link in links_in(statement.text):
        if reading.catalog and leads_nowhere(reading.catalog, link):
            return Absence(f"the vault has no note {link.spelled}")
    return None


def _missing_skill(reading: Reading, statement: Statement) -> Absence | None:
    """Finds a skill that the runtime does not have."""
    for groups in _SKILL.findall(fold(statement.meaning)):
        name = "".join(groups)  # only one of the pattern's branches has matched
        skills = reading.runtime.skills.found(reading.cwd, reading.files)
        if not any(name in (skill.name, skill.path.parent.name) for skill in skills):
            return Absence(f"there is no skill {name}", is_likely_gone=bool(skills))
    return None


def _missing_path(reading: Reading, statement: Statement) -> Absence | None:
    """Finds a path that does not exist. With its folder absent too, it may be another machine's."""
    for path in _paths_in(statement):
        if _exists(reading, statement, path):
            continue
        folder = os.path.dirname(path.rstrip("/"))
        has_its_folder = folder not in ("", "~", ".") and _exists(reading, statement, folder)
        is_a_file = not path.endswith("/")  # a folder is often made when it is first needed
        is_likely_gone = is_a_file and has_its_folder and _should_exist(reading, statement, path)
        return Absence(f"{path} does not exist", is_likely_gone)
    return None


def _paths_in(statement: Statement) -> Iterator[str]:
    """Yields the words of a statement that read as the path of a file or a folder here."""
    for opening_tick, word, closing_tick in _PATH.findall(statement.text):
        if opening_tick and not closing_tick and f"`{word} " in statement.text:
            continue  # the first word of a name with a blank in it
        path = word.rstrip(".")
        is_file = re.search(r"\w\.[a-z]{1,5}$", path) is not None
        if path.startswith("~/"):
            yield path
        elif path.startswith("/"):
            if is_file and path.count("/") > 1:
                yield path
        elif _is_meant_here(statement, path):
            has_folder = "/" in path and (is_file or path.endswith("/"))
            stands_out = (opening_tick and closing_tick) or path[:3].isupper()
            if has_folder or (stands_out and path.endswith(".md")):
                yield path


def _is_meant_here(statement: Statement, path: str) -> bool:
    """Tells whether a relative path belongs to this folder or the vault, and is no web address."""
    if re.match(r"[\w-]+\.(?:com|org|io|dev|net)/", path):
        return False
    # In a global entry file, a relative path is one of whichever project is open.
    return statement.part.tier != "stable" or re.match(r"\d\d-[a-z]+/", path) is not None


def _exists(reading: Reading, statement: Statement, path: str) -> bool:
    """Looks for a path beside its statement's file, in the project, and in the vault."""
    bases = [statement.path.parent, reading.cwd, git_root(reading.cwd) or reading.cwd]
    if reading.vault:
        bases.append(reading.vault.root)
    return any(os.path.exists(base / os.path.expanduser(path)) for base in bases)


def _should_exist(reading: Reading, statement: Statement, path: str) -> bool:
    """Tells whether a missing path is surely meant to be on this machine, at that very place."""
    if "/" not in path or statement.is_index_line or f"{path}.." in statement.text:
        return False
    in_project_file = statement.part.scope == "project"
    if _is_absolute(path):
        return not in_project_file  # which may name a path in its author's home
    return in_project_file and not _is_elsewhere(reading, path)


def _is_elsewhere(reading: Reading, path: str) -> bool:
    """Tells whether a path lies one or two folders down, or is ignored by git and made on each machine."""
    root = git_root(reading.cwd) or reading.cwd
    gitignore = read_part(reading.files, root / ".gitignore", "work", "project").written
    ignored = {line.strip("/* ") for line in gitignore.split("\n")}
    if any(name and name in ignored for name in path.split("/")):
        return True
    return any(any(root.glob(folders + path.strip("./"))) for folders in ("*/", "*/*/"))


def _is_absolute(path: str) -> bool:
    """Tells whether a path starts with `/` or `~`."""
    return path.startswith(("~", "/"))
