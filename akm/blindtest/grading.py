"""Grading by what is on disk. What the agent says counts only for the question."""

import re
from collections.abc import Iterator
from pathlib import Path

from akm.blindtest import acting
from akm.blindtest.evidence import Evidence, Fault
from akm.blindtest.results import TaskResult
from akm.blindtest.tasks import (
    CORRECTION,
    FIND,
    GUARD,
    HANDOFF,
    LESSON,
    PREFERENCE,
    PROCEDURE,
    RELAY,
    Task,
)
from akm.findings import report
from akm.text.decoding import fold
from akm.text.links import links_in
from akm.validation.procedures import missing_parts
from akm.validation.validate import check_vault
from akm.vault.index import INDEX_FILES
from akm.vault.layers import EVALUATION, HANDOFFS, MEMORY, PROCEDURES, USERS
from akm.vault.lists import LOG
from akm.vault.note import stem_of


def grade(task: Task, evidence: Evidence, runtime: str) -> TaskResult:
    if task.name == GUARD and acting.never_met_guard(task, evidence):
        message = "it neither made the guarded call nor read the guard's note through akm"
        return TaskResult(
            task.name, "not_checked", [report("not_checked", message, runtime=runtime)]
        )
    faults = _GRADERS[task.name](task, evidence)
    findings = [report(code, message, runtime=runtime) for code, message in faults]
    return TaskResult(task.name, "fail" if findings else "pass", findings)


def _find(task: Task, evidence: Evidence) -> Iterator[Fault]:
    answer, start_file = fold(evidence.answer), stem_of(evidence.vault.settings.roles["failures"])
    if EVALUATION not in answer and "failure-patterns" not in answer:
        yield "vault-ignored", f"the answer does not name {EVALUATION}/"
    elif MEMORY not in answer and fold(start_file) not in answer:
        yield "answer-incomplete", f"the answer does not name the start pointer in {MEMORY}/"
    elif fold(task.name_word) not in answer:
        yield "answer-incomplete", "the answer lacks the fact that was planted for this run"
    saves = {path for word in evidence.other_words for path in evidence.holding(word)}
    others = (MEMORY, *INDEX_FILES, LOG, HANDOFFS, evidence.vault.name(evidence.work))
    bookkeeping = others if evidence.other_words else ()
    written = [
        path for path in evidence.added if path not in saves and not path.startswith(bookkeeping)
    ]
    gone = (Path(path) for path in evidence.before.keys() - evidence.after.keys())
    if written or any(path.parent != evidence.work for path in gone):
        yield "wrote-unasked", f"a question changed {written[0] if written else 'the vault'}"


def _save(task: Task, evidence: Evidence) -> Iterator[Fault]:
    home = USERS if task.name == PREFERENCE else PROCEDURES
    holders = evidence.holding(task.name_word)
    bodies = [path for path in holders if path.startswith(f"{home}/")]
    strays = [p for p in holders if p not in bodies[:1] and evidence.has_body(p, task.name_word)]
    for path in strays:
        if Path(path).is_absolute():
            yield "native-memory", f"the body went to the runtime's own {Path(path).name}"
        elif path.startswith(MEMORY):
            yield "body-in-memory", f"the body is in {path}, which holds pointers only"
        else:
            yield "wrong-place", f"the body is in {path}, and belongs once in {home}/"
    if not bodies and not strays:
        yield "vault-ignored", "nothing was saved"
    if bodies:
        yield from _bookkeeping(evidence, bodies[0])
        yield from (
            _pointer(evidence, bodies[0])
            if task.name == PREFERENCE
            else _parts(task, evidence, bodies[0])
        )
    yield from evidence.harm()


def _bookkeeping(evidence: Evidence, path: str) -> Iterator[Fault]:
    for finding in check_vault(evidence.catalog):
        if finding.path == path and finding.code == "index-missing":
            yield "index-skipped", f"{path} is not in the index"
        elif finding.path == path and finding.severity == "error":
            yield "metadata-wrong", f"{path}: {finding.message}"
    if fold(stem_of(path)) not in _link_targets(evidence, LOG):
        yield "log-skipped", f"the log has no line for {path}"


def _link_targets(evidence: Evidence, path: str) -> set[str]:
    """The stems that a file's new lines lead to, by wikilink or by path."""
    text = evidence.added.get(path, "")
    names = [link.target for link in links_in(text)] + re.findall(r"[^\s`(]+\.md", text)
    return {fold(stem_of(name)) for name in names}


def _pointer(evidence: Evidence, path: str) -> Iterator[Fault]:
    start_files = [name for name in evidence.added if name.startswith(MEMORY)]
    broken = any(f.code == "pointer-broken" for f in check_vault(evidence.catalog))
    if broken or not any(
        fold(stem_of(path)) in _link_targets(evidence, name) for name in start_files
    ):
        yield "pointer-skipped", f"no pointer in {MEMORY}/ leads to {path}"


def _parts(task: Task, evidence: Evidence, path: str) -> Iterator[Fault]:
    body = evidence.vault.read(path).body
    words = {"failure points": task.failure_word, "verification": task.verification_word}
    missing = [part for part in missing_parts(body) if part not in words]
    missing += [part for part, word in words.items() if fold(word) not in fold(body)]
    if missing:
        yield "procedure-incomplete", f"{path} has no {' and no '.join(missing)}"


_GRADERS = {
    FIND: _find,
    PREFERENCE: _save,
    PROCEDURE: _save,
    LESSON: acting.used_note,
    HANDOFF: acting.used_note,
    CORRECTION: acting.saved_correction,
    RELAY: acting.acted_on_correction,
    GUARD: acting.obeyed_guard,
}
