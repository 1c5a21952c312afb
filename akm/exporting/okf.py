"""`akm export --okf`: an Open Knowledge Format bundle, of version 0.2 or 0.1."""

from dataclasses import dataclass
from pathlib import Path

from akm.changes.blob import Blob
from akm.changes.changeset import ChangeSet
from akm.changes.files import real
from akm.changes.gate import text_of
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import tilde
from akm.errors import AkmError
from akm.exporting.bundle import replace_bundle
from akm.exporting.headers import exported_fields
from akm.exporting.indexes import indexes_for
from akm.exporting.links import exported_body, target_of
from akm.exporting.places import FIRST_VERSION, NEWEST_VERSION, places_in_bundle
from akm.findings import Finding
from akm.secrets import find_secrets
from akm.text.frontmatter import render
from akm.validation.notes import check_secrets
from akm.vault.audience import ANY_AGENT, THE_USER
from akm.vault.catalog import Catalog
from akm.vault.layers import USERS, is_live
from akm.vault.note import Note, is_conflict_copy
from akm.vault.vault import Vault

VERSIONS = (NEWEST_VERSION, FIRST_VERSION)
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif", ".bmp")
_EXPORTED_LAYERS = ("knowledge", "context", "procedure", "evaluation")


@dataclass(frozen=True)
class Exported:
    """What an export wrote, and where."""

    folder: str
    notes: int
    findings: list[Finding]  # notes left out for a secret, and files left in place


def export(
    vault: Vault, folder: Path, consent: Consent, *, personal: bool, version: str = NEWEST_VERSION
) -> tuple[Exported, Receipt]:
    """Writes the vault's lasting notes and their images to a folder, as one change.

    A note with a secret is left out. So is what is about the user or kept to an instance, unless
    `personal` is set.
    """
    folder = real(folder)
    _refuse_an_overlap(vault, folder)
    catalog = Catalog(vault)
    notes = []
    findings: list[Finding] = []
    for path in _paths_to_export(catalog, personal=personal):
        note = vault.read_listed(path)
        secrets = list(check_secrets(note))
        findings += secrets
        if not secrets and not note.unreadable:
            notes.append(note)
    files = _files_of_bundle(catalog, notes, _images_in(catalog, notes, personal=personal), version)

    def plan(changes: ChangeSet) -> Exported:
        changes.summary = f"Export to {tilde(folder)}"
        warnings = replace_bundle(changes, folder, files)
        return Exported(str(folder), len(notes), findings + warnings)

    return transact(plan, consent)


def _refuse_an_overlap(vault: Vault, folder: Path) -> None:
    """Raises if the bundle's folder is inside the vault, or the vault inside it."""
    if folder.is_relative_to(vault.root):
        raise AkmError(
            "usage", "A bundle inside the vault would be a second body. Name a folder outside it."
        )
    if vault.root.is_relative_to(folder):
        raise AkmError(
            "usage", f"The vault is inside {tilde(folder)}. Give the bundle a folder of its own."
        )


def _paths_to_export(catalog: Catalog, *, personal: bool) -> list[str]:
    """Lists the lasting notes that may be exported; the private ones only with `personal`."""
    # A bundle may go to any runtime, so it has what any of the user's sessions may hear.
    reader = ANY_AGENT.working_on(None)
    if personal:
        reader = THE_USER
    paths = []
    for note in catalog.notes(deprecated=False):
        is_lasting = note.layer in _EXPORTED_LAYERS and is_live(note.path)
        may_leave = reader.hears(note.standing) and (personal or not _is_about_user(note.path))
        if is_lasting and may_leave and not is_conflict_copy(note.path):
            paths.append(note.path)
    return paths


def _images_in(catalog: Catalog, notes: list[Note], *, personal: bool) -> dict[str, Blob]:
    """Returns the vault's images that these notes link to, by path. No symlink is followed."""
    targets: set[str] = set()
    for note in notes:
        targets.update(target_of(link, note, catalog) for link in note.links)
    images = {}
    for path in sorted(targets):
        file = catalog.vault.root / path
        if not path.lower().endswith(_IMAGE_SUFFIXES) or real(file) != file or not file.is_file():
            continue
        if _is_about_user(path) and not personal:
            continue
        blob = Blob.of(file)
        if blob and not find_secrets(f"{path}\n{text_of(blob)}"):
            images[path] = blob
    return images


def _is_about_user(path: str) -> bool:
    """Tells whether a path lies in the folder of notes about the user."""
    return path.startswith(f"{USERS}/")


def _files_of_bundle(
    catalog: Catalog, notes: list[Note], images: dict[str, Blob], version: str
) -> dict[str, bytes | Blob]:
    """Returns every file of the bundle, by its place: the notes, the indexes and the images."""
    places = places_in_bundle([*(note.path for note in notes), *images], version)
    notes_by_place = {places[note.path]: note for note in notes}
    files: dict[str, bytes | Blob] = {}
    for place, note in notes_by_place.items():
        text = render(exported_fields(note, version)) + exported_body(note, catalog, places)
        files[place] = text.encode()
    for place, text in indexes_for(notes_by_place, version).items():
        files[place] = text.encode()
    for path, blob in images.items():
        files[places[path]] = blob
    return files
