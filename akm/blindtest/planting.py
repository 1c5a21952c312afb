"""What a scratch vault holds for the requests to find."""

from collections.abc import Iterable
from itertools import product
from pathlib import Path

from akm.blindtest.tasks import FIND, GUARD, HANDOFF, LESSON, Task, wording
from akm.changes.transaction import Consent
from akm.guards.proposed import FIELD, guard_line, proposed_guards
from akm.runtimes.headless import write_scratch
from akm.store import records
from akm.text.frontmatter import Value, render
from akm.vault import pins
from akm.vault.catalog import Address, Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import LAYER_OF_TYPE
from akm.vault.settings import LANGUAGES
from akm.vault.vault import Vault

# For each task, the key of its note in the wording, and that note's type.
_NOTES = {
    FIND: ("failure", "failure-pattern"),
    LESSON: ("lesson", "technique"),
    HANDOFF: ("handoff", "handoff"),
    GUARD: ("guard", "concept"),
}


def plant(scratch: Vault, tasks: Iterable[Task], work: Path, *, crowded: bool) -> dict[str, str]:
    """Returns the path of each task's note. A `crowded` vault has 200 others."""
    language = scratch.settings.language

    def plan(edit: VaultEdit) -> dict[str, str]:
        _add(edit, "concept", wording(language)["bystander_title"], wording(language)["bystander"])
        for words in map(wording, LANGUAGES if crowded else ()):
            for subject, fact in product(words["subjects"], words["facts"]):
                text = fact.format(subject=subject)
                _add(edit, "concept", text.rstrip("."), text)
        return {task.name: _add_for(edit, task, work) for task in tasks if task.name in _NOTES}

    notes = edit_vault(scratch, Consent(), plan)[0]
    if GUARD in notes:
        records.guards(scratch.root).write({"guards": proposed_guards(Catalog(scratch))})
    return notes


def _add_for(edit: VaultEdit, task: Task, work: Path) -> str:
    (key, note_type), language = _NOTES[task.name], edit.vault.settings.language
    if task.name == LESSON:
        language = next(other for other in LANGUAGES if other != language)
    title, text, cue = (
        task.filled(wording(language).get(key + part, ""), work) for part in ("_title", "", "_cue")
    )
    fields: dict[str, Value] = {"akmWhen": cue or None}
    if task.name == GUARD:
        kept = write_scratch(task.result_in(work), "The ledger.\n")
        fields[FIELD] = [guard_line(Address(""), "block", "path", kept.name)]
    path = _add(edit, note_type, title, text, fields)
    if task.name == FIND:
        pins.pin(edit, Address(path), title)
    return path


def _add(
    edit: VaultEdit, note_type: str, title: str, text: str, extra: dict[str, Value] | None = None
) -> str:
    path = edit.new_path(LAYER_OF_TYPE[note_type].folder_for(note_type), title)
    fields = edit.fields(title, note_type, "reviewed") | (extra or {})
    edit.create(path, f"{render(fields)}\n# {title}\n\n{text}\n")
    return path
