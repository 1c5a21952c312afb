"""`akm export --okf`: an Open Knowledge Format bundle, of version 0.2 or 0.1."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from akm.changes.blob import Blob
from akm.changes.changeset import ChangeSet
from akm.changes.files import real
from akm.changes.gate import text_of
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import tilde
from akm.errors import AkmError
from akm.exporting.bundle import replace_bundle
from akm.exporting.links import UNSAFE, escaped, relinked, target_of
from akm.findings import Finding
from akm.secrets import find_secrets
from akm.text import gist
from akm.text.decoding import fold
from akm.text.frontmatter import Value, render
from akm.validation.notes import check_secrets
from akm.vault.audience import ANY_AGENT, THE_USER
from akm.vault.catalog import Catalog
from akm.vault.layers import USERS, is_live
from akm.vault.note import Note, is_conflict_copy
from akm.vault.standing import AUDIENCE, ORIGIN, TOPIC
from akm.vault.vault import Vault

VERSIONS = ("0.2", "0.1")
_CARRIED = ("akmWhen", "akmProject", ORIGIN, AUDIENCE, TOPIC)
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif", ".bmp")
_LAYERS = ("knowledge", "context", "procedure", "evaluation")


@dataclass(frozen=True)
class Exported:
    folder: str
    notes: int
    findings: list[Finding]  # notes left out for a secret, and files left in place


def export(
    vault: Vault, folder: Path, consent: Consent, *, personal: bool, version: str = VERSIONS[0]
) -> tuple[Exported, Receipt]:
    folder = real(folder)
    if folder.is_relative_to(vault.root):
        raise AkmError(
            "usage", "A bundle inside the vault would be a second body. Name a folder outside it."
        )
    if vault.root.is_relative_to(folder):
        raise AkmError(
            "usage", f"The vault is inside {tilde(folder)}. Give the bundle a folder of its own."
        )
    catalog = Catalog(vault)
    # A bundle may go to any runtime, so it has what any of the user's sessions may hear.
    reader = THE_USER if personal else ANY_AGENT.working_on(None)
    heard = (each for each in catalog.notes(deprecated=False) if reader.hears(each.standing))
    paths = (each.path for each in heard if each.layer in _LAYERS and is_live(each.path))
    chosen = [
        vault.read_listed(p)
        for p in paths
        if not is_conflict_copy(p) and (personal or not p.startswith(f"{USERS}/"))
    ]
    findings = [finding for note in chosen for finding in check_secrets(note)]
    held = {finding.path for finding in findings}
    notes = [note for note in chosen if not note.unreadable and note.path not in held]
    images = _images(catalog, notes, personal=personal)
    places = _places([*(note.path for note in notes), *images], version)

    def plan(changes: ChangeSet) -> Exported:
        changes.summary = f"Export to {tilde(folder)}"
        texts = {
            places[note.path]: render(_fields(note, version)) + relinked(note, catalog, places)
            for note in notes
        }
        texts |= _indexes({places[note.path]: note for note in notes}, version)
        files: dict[str, bytes | Blob] = {place: text.encode() for place, text in texts.items()}
        kept = replace_bundle(
            changes, folder, files | {places[path]: blob for path, blob in images.items()}
        )
        return Exported(str(folder), len(notes), findings + kept)

    return transact(plan, consent)


def _images(catalog: Catalog, notes: list[Note], *, personal: bool) -> dict[str, Blob]:
    """Those in the vault that these notes show. A link out of it is not followed."""
    root, found = catalog.vault.root, {}
    for path in sorted({target_of(k, note, catalog) for note in notes for k in note.links}):
        is_own = real(root / path) == root / path and (personal or not path.startswith(f"{USERS}/"))
        blob = (
            Blob.of(root / path)
            if path.lower().endswith(_IMAGES) and is_own and (root / path).is_file()
            else None
        )
        if blob and not find_secrets(f"{path}\n{text_of(blob)}"):
            found[path] = blob
    return found


def _places(paths: list[str], version: str) -> dict[str, str]:
    """`index.md` and `log.md` are reserved. From 0.2, no name needs an escape, which not every reader undoes."""
    places, taken = {}, set(map(fold, paths))
    for path in paths:
        place = re.sub(r"(?i)/(index|log)\.md$", r"/\1-note.md", path)
        place = place if version == "0.1" else re.sub(f"{UNSAFE}+", "-", place)
        while place != path and fold(place) in taken:
            place = "{}-2{}".format(*posixpath.splitext(place))
        places[path] = place
        taken.add(fold(place))
    return places


def _fields(note: Note, version: str) -> dict[str, Value]:
    modified = note.get("date modified") or note.get("date created")
    time = f"{modified}T00:00:00Z" if len(modified) == 10 else modified
    generated: Value = {"by": f"process:{note.get('akmBy') or 'akm'}", "at": time}
    fields: dict[str, Value] = {
        "type": (note.get("akmType") or note.layer).replace("-", " ").title(),
        "title": note.title,
        "description": note.description,
        "resource": note.get("sourcePath") or f"akm:{quote(note.path)}",
        **(
            {}
            if not time
            else {"timestamp": time}
            if version == "0.1"
            else {"generated": generated}
        ),
        "tags": list(note.get_list("tags")),
    }
    own = (
        key for key in note.header.fields if key in _CARRIED or not key.startswith(("akm", "date "))
    )
    return fields | {
        key: note.header.fields[key]
        for key in own
        if key not in fields and re.fullmatch(r"[\w -]+", key)
    }


def _indexes(notes: dict[str, Note], version: str) -> dict[str, str]:
    lines: dict[str, dict[str, str]] = {"": {}}
    for place, note in sorted(notes.items()):
        line = f"* [{gist.plain(note.title)}]({escaped(posixpath.basename(place))}) - {gist.plain(note.description)}"
        while place:
            folder, name = posixpath.split(place)
            lines.setdefault(folder, {}).setdefault(name, line)
            place, line = (
                folder,
                f"* [{posixpath.basename(folder)}]({escaped(posixpath.basename(folder))}/)",
            )
    texts = {
        f: f"# {f or 'Knowledge bundle'}\n\n" + "".join(f"{s}\n" for s in own.values())
        for f, own in lines.items()
    }
    texts[""] = f"{render({'okf_version': version})}\n{texts['']}"
    return {posixpath.join(folder, "index.md"): text for folder, text in texts.items()}
