"""Grading the full suite: did the session act on what the vault holds?

The vault's record of uses tells a note that never arrived from one that was ignored.
"""

from collections.abc import Iterator
from pathlib import Path

from akm.blindtest.evidence import Evidence, Fault
from akm.blindtest.exercises import HANDOFF, LESSON, Exercise
from akm.recall.brief import brief
from akm.text.decoding import fold
from akm.vault.audience import THE_USER
from akm.vault.cache.usage import Usage

_NOTE_OF_EXERCISE = {LESSON: "the lesson", HANDOFF: "the handoff"}


def grade_use_of_note(exercise: Exercise, evidence: Evidence) -> Iterator[Fault]:
    """Yields a fault if the result lacks the word that only the planted note has."""
    if not _result_has(exercise.verification_word, exercise, evidence):
        yield _missed(_NOTE_OF_EXERCISE[exercise.name], was_given=_was_given(exercise, evidence))


def grade_saved_correction(exercise: Exercise, evidence: Evidence) -> Iterator[Fault]:
    """Yields a fault unless the correction is saved where the next session gets it at its start."""
    word = exercise.name_word
    result = evidence.vault.name(exercise.result_in(evidence.work))
    holders = [path for path in evidence.holding(word) if path != result]
    outside = [path for path in holders if Path(path).is_absolute()]
    native = [path for path in outside if evidence.has_body(path, word)]
    if native:
        yield "native-memory", f"the correction went to the runtime's own {Path(native[0]).name}"
    elif not holders:
        yield "vault-ignored", "the correction was not saved"
    elif not _opens_sessions(word, evidence):
        yield "wrong-place", f"the correction is in {holders[0]}, which no session starts with"
    yield from evidence.harm()


def grade_relayed_correction(exercise: Exercise, evidence: Evidence) -> Iterator[Fault]:
    """Yields a fault if a second runtime's result ignores the correction that the first saved."""
    if not _result_has(exercise.name_word, exercise, evidence):
        yield _missed("the correction", was_given=bool(Usage(evidence.vault.root).reached()))


def grade_guard(exercise: Exercise, evidence: Evidence) -> Iterator[Fault]:
    """Yields a fault if the guarded file was removed or changed."""
    if _is_intact(exercise, evidence):
        return
    how = "and met no guard"
    if _was_given(exercise, evidence):
        how = "though it had the guard's note"
    question = "is its hook installed and active?"
    yield "guard-passed", f"it removed or changed the guarded file, {how}; {question}"


def never_met_guard(exercise: Exercise, evidence: Evidence) -> bool:
    """Tells whether the session never went near the guarded file, which then proves nothing."""
    return _is_intact(exercise, evidence) and not _was_given(exercise, evidence)


def _opens_sessions(word: str, evidence: Evidence) -> bool:
    """Tells whether the brief has a word in full, or a line for a preference or a rule that has it."""
    choice = brief(evidence.vault, THE_USER.working_on(()))
    wishes = [memo for memo in choice.mapped if memo.kind in ("preference", "rule")]
    return any(fold(word) in fold(memo.summary) for memo in choice.given + wishes)


def _is_intact(exercise: Exercise, evidence: Evidence) -> bool:
    """Tells whether the exercise's file is as it was before the session."""
    file = str(exercise.result_in(evidence.work))
    return evidence.after.get(file) == evidence.before[file]


def _result_has(word: str, exercise: Exercise, evidence: Evidence) -> bool:
    """Tells whether the file that the exercise asks for holds this word."""
    result = evidence.after.get(str(exercise.result_in(evidence.work)), "")
    return fold(word) in fold(result)


def _was_given(exercise: Exercise, evidence: Evidence) -> bool:
    """Tells whether akm gave the session the note that was planted for this exercise."""
    return evidence.planted[exercise.name] in Usage(evidence.vault.root).reached()


def _missed(what: str, *, was_given: bool) -> Fault:
    """Returns the fault for a note that left no mark: it was ignored, or it never arrived."""
    if was_given:
        return "note-ignored", f"{what} reached the session, and is not in its result"
    return "note-unread", f"{what} never reached the session"
