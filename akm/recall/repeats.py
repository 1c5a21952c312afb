"""A correction that the vault holds already is a repeat. This finds its rule, and the link that broke."""

from pathlib import Path

from akm.recall.sayings import Saying
from akm.store.lookups import guard_ids
from akm.text.conflicts import disagreement
from akm.text.matter import matter_of, swaps_a_word
from akm.text.similarity import body_key
from akm.text.terms import terms
from akm.vault.cache.memos import Memo, Memos

# The links that can break between a saved rule and a session that follows it.
NOT_DELIVERED = "not-delivered"
IGNORED = "ignored"
OVERRULED = "overruled"

_LEAST_SHARE_HELD = 0.6  # of a correction's terms
_CANDIDATES = 10
_RIVALS_COMPARED = 200  # the newest rules of each project
_VERSION_LENGTH = 8


def rule_for(memos: Memos, text: str, project: str) -> Memo | None:
    """Finds the saved memo that already says what a correction in this project says."""
    in_project = memos.heard_by(memos.listener.working_on((project,)))
    return repeated_in(rules_like(in_project, text), text)


def repeated_in(alike: list[Memo], text: str) -> Memo | None:
    """Picks the first of these memos that says the same as a text, and not so of something else."""
    return next((memo for memo in alike if not swaps_a_word(text, memo.text, memo.cue)), None)


def rules_like(memos: Memos, text: str) -> list[Memo]:
    """Lists the memos that hold most of a text's terms and do not disagree with it, nearest first."""
    own = matter_of(text)
    if not own:
        return []
    shares = {}
    for memo, known in memos.candidates(sorted(own), _CANDIDATES):
        if memo.kind in ("outside", "handoff") or memo.origin == "outside":
            continue
        held = own & {*known.cue.split(), *known.head.split(), *terms(memo.text)}
        share = len(held) / len(own)
        if share >= _LEAST_SHARE_HELD and not disagreement(memo.text, text):
            shares[memo] = share
    return sorted(shares, key=lambda memo: -shares[memo])


def mark_repeat(saying: Saying, memo: Memo, memos: Memos, root: Path, *, was_given: bool) -> None:
    """Notes on a saying that it repeats this memo, and why the memo had no effect."""
    saying.rule = memo.address
    saying.versions.append(version_of(memo, root))
    if not was_given:
        saying.link = NOT_DELIVERED
    elif rival_of(memo, memos, saying.project):
        saying.link = OVERRULED
    else:
        saying.link = IGNORED


def rival_of(memo: Memo, memos: Memos, project: str) -> Memo | None:
    """Finds a preference or a rule, general or of this project, that disagrees with a memo."""
    for scope in sorted({"", project}):
        for rule in memos.of_kinds(["preference", "rule"], scope, _RIVALS_COMPARED):
            if rule != memo and disagreement(rule.text, memo.text):
                return rule
    return None


def version_of(memo: Memo, root: Path) -> str:
    """Hashes all that a fix can change of a rule: its words, cue, pin, status and guards."""
    guards = guard_ids(root, memo.address)
    facts = (memo.text, memo.cue, bool(memo.pinned), memo.status, guards)
    return body_key(repr(facts))[:_VERSION_LENGTH]
