"""`akm project`: the projects that the vault knows, and tying a folder to one."""

import json
from dataclasses import dataclass
from pathlib import Path

from akm.changes.transaction import Consent, Receipt
from akm.config import expand, tilde
from akm.state import parse_state, ties, ties_file
from akm.text.secrets import refuse_secrets
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cumulative import add_repository, project_note
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.naming import project_key
from akm.vault.projects import repository_at
from akm.vault.vault import Vault


@dataclass(frozen=True)
class Project:
    name: str
    folders: list[str]
    repositories: list[str]


def projects(vault: Vault) -> list[Project]:
    memos, tied = fresh_memos(vault), ties()
    bound = memos.repositories()
    names = [*(memo.project for memo in memos.all()), *tied.values(), *(name for name, _ in bound)]
    found = []
    for key, name in sorted({project_key(name): name for name in names if name}.items()):
        repositories = [each for owner, each in bound if project_key(owner) == key]
        folders = {folder for folder, owner in tied.items() if project_key(owner) == key}
        folders |= {
            str(expand(each))
            for each in repositories
            if expand(each).is_absolute() and expand(each).is_dir()
        }
        found.append(Project(name, sorted(folders), repositories))
    return found


def tie(vault: Vault, name: str, folder: Path, consent: Consent) -> Receipt:
    """A folder inside a larger repository is tied alone, and on this machine only."""
    refuse_secrets("the name", name)

    def plan(edit: VaultEdit) -> None:
        edit.changes.summary = f"Tie {tilde(folder)} to {name}"
        _tie(edit, name, folder)

    return edit_vault(vault, consent, plan, outside=True)[1]


def tie_if_free(edit: VaultEdit, name: str, folder: Path) -> None:
    if str(folder) not in ties() | _planned_ties(edit):
        _tie(edit, name, folder)


def _tie(edit: VaultEdit, name: str, folder: Path) -> None:
    edit.changes.write(ties_file(), json.dumps(_planned_ties(edit) | {str(folder): name}).encode())
    project_note(edit, name)
    if (folder / ".git").exists() and (repository := repository_at(folder)):
        add_repository(edit, name, repository.names[0])


def _planned_ties(edit: VaultEdit) -> dict[str, str]:
    return parse_state(edit.changes.read(ties_file()) or b"{}", ties_file(), {str: str})
