"""The notes that collect items: the user's, each project's, and that of the standing rules."""

from akm.text.frontmatter import render
from akm.text.links import link_key
from akm.vault.context import project_notes, user_note
from akm.vault.edit import VaultEdit
from akm.vault.layers import CONSTRAINTS
from akm.vault.note import stem_of
from akm.vault.template import phrase

RULES = f"{CONSTRAINTS}/standing-rules.md"


def own_note(edit: VaultEdit) -> str:
    return _begun(edit, user_note(edit.vault), "user", edit.vault.settings.user)


def rules_note(edit: VaultEdit) -> str:
    return _begun(edit, RULES, "rules", phrase(edit.vault.settings.language, "rules_title"))


def project_note(edit: VaultEdit, project: str) -> str:
    *_, usual, other = paths = project_notes(edit.vault, project)
    if existing := next(filter(edit.exists, paths), None):
        note = edit.note(existing)
        if not note.get("akmProject") and note.header.end and not note.header.problem:
            edit.set_fields(existing, {"akmProject": project})
        return existing
    taken = edit.catalog.is_taken(link_key(stem_of(usual)))
    return _begun(edit, other if taken else usual, "project", project, project)


def add_repository(edit: VaultEdit, project: str, repository: str) -> None:
    """In the vault, so that a clone on another machine is known for the same project."""
    path = project_note(edit, project)
    if repository not in (known := edit.note(path).get_list("akmRepositories")):
        edit.set_fields(path, {"akmRepositories": [*known, repository]})


def _begun(edit: VaultEdit, path: str, wording: str, name: str, project: str | None = None) -> str:
    if not edit.exists(path):
        description = phrase(edit.vault.settings.language, wording, name=name)
        fields = edit.fields(description, "context", "unverified") | {"akmProject": project}
        edit.create(path, f"{render(fields)}\n# {' '.join(name.split())}\n")
    return path
