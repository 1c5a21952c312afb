"""`akm project`: the projects that the vault knows, and tying a folder to one or untying it."""

from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from akm.changes.transaction import Consent, Receipt
from akm.config import expand, tilde
from akm.errors import AkmError
from akm.secrets import refuse_secrets
from akm.store import records
from akm.store.lookups import ties
from akm.text.frontmatter import Value
from akm.vault.audience import THE_USER
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.context import project_notes
from akm.vault.cumulative import project_note
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import PROJECTS
from akm.vault.naming import project_key
from akm.vault.note import Note
from akm.vault.project_names import known_projects
from akm.vault.projects import NOT_BELOW, claim_on
from akm.vault.repositories import Repository, repository_at
from akm.vault.vault import Vault

REPOSITORIES = "akmRepositories"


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
        folders = {str(Path(folder)) for folder, owner in tied.items() if project_key(owner) == key}
        folders |= {
            str(expand(each))
            for each in repositories
            if "//" not in each and expand(each).is_absolute() and expand(each).is_dir()
        }
        found.append(Project(name, sorted(folders), repositories))
    return found


def tie(vault: Vault, name: str, folder: Path, consent: Consent) -> Receipt:
    """Makes a folder belong to a project, and to no other."""
    refuse_secrets("the name", name)

    def plan(edit: VaultEdit) -> None:
        edit.changes.summary = f"Tie {tilde(folder)} to {name}"
        _release(edit, folder)
        _tie(edit, name, folder)

    return edit_vault(vault, consent, plan, outside=True)[1]


def untie(vault: Vault, folder: Path, consent: Consent) -> tuple[list[str], Receipt]:
    """Takes a folder from its project, whose notes stay. Returns the projects that it had."""

    def plan(edit: VaultEdit) -> list[str]:
        edit.changes.summary = f"Untie {tilde(folder)}"
        if released := _release(edit, folder):
            return released
        remedy = "See `akm project list`."
        if str(folder) in ties():
            remedy = "A block ties it: run `akm adapters uninstall --project-dir DIR`."
        raise AkmError("not-tied", f"{tilde(folder)} has no tie of its own. {remedy}")

    return edit_vault(vault, consent, plan, outside=True)


def project_for(edit: VaultEdit, repository: Repository) -> str:
    """The project that lists a repository, or else a name for a new one that no project has."""
    owners = _owners(edit, [repository.names[0]])
    return owners[0] if owners else _free_name(edit, repository.names[0])


def project_for_folder(edit: VaultEdit, folder: Path) -> str:
    """The project of a folder that a runtime has memory of. It is tied if it has none of its own."""
    tied = ties() | _planned_ties(edit)
    if known := tied.get(str(folder)) or tied.get(f"{folder}{NOT_BELOW}"):
        return known
    repository = repository_at(folder)
    if repository and repository.tree == folder and (owners := _owners(edit, repository.names)):
        return owners[0]
    name = _free_name(edit, folder.as_posix())
    _tie(edit, name, folder, ending="" if repository else NOT_BELOW)
    return name


def claim(edit: VaultEdit, project: str, repository: Repository, folder: Path) -> None:
    """Lists a repository in the project's note, so that clones on other machines are known too."""
    path = project_note(edit, project)
    listed = edit.note(path).get_list(REPOSITORIES)
    name = claim_on(repository.names[0], repository, folder)
    if name not in listed:
        edit.set_fields(path, {REPOSITORIES: [*listed, name]})
    repository.remember(list(dict.fromkeys([*repository.former_names(), repository.names[0]])))


def claims_in(edit: VaultEdit, project: str) -> list[str]:
    """The repositories that a project's note lists."""
    notes = map(edit.note, project_notes(edit.vault, project))
    return [name for note in notes for name in note.get_list(REPOSITORIES)]


def _tie(edit: VaultEdit, name: str, folder: Path, ending: str = "") -> None:
    tied = _planned_ties(edit) | {f"{folder}{ending}": name}
    records.project_ties().write(tied, edit.changes)
    project_note(edit, name)
    repository = repository_at(folder)
    if repository and repository.checkout not in (Path.home(), edit.vault.root):
        claim(edit, name, repository, folder)


def _release(edit: VaultEdit, folder: Path) -> list[str]:
    """Removes the ties of a folder and of its other clones, and its lines in the projects' notes."""
    claims = _claims_on(folder)
    tied = _planned_ties(edit)
    same = [each for each in tied if Path(each) == folder or claims & _claims_on(Path(each))]
    released = [tied.pop(each) for each in same]
    if same:
        records.project_ties().write(tied, edit.changes)
    for note in _project_notes(edit):
        listed = note.get_list(REPOSITORIES)
        if claims.intersection(listed):
            left: list[Value] = [name for name in listed if name not in claims]
            edit.set_fields(note.path, {REPOSITORIES: left or None})
            released.append(note.project)
    return list(dict.fromkeys(released))


def _claims_on(folder: Path) -> set[str]:
    repository = repository_at(folder) if folder.is_dir() else None
    if repository is None:
        return set()
    names = [*repository.names, *repository.former_names()]
    return {claim_on(name, repository, folder) for name in names}


def _owners(edit: VaultEdit, names: list[str]) -> list[str]:
    notes = _project_notes(edit)
    return [note.project for note in notes if set(names) & set(note.get_list(REPOSITORIES))]


def _project_notes(edit: VaultEdit) -> list[Note]:
    planned = (edit.vault.name(each.path) for each in edit.changes.edits)
    paths = {*edit.catalog.listing.notes, *planned}
    return [edit.note(path) for path in sorted(paths) if path.rpartition("/")[0] == PROJECTS]


def _free_name(edit: VaultEdit, address: str) -> str:
    """Names a project after the end of an address: `api`, or `acme-api` where that is taken."""
    taken = known_projects(edit.vault.heard_by(THE_USER))
    taken |= {project_key(note.project) for note in _project_notes(edit)}
    *_, owner, name = ["", *address.split("/")]
    numbered = (f"{name}-{number}" for number in count(2))
    candidates = chain([name, f"{owner}-{name}".strip("~-")], numbered)
    return next(each for each in candidates if project_key(each) not in taken)


def _planned_ties(edit: VaultEdit) -> dict[str, str]:
    return records.project_ties().read(edit.changes)
