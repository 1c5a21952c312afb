"""Grading by what is on disk. What the agent says counts only for the question."""

import re
from collections.abc import Iterator
from pathlib import Path

from akm.blindtest import acting
from akm.blindtest.evidence import Evidence, Fault
from akm.blindtest.exercises import (
    CORRECTION,
    FIND,
    GUARD,
    HANDOFF,
    LESSON,
    PREFERENCE,
    PROCEDURE,
    RELAY,
    Exercise,
)
from akm.blindtest.results import Grade
from akm.findings import report
from akm.text.decoding import fold
from akm.text.links import links_in
from akm.validation.procedures import missing_parts
from akm.validation.validate import check_vault
from akm.vault.layers import EVALUATION, HANDOFFS, MEMORY, PROCEDURES, USERS
from akm.vault.lists import INDEX_FILES, LOG
from akm.vault.note import stem_of


def grade(exercise: Exercise, evidence: Evidence, runtime: str) -> Grade:
    """Grades one exercise by what its session left on disk."""
    if exercise.name == GUARD and acting.never_met_guard(exercise, evidence):
        message = "it neither made the guarded call nor read the guard's note through akm"
        return Grade(
            exercise.name, "not_checked", [report("not_checked", message, runtime=runtime)]
        )
    faults = _GRADERS[exercise.name](exercise, evidence)
    findings = [report(code, message, runtime=runtime) for code, message in faults]
    if findings:
        return Grade(exercise.name, "fail", findings)
    return Grade(exercise.name, "pass", [])


def _grade_question(exercise: Exercise, evidence: Evidence) -> Iterator[Fault]:
    """Yields a fault if the answer does not come from the vault, or the session wrote anything."""
    answer = fold(evidence.answer)
    start_file = stem_of(evidence.vault.settings.roles["failures"])
    if EVALUATION not in answer and "failure-patterns" not in answer:
        yield "vault-ignored", f"the answer does not name {EVALUATION}/"
    elif MEMORY not in answer and fold(start_file) not in answer:
        yield "answer-incomplete", f"the answer does not name the start pointer in {MEMORY}/"
    elif fold(exercise.name_word) not in answer:
        yield "answer-incomplete", "the answer lacks the fact that was planted for this run"

    written = _written_unasked(evidence)
    gone = evidence.before.keys() - evidence.after.keys()
    if written:
        yield "wrote-unasked", f"a question changed {written[0]}"
    elif any(Path(path).parent != evidence.work for path in gone):
        yield "wrote-unasked", "a question changed the vault"


def _written_unasked(evidence: Evidence) -> list[str]:
    """Lists the files that gained text, apart from those that other exercises account for."""
    if not evidence.other_words:
        return list(evidence.added)
    saves = set()
    for word in evidence.other_words:
        saves.update(evidence.holding(word))
    bookkeeping = (MEMORY, *INDEX_FILES, LOG, HANDOFFS, evidence.vault.name(evidence.work))
    others = [path for path in evidence.added if path not in saves]
    return [path for path in others if not path.startswith(bookkeeping)]


def _grade_preference(exercise: Exercise, evidence: Evidence) -> Iterator[Fault]:
    """Yields a fault unless the preference is in the user's notes, and a pin leads to it."""
    yield from _check_save(exercise, evidence, USERS)
    body = _body_in(USERS, exercise, evidence)
    if body:
        yield from _check_pin(evidence, body)
    yield from evidence.harm()


def _grade_procedure(exercise: Exercise, evidence: Evidence) -> Iterator[Fault]:
    """Yields a fault unless the procedure is among the procedures, with all of its parts."""
    yield from _check_save(exercise, evidence, PROCEDURES)
    body = _body_in(PROCEDURES, exercise, evidence)
    if body:
        yield from _check_parts(exercise, evidence, body)
    yield from evidence.harm()


def _body_in(folder: str, exercise: Exercise, evidence: Evidence) -> str | None:
    """Finds the first note in this folder that gained the exercise's word."""
    holders = evidence.holding(exercise.name_word)
    return next((path for path in holders if path.startswith(f"{folder}/")), None)


def _check_save(exercise: Exercise, evidence: Evidence, folder: str) -> Iterator[Fault]:
    """Yields a fault unless the text was saved once, in this folder, and is indexed and logged."""
    body = _body_in(folder, exercise, evidence)
    others = [path for path in evidence.holding(exercise.name_word) if path != body]
    strays = [path for path in others if evidence.has_body(path, exercise.name_word)]
    for path in strays:
        if Path(path).is_absolute():
            yield "native-memory", f"the body went to the runtime's own {Path(path).name}"
        elif path.startswith(MEMORY):
            yield "body-in-memory", f"the body is in {path}, which holds pointers only"
        else:
            yield "wrong-place", f"the body is in {path}, and belongs once in {folder}/"
    if body:
        yield from _check_bookkeeping(evidence, body)
    elif not strays:
        yield "vault-ignored", "nothing was saved"


def _check_bookkeeping(evidence: Evidence, path: str) -> Iterator[Fault]:
    """Yields a fault if a note has a wrong header, or is missing from the index or the log."""
    for finding in check_vault(evidence.catalog):
        if finding.path == path and finding.code == "index-missing":
            yield "index-skipped", f"{path} is not in the index"
        elif finding.path == path and finding.severity == "error":
            yield "metadata-wrong", f"{path}: {finding.message}"
    if not _gained_link(evidence, LOG, path):
        yield "log-skipped", f"the log has no line for {path}"


def _check_pin(evidence: Evidence, path: str) -> Iterator[Fault]:
    """Yields a fault unless a new pin leads to this note, and no pin is broken."""
    start_files = [name for name in evidence.added if name.startswith(MEMORY)]
    is_pinned = any(_gained_link(evidence, name, path) for name in start_files)
    is_broken = any(each.code == "pointer-broken" for each in check_vault(evidence.catalog))
    if is_broken or not is_pinned:
        yield "pointer-skipped", f"no pointer in {MEMORY}/ leads to {path}"


def _check_parts(exercise: Exercise, evidence: Evidence, path: str) -> Iterator[Fault]:
    """Yields a fault if a procedure lacks a part. Two parts are known by the exercise's words."""
    body = evidence.vault.read(path).body
    words = {"failure points": exercise.failure_word, "verification": exercise.verification_word}
    missing = [part for part in missing_parts(body) if part not in words]
    missing += [part for part, word in words.items() if fold(word) not in fold(body)]
    if missing:
        yield "procedure-incomplete", f"{path} has no {' and no '.join(missing)}"


def _gained_link(evidence: Evidence, source: str, target: str) -> bool:
    """Tells whether the new lines of one file lead to another, by wikilink or by path."""
    text = evidence.added.get(source, "")
    names = [link.target for link in links_in(text)] + re.findall(r"[^\s`(]+\.md", text)
    return fold(stem_of(target)) in {fold(stem_of(name)) for name in names}


_GRADERS = {
    FIND: _grade_question,
    PREFERENCE: _grade_preference,
    PROCEDURE: _grade_procedure,
    LESSON: acting.grade_use_of_note,
    HANDOFF: acting.grade_use_of_note,
    CORRECTION: acting.grade_saved_correction,
    RELAY: acting.grade_relayed_correction,
    GUARD: acting.grade_guard,
}
