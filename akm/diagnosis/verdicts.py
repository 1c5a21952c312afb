"""What a model has found in a runtime's instructions: storing it, and showing it while they stand."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

from msgspec.structs import replace

from akm.config import git_root, tilde
from akm.diagnosis.absences import absence_in
from akm.diagnosis.duplicates import duplicate
from akm.diagnosis.proposing import move_of, propose
from akm.diagnosis.reading import Reading, Statement
from akm.proposals import Proposal
from akm.store import records
from akm.store.lookups import ties
from akm.store.records import InstructionVerdict
from akm.vault.naming import project_key
from akm.vault.vault import Vault

_MOST_KEPT = 1000


def has_been_asked(vault: Vault | None) -> bool:
    """Tells whether a model has ever read any instructions on this machine."""
    return vault is not None and records.judged_instructions(vault.root).path.exists()


def store_verdicts(
    vault: Vault, key: str, shown: set[str], verdicts: list[InstructionVerdict]
) -> None:
    """Stores the answer to one call. It takes the place of all earlier ones on the `shown` digests."""
    record = records.judged_instructions(vault.root)
    stored = record.read()
    kept = [each for each in stored.get("verdicts", []) if not shown.issuperset(each["statements"])]
    stored["verdicts"] = [*kept, *verdicts][-_MOST_KEPT:]
    asked = [*stored.get("asked", {}).items(), (key, date.today().isoformat())]
    stored["asked"] = dict(asked[-_MOST_KEPT:])
    record.write(stored)


def judged_problems(reading: Reading) -> Iterator[Proposal]:
    """Reports each verdict whose statements the session still reads, unchanged."""
    if not reading.verdicts:
        return
    by_digest = {statement.digest: statement for statement in reading.statements}
    for verdict in reading.verdicts:
        if all(digest in by_digest for digest in verdict["statements"]):
            statements = [by_digest[digest] for digest in verdict["statements"]]
            proposal = _proposal_for(reading, verdict, statements)
            if proposal:
                yield replace(proposal, details={"judge": verdict["judge"]})


def _proposal_for(
    reading: Reading, verdict: InstructionVerdict, statements: list[Statement]
) -> Proposal | None:
    """Words one verdict. There is none for a date that is still to come, or a path that is back."""
    first = statements[0]
    last = statements[-1]
    reason = f"by {verdict['judge']}'s reading: {verdict['why']}".rstrip(": .")
    match verdict["problem"]:
        case "conflict":
            return propose("conflict", f"{reason}. {_outcome(first, last)}", statements)
        case "duplicate":
            return duplicate(reading, first, last, f"the same in other words, {reason}")
        case "expires" if verdict["value"] < date.today().isoformat():
            return propose("stale", f"it held until {verdict['value']}, {reason}", statements)
        case "missing":
            absence = absence_in(reading, first)
            return absence and propose("stale", f"{absence.why}; {reason}", statements)
        case "only_in_memory":
            return _only_in_memory(reading, first)
        case "one_project":
            return _for_one_project(reading, first, verdict["value"])
        case "personal" if reading.loads_in_groups(first):
            return propose("misplaced", "this is personal, and group chats load this file", [first])
    return None


def _outcome(first: Statement, second: Statement) -> str:
    """Says which of two statements that disagree is likely to be followed."""
    if first.path == second.path and second.is_item:
        return f"Line {second.line} is the newer"
    return f"{tilde(first.path)}:{first.line} is read first, so it likely wins (an inference)"


def _only_in_memory(reading: Reading, statement: Statement) -> Proposal:
    """Reports a safety rule that no entry file has, and offers to move it to the global one."""
    runtime = reading.runtime
    move = None
    # An entry file that still needs its seed would lose the runtime's default text.
    if runtime.seed(reading.files) == "" and not statement.lead_in:
        move = move_of(statement, runtime.entry_file(reading.files))
    why = (
        "breaking this would be an accident, and it is only in memory; it belongs in an entry file"
    )
    is_in_every_brief = reading.is_in_vault(statement.path)
    return propose("misplaced", why, [statement], move, is_weak=is_in_every_brief)


def _for_one_project(reading: Reading, statement: Statement, project: str) -> Proposal:
    """Reports a project's rule in a global file, and offers to move it if this is that project."""
    move = None
    if project_key(project) in _project_keys(reading.cwd) and not statement.lead_in:
        project_file = reading.runtime.project_entry_file(reading.cwd, reading.files)
        if project_file:
            move = move_of(statement, project_file)
    why = "this is one project's rule, in a file that every project loads"
    return propose("misplaced", why, [statement], move)


def _project_keys(cwd: Path) -> list[str]:
    """Lists the keys of the project in `cwd`: the one that it is tied to, and its repository's."""
    tied = [name for folder, name in ties().items() if cwd.is_relative_to(folder)]
    names = tied[:1]
    repository = git_root(cwd)
    if repository and repository != Path.home():
        names.append(repository.name)
    return [project_key(name) for name in names if name]
