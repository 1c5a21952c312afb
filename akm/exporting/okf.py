"""`akm export --okf`: an Open Knowledge Format 0.1 bundle."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from akm.changes.changeset import ChangeSet
from akm.changes.files import real
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import tilde
from akm.errors import AkmError
from akm.exporting.bundle import replace_bundle
from akm.findings import Finding
from akm.text import gist
from akm.text.frontmatter import Value, render
from akm.validation.notes import check_secrets
from akm.vault.catalog import Catalog
from akm.vault.layers import USERS, is_live
from akm.vault.note import Note, is_conflict_copy
from akm.vault.vault import Vault

_LAYERS = ("knowledge", "context", "procedure", "evaluation")


@dataclass(frozen=True)
class Exported:
    folder: str
    notes: int
    findings: list[Finding]  # notes left out for a secret, and files left in place


def export(
    vault: Vault, folder: Path, consent: Consent, *, personal: bool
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
    paths = (
        e.path for e in catalog.notes(deprecated=False) if e.layer in _LAYERS and is_live(e.path)
    )
    chosen = [
        vault.read_listed(p)
        for p in paths
        if not is_conflict_copy(p) and (personal or not p.startswith(f"{USERS}/"))
    ]
    findings = [finding for note in chosen for finding in check_secrets(note)]
    held = {finding.path for finding in findings}
    notes = {_place(n.path): n for n in chosen if not n.unreadable and n.path not in held}

    def plan(changes: ChangeSet) -> Exported:
        changes.summary = f"Export to {tilde(folder)}"
        files = {
            place: _document(catalog, note, notes) for place, note in notes.items()
        } | _indexes(notes)
        kept = replace_bundle(
            changes, folder, {place: text.encode() for place, text in files.items()}
        )
        return Exported(str(folder), len(notes), findings + kept)

    return transact(plan, consent)


def _place(path: str) -> str:
    """`index.md` and `log.md` are reserved in a bundle."""
    return re.sub(r"(?i)/(index|log)\.md$", r"/\1-note.md", path)


def _document(catalog: Catalog, note: Note, notes: dict[str, Note]) -> str:
    modified = note.get("date modified") or note.get("date created")
    fields: dict[str, Value] = {
        "type": (note.get("akmType") or note.layer).replace("-", " ").title(),
        "title": note.title,
        "description": note.description,
        "resource": note.get("sourcePath") or f"akm:{quote(note.path)}",
        "timestamp": f"{modified}T00:00:00Z" if len(modified) == 10 else modified or None,
        "tags": list(note.get_list("tags")),
    }
    own = (key for key in note.header.fields if not key.startswith(("akm", "date ")))
    fields |= {
        key: note.header.fields[key]
        for key in own
        if key not in fields and re.fullmatch(r"[\w -]+", key)
    }
    pieces, done = [render(fields)], note.header.end
    for link in (link for link in note.links if link.wiki and link.start >= note.header.end):
        place = _place(next(iter(catalog.resolve(link.target, note.path)), ""))
        label = link.label if link.label and not link.embed else link.target
        anchor = f"#{quote(link.anchor)}" if link.anchor else ""
        written = f"[{label}](/{quote(place)}{anchor})" if place in notes else label
        pieces += [note.text[done : link.start - len("[[") - link.embed], written]
        done = link.close + len("]]")
    return "".join([*pieces, note.text[done:]])


def _indexes(notes: dict[str, Note]) -> dict[str, str]:
    lines: dict[str, dict[str, str]] = {"": {}}
    for place, note in sorted(notes.items()):
        line = f"* [{gist.plain(note.title)}]({quote(posixpath.basename(place))}) - {gist.plain(note.description)}"
        while place:
            folder, name = posixpath.split(place)
            lines.setdefault(folder, {}).setdefault(name, line)
            place, line = (
                folder,
                f"* [{posixpath.basename(folder)}]({quote(posixpath.basename(folder))}/)",
            )
    texts = {
        f: f"# {f or 'Knowledge bundle'}\n\n" + "".join(f"{s}\n" for s in own.values())
        for f, own in lines.items()
    }
    texts[""] = f"{render({'okf_version': '0.1'})}\n{texts['']}"
    return {posixpath.join(folder, "index.md"): text for folder, text in texts.items()}
