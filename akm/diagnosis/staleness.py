"""Finding statements that name a path, skill or note that is gone, or a deadline that has passed."""

import os
import re
from collections.abc import Iterator

import msgspec

from akm.config import expand, git_root
from akm.diagnosis.proposing import propose
from akm.diagnosis.reading import Reading, Statement
from akm.drift.dead_links import leads_nowhere
from akm.proposals import Proposal
from akm.runtimes.parts import read_part
from akm.text.deadlines import passed_deadline
from akm.text.decoding import fold
from akm.text.links import links_in

# The group of those where not only the file is gone, but its whole folder.
_FOLDER_GONE = "its folder is gone too"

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


def judge_staleness(reading: Reading) -> Iterator[Proposal]:
    """Reports each statement that is out of date, for the first reason that is found."""
    found = []
    for statement in reading.statements:
        proposal = (
            _passed_deadline(statement)
            or _missing_note(reading, statement)
            or _missing_skill(reading, statement)
            or _missing_path(reading, statement)
        )
        if proposal:
            found.append(proposal)
    # Where several whole folders are gone, the file was written on another machine.
    is_foreign = len([each for each in found if _FOLDER_GONE in each.groups]) > 1
    for proposal in found:
        if is_foreign and _FOLDER_GONE in proposal.groups:
            yield msgspec.structs.replace(proposal, is_urgent=False)
        else:
            yield proposal


def _passed_deadline(statement: Statement) -> Proposal | None:
    """Proposes a statement as stale, if it names a deadline that has passed."""
    deadline = passed_deadline(fold(statement.meaning))
    if not deadline:
        return None
    return propose("stale", f"its deadline, {deadline}, has passed", [statement])


def _missing_note(reading: Reading, statement: Statement) -> Proposal | None:
    """Reports a wikilink that leads nowhere. That is weak, because it may be an example."""
    if reading.catalog is None or statement.part.tier == "work":
        return None
    for link in links_in(statement.text):
        if leads_nowhere(reading.catalog, link):
            why = f"the vault has no note {link.spelled}"
            return propose("stale", why, [statement], is_weak=True)
    return None


def _missing_skill(reading: Reading, statement: Statement) -> Proposal | None:
    """Proposes a statement as stale, if it names a skill that the runtime cannot find."""
    for groups in _SKILL.findall(fold(statement.meaning)):
        name = "".join(groups)  # only one of the pattern's branches has matched
        skills = reading.runtime.skills.found(reading.cwd, reading.files)
        if any(name in (skill.name, skill.path.parent.name) for skill in skills):
            continue
        proposal = propose("stale", f"there is no skill {name}", [statement])
        if skills:
            return proposal
        return msgspec.structs.replace(proposal, groups=[_FOLDER_GONE])
    return None


def _missing_path(reading: Reading, statement: Statement) -> Proposal | None:
    """Reports the first path that does not exist, unless the statement says that it need not."""
    if _NOT_YET.search(fold(statement.meaning)):
        return None
    for path in _paths_in(statement):
        if _exists(reading, statement, path):
            continue
        is_weak = not _should_exist(reading, statement, path)
        proposal = propose("stale", f"{path} does not exist", [statement], is_weak=is_weak)
        if _is_folder_gone(path):
            return msgspec.structs.replace(proposal, groups=[_FOLDER_GONE])
        return proposal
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
    is_bare_folder = path.endswith("/") and path.count("/") == 1
    if is_bare_folder and f"`{path}" not in statement.text:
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


def _is_folder_gone(path: str) -> bool:
    """Tells whether a missing absolute path is a folder, lies in a missing one, or lies in the home."""
    if not _is_absolute(path):
        return False
    folder = os.path.dirname(path.rstrip("/"))
    is_folder = path.endswith("/") or "." not in path[len(folder) :]
    return is_folder or folder == "~" or not expand(folder).exists()


def _is_absolute(path: str) -> bool:
    """Tells whether a path starts with `/` or `~`."""
    return path.startswith(("~", "/"))
