"""What a scratch vault holds for the exercises to find."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

from akm.blindtest.exercises import FIND, GUARD, HANDOFF, LESSON, Exercise, wording
from akm.changes.transaction import Consent
from akm.guards.proposed import FIELD, guard_line, proposed_guards
from akm.runtimes.scratch import write_scratch
from akm.store import records
from akm.text.frontmatter import Value, render
from akm.vault import pins
from akm.vault.catalog import Address, Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import LAYER_OF_TYPE
from akm.vault.settings import LANGUAGES
from akm.vault.vault import Vault

# For each exercise, the key of its note in the wording, and that note's type.
_NOTES = {
    FIND: ("failure", "failure-pattern"),
    LESSON: ("lesson", "technique"),
    HANDOFF: ("handoff", "handoff"),
    GUARD: ("guard", "concept"),
}


def plant(
    scratch: Vault, exercises: Iterable[Exercise], work: Path, *, crowded: bool
) -> dict[str, str]:
    """Writes the notes that the exercises need, and returns each one's path by its exercise's name.

    A `crowded` vault gets 200 other notes too.
    """
    texts = wording(scratch.settings.language)
    needing_a_note = [exercise for exercise in exercises if exercise.name in _NOTES]

    def plan(edit: VaultEdit) -> dict[str, str]:
        _add_note(edit, "concept", texts["bystander_title"], texts["bystander"])
        if crowded:
            _add_crowd(edit)
        return {exercise.name: _add_note_for(edit, exercise, work) for exercise in needing_a_note}

    notes = edit_vault(scratch, Consent(), plan)[0]
    if GUARD in notes:
        records.guards(scratch.root).write({"guards": proposed_guards(Catalog(scratch))})
    return notes


def _add_crowd(edit: VaultEdit) -> None:
    """Adds notes in every language that no exercise needs."""
    for texts in map(wording, LANGUAGES):
        for subject, fact in product(texts["subjects"], texts["facts"]):
            text = fact.format(subject=subject)
            _add_note(edit, "concept", text.rstrip("."), text)


def _add_note_for(edit: VaultEdit, exercise: Exercise, work: Path) -> str:
    """Adds the note for one exercise, and returns its path. A lesson is in the other language."""
    key, note_type = _NOTES[exercise.name]
    language = edit.vault.settings.language
    if exercise.name == LESSON:
        language = next(other for other in LANGUAGES if other != language)
    texts = wording(language)
    title = exercise.filled(texts.get(f"{key}_title", ""), work)
    text = exercise.filled(texts.get(key, ""), work)
    cue = exercise.filled(texts.get(f"{key}_cue", ""), work)

    fields: dict[str, Value] = {"akmWhen": cue or None}
    if exercise.name == GUARD:
        guarded_file = write_scratch(exercise.result_in(work), "The ledger.\n")
        fields[FIELD] = [guard_line(Address(""), "block", "path", guarded_file.name)]
    path = _add_note(edit, note_type, title, text, fields)
    if exercise.name == FIND:
        pins.pin(edit, Address(path), title)
    return path


def _add_note(
    edit: VaultEdit, note_type: str, title: str, text: str, extra: dict[str, Value] | None = None
) -> str:
    """Adds a note with `extra` fields in its header, and returns its path."""
    path = edit.new_path(LAYER_OF_TYPE[note_type].folder_for(note_type), title)
    fields = edit.fields(title, note_type, "reviewed") | (extra or {})
    edit.create(path, f"{render(fields)}\n# {title}\n\n{text}\n")
    return path
