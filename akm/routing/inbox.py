"""`akm inbox`: what waits, with the best guesses, and triage."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from akm.changes.transaction import Consent, Receipt
from akm.routing.archive import retire
from akm.routing.ask import Asker, subject_of_note
from akm.routing.decide import Decision, decide
from akm.routing.examples import keep_example, lessons_in
from akm.routing.header import incoming_note
from akm.routing.move import refile
from akm.routing.request import Candidate, Request
from akm.secrets import find_secrets, mask
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.lists import EXAMPLES
from akm.vault.note import Note, is_conflict_copy
from akm.vault.standing import standing_of
from akm.vault.vault import Vault
from akm.vault.waiting import REPLACES, waiting_notes

# A person's choice for one text. None dismisses it to the archive.
Choose = Callable[[str, Decision], Decision | None]


@dataclass(frozen=True)
class Waiting:
    path: str
    description: str
    age_days: int
    candidates: list[Candidate]
    outcome: str = "inbox"
    filed_in: str | None = None


def inbox(vault: Vault) -> list[Waiting]:
    return [item for item, _, _ in guessed_in(vault)]


def triage(
    vault: Vault, consent: Consent, *, choose: Choose | None = None, asker: Asker | None = None
) -> tuple[list[Waiting], Receipt]:
    """All is decided first, with no lock held, and then filed as one change."""
    guessed = guessed_in(vault)
    open_to = [(item, note, guess) for item, note, guess in guessed if can_be_filed(note)]
    if asker:
        asker.prepare([subject_of_note(note) for _, note, guess in open_to if guess.kind is None])
    decisions: dict[str, Decision | None] = {}
    for item, note, guess in open_to:
        decision = asker.answered(_body(note), guess) if asker and guess.kind is None else guess
        by_person = choose is not None and (asker is None or decision.kind is None)
        decisions[item.path] = (
            choose(_body(note), replace(decision, kind=None)) if choose and by_person else decision
        )

    def plan(edit: VaultEdit) -> list[Waiting]:
        return [
            _settle(edit, item, note, decisions.get(item.path, Decision(None, 0, [])))
            for item, note, _ in guessed
        ]

    return edit_vault(vault, consent, plan)


def _settle(edit: VaultEdit, item: Waiting, note: Note, decision: Decision | None) -> Waiting:
    if (decision and decision.kind is None) or _body(edit.note(item.path)) != _body(note):
        return item  # undecided, or edited meanwhile
    if decision is None or decision.kind is None:
        return replace(item, outcome="dismissed", filed_in=retire(edit, Address(item.path)).path)
    if decision.chosen:
        keep_example(edit, _body(note), decision.kind, standing_of(note))
    return replace(item, outcome="filed", filed_in=refile(edit, Address(item.path), decision).path)


def guessed_in(vault: Vault) -> list[tuple[Waiting, Note, Decision]]:
    lessons, found = lessons_in(vault.read(EXAMPLES).text), []
    for note, days in waiting_notes(vault):
        guess = decide(Request(note.text), incoming_note(note.text), lessons)
        if note.get("akmDisagreesWith") or note.get(REPLACES):  # a person must judge
            guess = replace(guess, kind=None)
        found.append(
            (Waiting(note.path, mask(note.description), days, guess.candidates), note, guess)
        )
    return found


def can_be_filed(note: Note) -> bool:
    return (
        bool(note.body.strip())
        and not find_secrets(f"{note.path}\n{note.text}")
        and not is_conflict_copy(note.path)
    )


def _body(note: Note) -> str:
    return incoming_note(note.text).body
