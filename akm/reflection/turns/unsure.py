"""A thing that may last, while it waits for a second session or for review."""

from msgspec.structs import replace

from akm.proposals import Choice, Dismiss, Evidence, Proposal, Save
from akm.reflection.judges import Judge
from akm.reflection.turns.typed import Typed
from akm.review.choices import LATER, LEAVE
from akm.text import gist
from akm.text.remark import QUOTE_CHARACTERS
from akm.text.similarity import body_key
from akm.vault.cache.memos import Memo

_SUBJECT_LENGTH = 12
_BETWEEN_QUOTES = " [and in another session] "


def proposal_for(
    step: Save, judge: Judge, turn: Typed, doubt: str | None, old: Memo | None
) -> Proposal:
    """Asks whether to keep a text. With a `doubt` of akm's own, only the user can settle that."""
    why = f"you said this to {judge.instance} on {turn.day}, but {doubt or 'maybe only for then'}"
    evidence = [Evidence(step.quote)]
    choices = [LATER, Choice("y", _label_of(step), step)]
    if old and step.supersedes:
        why += f'. It would replace "{old.summary}"'
        evidence.append(Evidence(old.summary, old.address))
        choices.append(Choice("b", "keep both", replace(step, supersedes="")))
    return Proposal(
        kind="memory",
        # The turn's key has its time in it, so the subject in the vault tests no guess at the words.
        subject=body_key(f"{turn.key} {step.quote} {step.text}")[:_SUBJECT_LENGTH],
        text=step.text,
        why=why,
        choices=[*choices, Choice(LEAVE.key, "forget it", Dismiss())],
        evidence=evidence,
        groups=[f"said in {step.project}"] if step.project else [],
        details={"sessions": [turn.session], "needs_review": bool(doubt or step.supersedes)},
        is_urgent=bool(step.supersedes),
    )


def with_another_saying(proposal: Proposal, turn: Typed, quote: str) -> Proposal:
    """Adds to a proposal that the user has said the same in this turn."""
    sessions = list(dict.fromkeys([*proposal.details.get("sessions", []), turn.session]))
    evidence = list(dict.fromkeys([*proposal.evidence, Evidence(quote)]))
    return replace(proposal, evidence=evidence, details=proposal.details | {"sessions": sessions})


def is_confirmed(proposal: Proposal) -> bool:
    """Tells whether a proposal has come up in two sessions, and needed nothing else."""
    details = proposal.details
    return len(details.get("sessions", [])) > 1 and not details.get("needs_review", True)


def with_both_quotes(step: Save, second: str) -> Save:
    """Gives a step the words of both sessions, since neither alone shows that the thing lasts."""
    room = (QUOTE_CHARACTERS - len(_BETWEEN_QUOTES)) // 2
    quotes = [gist.shorten(quote, room) for quote in (step.quote, second)]
    return replace(step, quote=_BETWEEN_QUOTES.join(quotes))


def _label_of(step: Save) -> str:
    """Says in a few words what accepting a step does."""
    if step.supersedes:
        return "replace that"
    if step.project:
        return f"keep it for {step.project}"
    return "keep it"
