"""A correction that the vault holds already is a repeat. Which note has it, and which link broke?"""

from pathlib import Path

from akm.recall.sayings import Saying
from akm.store.lookups import guard_ids
from akm.text.conflicts import disagreement
from akm.text.matter import matter_of, swaps_a_word
from akm.text.similarity import body_key
from akm.text.terms import terms
from akm.vault.cache.memos import Memo, Memos

NOT_DELIVERED, IGNORED, OVERRULED = "not-delivered", "ignored", "overruled"
_HELD = 0.6  # of a correction's terms


def rule_for(memos: Memos, text: str, project: str) -> Memo | None:
    in_project = memos.heard_by(memos.listener.working_on((project,)))
    return repeated_in(rules_like(in_project, text), text)


def repeated_in(alike: list[Memo], text: str) -> Memo | None:
    """The memo that says this. Its opposite is a change of mind, and one about something else a new rule."""
    return next((memo for memo in alike if not swaps_a_word(text, memo.text, memo.cue)), None)


def rules_like(memos: Memos, text: str) -> list[Memo]:
    """Those that have most of its words, the nearest first."""
    own = matter_of(text)
    candidates = memos.candidates(sorted(own), 10) if own else []
    shares = {
        memo: len(own & {*known.cue.split(), *known.head.split(), *terms(memo.text)}) / len(own)
        for memo, known in candidates
        if memo.kind not in ("outside", "handoff")
        and memo.origin != "outside"
        and not disagreement(memo.text, text)
    }
    return sorted(
        (memo for memo in shares if shares[memo] >= _HELD), key=lambda memo: -shares[memo]
    )


def mark_repeat(saying: Saying, memo: Memo, memos: Memos, root: Path, *, was_given: bool) -> None:
    saying.rule, saying.versions = memo.address, [*saying.versions, version_of(memo, root)]
    saying.link = (
        NOT_DELIVERED
        if not was_given
        else OVERRULED
        if rival_of(memo, memos, saying.project)
        else IGNORED
    )


def rival_of(memo: Memo, memos: Memos, project: str) -> Memo | None:
    rules = (
        rule
        for scope in sorted({"", project})
        for rule in memos.of_kinds(["preference", "rule"], scope, 200)
    )
    return next(
        (rule for rule in rules if rule != memo and disagreement(rule.text, memo.text)), None
    )


def version_of(memo: Memo, root: Path) -> str:
    """It changes with each fix: new words, a cue, a pin, a settled conflict or a guard."""
    guards = guard_ids(root, memo.address)
    return body_key(repr((memo.text, memo.cue, bool(memo.pinned), memo.status, guards)))[:8]
