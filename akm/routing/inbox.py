"""The notes in the inbox with akm's best guesses, and triage, which files them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

from akm.changes.transaction import Consent, Receipt
from akm.routing.archive import retire
from akm.routing.ask import Asker, subject_of_note
from akm.routing.decide import Decision, decide
from akm.routing.examples import keep_example, lessons_in
from akm.routing.header import incoming_note
from akm.routing.move import refile
from akm.routing.request import Request
from akm.secrets import find_secrets
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.lists import EXAMPLES
from akm.vault.note import Note, is_conflict_copy
from akm.vault.standing import standing_of
from akm.vault.vault import Vault
from akm.vault.waiting import REPLACES, waiting_notes

RIVAL = "akmDisagreesWith"  # on a note in the inbox: the filed note that seems to say otherwise

# A person's choice for one text. None dismisses it to the archive.
Choose = Callable[[str, Decision], Decision | None]


class Unfiled(NamedTuple):
    """A note in the inbox, with the days that it has waited and the router's guess."""

    note: Note
    age_days: int
    guess: Decision


class Triaged(NamedTuple):
    """What a triage did with one note, and where that note is now if it left the inbox."""

    unfiled: Unfiled
    outcome: Literal["inbox", "filed", "dismissed"] = "inbox"
    filed_in: str | None = None


def unfiled_notes(vault: Vault) -> list[Unfiled]:
    """Lists the notes that wait in the inbox, oldest first, and guesses what each is."""
    waiting = waiting_notes(vault)
    if not waiting:
        return []
    lessons = lessons_in(vault.read(EXAMPLES).text)
    found = []
    for note, days in waiting:
        guess = decide(Request(note.text), incoming_note(note.text), lessons)
        if note.get(RIVAL) or note.get(REPLACES):  # a person must judge
            guess = replace(guess, kind=None)
        found.append(Unfiled(note, days, guess))
    return found


def triage(
    vault: Vault, consent: Consent, *, choose: Choose | None = None, asker: Asker | None = None
) -> tuple[list[Triaged], Receipt]:
    """Files each note of the inbox that akm, a model or a person is sure of, as one change.

    All is decided first, so that no lock is held while a person or a model thinks.
    """
    waiting = unfiled_notes(vault)
    fileable = [each for each in waiting if can_be_filed(each.note)]
    if asker:
        asker.prepare([subject_of_note(each.note) for each in fileable if each.guess.kind is None])
    decisions = {each.note.path: _decide(each, choose, asker) for each in fileable}

    def plan(edit: VaultEdit) -> list[Triaged]:
        results = []
        for unfiled in waiting:
            if unfiled.note.path in decisions:
                results.append(_carry_out(edit, unfiled, decisions[unfiled.note.path]))
            else:
                results.append(Triaged(unfiled))
        return results

    return edit_vault(vault, consent, plan)


def can_be_filed(note: Note) -> bool:
    """Tells whether a note may leave the inbox: it has a text and no secret, and is no sync's copy."""
    if not note.body.strip() or is_conflict_copy(note.path):
        return False
    return not find_secrets(f"{note.path}\n{note.text}")


def _decide(unfiled: Unfiled, choose: Choose | None, asker: Asker | None) -> Decision | None:
    """Decides what one note is. With a model, the person is asked only what that leaves open."""
    text = _body(unfiled.note)
    decision = unfiled.guess
    if asker and decision.kind is None:
        decision = asker.answered(text, decision)
    if choose is None or (asker and decision.kind):
        return decision
    return choose(text, replace(decision, kind=None))


def _carry_out(edit: VaultEdit, unfiled: Unfiled, decision: Decision | None) -> Triaged:
    """Files or archives one note. It stays if it is undecided, or was edited meanwhile."""
    note = unfiled.note
    if _body(edit.note(note.path)) != _body(note):
        return Triaged(unfiled)
    if decision is None:
        return Triaged(unfiled, "dismissed", retire(edit, Address(note.path)).path)
    if decision.kind is None:
        return Triaged(unfiled)
    if decision.chosen:
        keep_example(edit, _body(note), decision.kind, standing_of(note))
    return Triaged(unfiled, "filed", refile(edit, Address(note.path), decision).path)


def _body(note: Note) -> str:
    """Returns the text of a note as the router reads it, without its header."""
    return incoming_note(note.text).body
