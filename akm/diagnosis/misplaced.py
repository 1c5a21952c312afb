"""Finding rules that stand where they are too weak, or reach too far."""

import re
from collections.abc import Iterator
from pathlib import Path

from akm.config import git_root
from akm.diagnosis.proposing import move_of, propose
from akm.diagnosis.reading import Reading, Statement
from akm.diagnosis.wording import is_comparable, is_plain_rule
from akm.proposals import Proposal
from akm.store.lookups import ties
from akm.text.conflicts import handles, repetition
from akm.text.decoding import fold
from akm.text.neighbours import Neighbours
from akm.text.safety import is_safety_rule

_THIS_PROJECT = re.compile(
    r"\b(?:in|for) this (?:repo|repository|codebase)\b|이 (?:저장소|레포)(?:에서|는)"
)
_PERSONAL = re.compile(
    r"\b(?:medication|diagnos\w+|therap\w+|diabetes|allerg\w+|pregnan\w+|surgery|depression|adhd|salary|mortgage|debt"
    r"|my (?:wife|husband|partner|son|daughter|kids?|mother|father|address|phone|birthday|doctor)|i live (?:in|at)"
    r"|home address|date of birth|passport|account number"
    r"|job hunting|interviewing|hospital|cancer|anxiety|bank|divorc\w+)\b|\b01\d-\d{3,4}-\d{4}|\+\d[\d -]{9,14}\d"
    r"|연봉|월급|대출|계좌|정신과|복용|진단|우울증|알레르기|임신|수술|당뇨"
    r"|아내|남편|와이프|아들|딸[은이 ]|어머니|아버지|집 주소|생년월일|생일|주민|여권"
    r"|이직|면접|퇴사|병원|투병|빚|이혼|\d+동 ?\d+호"
)


def judge_places(reading: Reading) -> Iterator[Proposal]:
    """Finds safety rules that are only in memory, a project's rules in global files, and personal
    facts that group chats load.
    """
    runtime = reading.runtime
    in_entry_files = Neighbours[Statement]()
    for statement in reading.statements:
        if statement.part.tier != "memory":
            in_entry_files.add(statement, handles(statement.text))
    project_names = _project_names(reading.cwd)
    serves_chats = runtime.settings.serves_chats(reading.files)

    for statement in reading.statements:
        text = fold(statement.text)
        in_memory = statement.part.tier == "memory"
        in_global_file = statement.part.scope == "global" and not in_memory
        groups_load_it = serves_chats and runtime.memory.loads_in_groups(statement.path)
        names_project = any(_names(text, name) for name in project_names)
        if in_memory and is_safety_rule(text) and not _is_among(text, in_entry_files):
            yield _only_in_memory(reading, statement)
        elif in_global_file and (names_project or _THIS_PROJECT.search(text)):
            yield _for_one_project(reading, statement, is_this_one=names_project)
        elif groups_load_it and _PERSONAL.search(text):
            why = "this is personal, and group chats load this file"
            yield propose("misplaced", why, [statement])


def _project_names(cwd: Path) -> list[str]:
    """Lists the names of the project in `cwd`: the one that it is tied to, and its repository's."""
    tied = [name for folder, name in ties().items() if cwd.is_relative_to(folder)]
    names = tied[:1]
    repository = git_root(cwd)
    if repository and repository != Path.home():
        names.append(repository.name)
    return [fold(name) for name in names if name]


def _names(text: str, name: str) -> bool:
    """Tells whether a folded text has this name as a word of its own."""
    return re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", text) is not None


def _is_among(text: str, statements: Neighbours[Statement]) -> bool:
    """Tells whether one of the statements says the same as this text."""
    return any(repetition(text, other.text) for other in statements.near(handles(text)))


def _only_in_memory(reading: Reading, statement: Statement) -> Proposal:
    """Reports a safety rule that no entry file has, and offers to move it to the global one."""
    runtime = reading.runtime
    move = None
    # An entry file that still needs its seed would lose the runtime's default text.
    if runtime.seed(reading.files) == "" and not statement.lead_in:
        move = move_of(statement, runtime.entry_file(reading.files))
    is_plain = is_plain_rule(statement) and is_comparable(statement)
    is_weak = reading.is_in_vault(statement.path) or not is_plain
    why = (
        "breaking this would be an accident, and it is only in memory; it belongs in an entry file"
    )
    return propose("misplaced", why, [statement], move, is_weak=is_weak)


def _for_one_project(reading: Reading, statement: Statement, *, is_this_one: bool) -> Proposal:
    """Reports a project's rule in a global file, and offers to move it if it names this project."""
    move = None
    if is_this_one and not statement.lead_in:
        project_file = reading.runtime.project_entry_file(reading.cwd, reading.files)
        if project_file:
            move = move_of(statement, project_file)
    why = "this is one project's rule, in a file that every project loads"
    return propose("misplaced", why, [statement], move)
