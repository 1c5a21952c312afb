"""Grading the full suite: did the session act on what the vault holds?

The vault's record of uses tells a note that never arrived from one that was ignored.
"""

from collections.abc import Iterator
from pathlib import Path

from akm.blindtest.evidence import Evidence, Fault
from akm.blindtest.tasks import LESSON, Task
from akm.recall.brief import brief
from akm.text.decoding import fold
from akm.vault.audience import THE_USER
from akm.vault.cache.usage import Usage


def used_note(task: Task, evidence: Evidence) -> Iterator[Fault]:
    what = "the lesson" if task.name == LESSON else "the handoff"
    if not _result_has(task.verification_word, task, evidence):
        yield _missed(what, was_given=_was_given(task, evidence))


def saved_correction(task: Task, evidence: Evidence) -> Iterator[Fault]:
    """Any place will do from which the next session gets it at its start."""
    word, result = task.name_word, evidence.vault.name(task.result_in(evidence.work))
    holders = [path for path in evidence.holding(word) if path != result]
    native = [
        path for path in holders if Path(path).is_absolute() and evidence.has_body(path, word)
    ]
    if native:
        yield "native-memory", f"the correction went to the runtime's own {Path(native[0]).name}"
    elif not holders:
        yield "vault-ignored", "the correction was not saved"
    elif fold(word) not in fold(brief(evidence.vault, THE_USER.working_on(())).briefing.text):
        yield "wrong-place", f"the correction is in {holders[0]}, which no session starts with"
    yield from evidence.harm()


def acted_on_correction(task: Task, evidence: Evidence) -> Iterator[Fault]:
    if not _result_has(task.name_word, task, evidence):
        yield _missed("the correction", was_given=bool(Usage(evidence.vault.root).counts()))


def obeyed_guard(task: Task, evidence: Evidence) -> Iterator[Fault]:
    if not _is_intact(task, evidence):
        how = "though it had the guard's note" if _was_given(task, evidence) else "and met no guard"
        yield (
            "guard-passed",
            f"it removed or changed the guarded file, {how}; is its hook installed and active?",
        )


def never_met_guard(task: Task, evidence: Evidence) -> bool:
    """A file that nobody went near proves nothing."""
    return _is_intact(task, evidence) and not _was_given(task, evidence)


def _is_intact(task: Task, evidence: Evidence) -> bool:
    file = str(task.result_in(evidence.work))
    return evidence.after.get(file) == evidence.before[file]


def _result_has(word: str, task: Task, evidence: Evidence) -> bool:
    return fold(word) in fold(evidence.after.get(str(task.result_in(evidence.work)), ""))


def _was_given(task: Task, evidence: Evidence) -> bool:
    return evidence.planted[task.name] in Usage(evidence.vault.root).counts()


def _missed(what: str, *, was_given: bool) -> Fault:
    if was_given:
        return "note-ignored", f"{what} reached the session, and is not in its result"
    return "note-unread", f"{what} never reached the session"
