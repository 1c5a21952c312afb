"""The rules that were saved against a failure, whether before or after it was opened.

An agent that is corrected often saves the rule first, and the fingerprint of the failure's cause then
holds the mending already. A rule may also go to a project's note, which no fingerprint covers.
"""

from datetime import datetime, timedelta

from akm.learnback.failure_note import LEARN_BACK, section_text, stated_prevention
from akm.learnback.fingerprints import paths_of
from akm.text.korean import is_hangul
from akm.text.similarity import body_key
from akm.text.terms import terms
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cache.memos import Memo
from akm.vault.edit import VaultEdit
from akm.vault.layers import is_live
from akm.vault.naming import project_key
from akm.vault.note import Note

_CAUSES_THAT_ANY_RULE_MENDS = ("memory", "context")
_KINDS_OF_RULE = ("preference", "rule", "fact")
_SAME_SITTING = timedelta(hours=1)  # so that a rule from just before midnight counts
_MARK_LENGTH = 6


def rules_saved_for(edit: VaultEdit, failure: Note) -> list[Memo]:
    """Finds what was saved against a failure since the day on which it last happened.

    A rule that has closed it before does not count, because it did not prevent the repeat.
    """
    first_day = _first_day_that_counts(failure)
    if failure.get("akmCheck") or first_day is None:
        return []
    targets = {path for target in failure.get_list("akmTargets") for path in paths_of(edit, target)}
    in_any_project = edit.vault.heard_by(edit.vault.listener.working_on(None))
    memos = fresh_memos(in_any_project).all()
    recent = [memo for memo in memos if _was_saved_since(edit, memo, first_day)]
    mendings = [memo for memo in recent if _may_mend(edit, memo, failure, targets)]
    history = section_text(failure, LEARN_BACK)
    return [memo for memo in mendings if mark_of(memo) not in history and _is_about(memo, failure)]


def mark_of(rule: Memo) -> str:
    """Names a rule in a failure's note without its words, which may be for another audience."""
    return f"^{rule.item or body_key(rule.text)[:_MARK_LENGTH]}"


def _first_day_that_counts(failure: Note) -> str | None:
    """Returns the local day on which a failure last happened, or None if its note does not say."""
    try:
        last_seen = datetime.fromisoformat(failure.get("akmLastSeen"))
        return (last_seen - _SAME_SITTING).astimezone().date().isoformat()
    except (ValueError, OverflowError, OSError):
        return None


def _was_saved_since(edit: VaultEdit, memo: Memo, day: str) -> bool:
    """Tells whether a memo was saved on this day or later. An import is no save."""
    if memo.date < day or memo.imported or not is_live(memo.path):
        return False
    if memo.line and not memo.item:  # such a line has no date of its own
        return edit.note(memo.path).get("date created") >= day
    return True


def _may_mend(edit: VaultEdit, memo: Memo, failure: Note, targets: set[str]) -> bool:
    """Tells whether a memo was saved where it could mend a failure with these targets."""
    if memo.target or memo.origin == "outside":
        return False
    cause = failure.get("akmCause")
    if cause in _CAUSES_THAT_ANY_RULE_MENDS and memo.kind in _KINDS_OF_RULE:
        return not failure.project or memo.project in ("", project_key(failure.project))
    if memo.path not in targets:
        return False
    # A new procedure is no mending of itself. An addition to it is, and so is its successor.
    return bool(memo.item or cause == "rubric" or edit.note(memo.path).get("akmSupersedes"))


def _is_about(memo: Memo, failure: Note) -> bool:
    """Tells whether a memo shares a word with a failure. One in another script may be a translation."""
    symptom = section_text(failure, "symptom")
    if _has_hangul(memo.text) != _has_hangul(symptom):
        return True
    occurrences = section_text(failure, "occurrences")
    told = f"{symptom} {occurrences} {failure.get('akmWhen')} {stated_prevention(failure)}"
    shared = set(terms(told)) & set(terms(f"{memo.text} {memo.cue}"))
    return any(not term.isdigit() for term in shared)


def _has_hangul(text: str) -> bool:
    return any(map(is_hangul, text))
