"""A correction that the vault holds already is a repeat. Which note has it, and which link broke?"""

from pathlib import Path

from akm.recall.approved import approved_guards
from akm.recall.sayings import Saying
from akm.text.conflicts import disagreement
from akm.text.similarity import body_key
from akm.text.terms import terms
from akm.vault.cache.memos import Memo, Memos

NOT_DELIVERED, IGNORED, OVERRULED = "not-delivered", "ignored", "overruled"
_HELD = 0.6  # of a correction's terms
# The words with which people correct, whatever the matter is.
_MANNER = frozenset(
    terms(
        "always never not no don't dont stop please pls again already told tell said say keep remember now future "
        "going forward next time times many every ever just also use using only all here ugh seriously instead "
        "앞으로 앞으로는 항상 절대 제발 다음부터 이제부터 기억해 했잖아 "
        "말했잖아 말라고 말고 하지마 마 몇 번을 말해 자꾸 "
        "무조건 진짜 해줘 줘 써 쓰지 쓰라고 사용 다시"
    )
)


def matter_of(text: str) -> set[str]:
    return set(terms(text)) - _MANNER


def rule_for(memos: Memos, text: str, project: str) -> Memo | None:
    """The memo that says this. One that says the opposite is a change of mind, and no repeat."""
    own = matter_of(text)
    candidates = memos.candidates(sorted(own), project, 10, shared=False) if own else []
    shares = {
        memo: len(own & {*known.cue.split(), *known.head.split(), *terms(memo.text)}) / len(own)
        for memo, known in candidates
        if memo.kind not in ("outside", "handoff") and not disagreement(memo.text, text)
    }
    best = max(shares, key=shares.__getitem__, default=None)
    return best if best and shares[best] >= _HELD else None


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
    guards = [guard["id"] for guard in approved_guards(root) if guard["note"] == memo.address]
    return body_key(repr((memo.text, memo.cue, bool(memo.pinned), memo.status, guards)))[:8]
