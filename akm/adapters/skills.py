"""`akm skills sync`: a procedure appears in each runtime as a skill that only points to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from akm.adapters.ledger import Ledger
from akm.adapters.status import Target
from akm.adapters.vaults import listener_of
from akm.changes.changeset import ChangeSet
from akm.changes.files import DISK, Files
from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.findings import Finding, report
from akm.runtimes import registry
from akm.runtimes.runtime import Runtime
from akm.runtimes.skills import Skill
from akm.secrets import mask
from akm.text import gist, markdown
from akm.text.decoding import fold
from akm.text.frontmatter import read_header, render, without_header
from akm.validation.procedures import TRIGGER
from akm.vault.catalog import Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import PROCEDURES
from akm.vault.naming import slug
from akm.vault.note import Note, stem_of
from akm.vault.opening import is_vault
from akm.vault.settings import LANGUAGES
from akm.vault.standing import standing_of
from akm.vault.template import phrase
from akm.vault.trust import FAILED_ON, PASSED_BY, TRUSTED, is_trusted, was_trusted
from akm.vault.vault import Vault

_MARK = re.compile(r"^akm-procedure: (.+)$", re.MULTILINE)
_OPENING = 60
_FIX = "akm skills sync"


@dataclass(frozen=True)
class SyncedSkill:
    """`own` is a skill of the user's that points at the procedure already."""

    runtime: str
    note: str
    path: str
    action: Literal["written", "unchanged", "removed", "own", "collision"]


def procedure_of(skill_text: str) -> str | None:
    """The procedure of a skill that akm wrote."""
    mark = _MARK.search(skill_text)
    return mark[1] if mark else None


def sync_skills(
    vault: Vault,
    notes: Sequence[str],
    consent: Consent,
    *,
    tag: str | None,
    names: Sequence[str],
    remove: bool,
) -> tuple[list[SyncedSkill], Receipt]:
    def plan(edit: VaultEdit) -> list[SyncedSkill]:
        ledger, chosen, synced = Ledger.load(edit.changes), _chosen(edit, notes, tag, remove), []
        for runtime in registry.select(vault.config, names):
            if runtime.skills.folder(edit.changes) and _serves(vault, runtime, ledger):
                before = set(_still_there(edit, ledger.skills.get(runtime.label, [])))
                ledger.skills[runtime.label] = sorted(
                    before - chosen if remove else before | chosen
                )
                synced += _reconcile(edit, ledger, runtime, reword=True)
        _save(edit.changes, ledger)
        edit.changes.summary = "Sync skills"
        listed = "".join(
            f"\n  {path}" for path in sorted({t.note for t in synced if t.action == "written"})
        )
        edit.changes.ask(
            f"These procedures become skills:{listed}" if listed else "The list of skills changes."
        )
        return synced

    return edit_vault(vault, consent, plan, outside=True)


def refresh_skills(edit: VaultEdit, ledger: Ledger) -> None:
    """Follow renames and archiving. A trigger keeps the description that was approved."""
    for runtime in (
        runtime
        for runtime in registry.all_runtimes()
        if runtime.label in ledger.skills and _serves(edit.vault, runtime, ledger)
    ):
        ledger.skills[runtime.label] = _still_there(edit, ledger.skills[runtime.label])
        _reconcile(edit, ledger, runtime, reword=False)
    _save(edit.changes, ledger)


def follow_moves(edit: VaultEdit) -> None:
    refresh_skills(edit, Ledger.load(edit.changes))


def is_synced(vault: Vault, reference: str) -> bool:
    synced = {path for paths in Ledger.load(DISK).skills.values() for path in paths}
    return bool(synced) and Catalog(vault).find(reference).path in synced


def remove_skills(changes: ChangeSet, runtimes: list[Runtime]) -> None:
    ledger = Ledger.load(changes)
    for runtime in runtimes:
        ledger.skills.pop(runtime.label, None)
        for skill in _ours(runtime, changes):
            _delete(changes, ledger, skill)
    _save(changes, ledger)


def check_skills(
    catalog: Catalog, runtimes: list[Runtime], files: Files, ledger: Ledger
) -> Iterator[Finding]:
    vault = catalog.vault
    for runtime in (runtime for runtime in runtimes if _serves(vault, runtime, ledger)):
        ours = {procedure_of(skill.text) or "": skill for skill in _ours(runtime, files)}
        listener = listener_of(runtime, ledger)
        for path, skill in ours.items():
            if (
                not _is_eligible(vault.read(path))
                or listener.share_of(standing_of(vault.read(path))) != "text"
                or (vault.root / path).as_posix() not in skill.text
            ):
                message = f"this trigger is for {path}, which has moved, or is no reviewed procedure for this runtime"
                yield report(
                    "pointer-broken",
                    message,
                    skill.path,
                    runtime=runtime.label,
                    fix=_FIX,
                    cause="adapter",
                )
        for path in ledger.skills.get(runtime.label, []):
            if path not in ours and not _users_own(runtime, path, files):
                yield report(
                    "trigger-missing", "its skill is missing", path, runtime=runtime.label, fix=_FIX
                )


def _serves(vault: Vault, runtime: Runtime, ledger: Ledger) -> bool:
    """A runtime whose adapter names another vault has that vault's skills."""
    record = Target(runtime).recorded(ledger)
    is_ours = record is None or record.vault == str(vault.root) or not is_vault(Path(record.vault))
    return is_ours and runtime.is_present()


def _chosen(edit: VaultEdit, references: Sequence[str], tag: str | None, remove: bool) -> set[str]:
    named = [edit.note(edit.catalog.find(reference).path) for reference in references]
    for note in named:
        if not remove and not (_is_eligible(note) and is_trusted(note)):
            message = f"{note.path} is not a reviewed procedure. Run it once, then `akm verify` it."
            raise AkmError("not-reviewed", message)
    trusted = [n for n in edit.catalog.notes(layer="procedure") if remove or n.trust in TRUSTED]
    unnamed = filter(_is_eligible, (edit.note(entry.path) for entry in trusted))
    # A skill is listed in every project. So a project's procedure becomes one only where the user
    # names it, and so does one that only an agent has passed.
    notes = named or [
        note
        for note in unnamed
        if remove or not (note.project or note.get(PASSED_BY) or note.get(FAILED_ON))
    ]
    return {note.path for note in notes if not tag or fold(tag) in map(fold, note.get_list("tags"))}


def _still_there(edit: VaultEdit, paths: list[str]) -> list[str]:
    found = (
        edit.moves.get(p)
        or (p if edit.exists(p) else next(iter(edit.catalog.resolve(stem_of(p))), p))
        for p in paths
    )
    return sorted({path for path in found if _is_eligible(edit.note(path))})


def _reconcile(
    edit: VaultEdit, ledger: Ledger, runtime: Runtime, *, reword: bool
) -> list[SyncedSkill]:
    changes, wanted, synced = edit.changes, ledger.skills[runtime.label], []
    listener = listener_of(runtime, ledger)
    wanted[:] = [
        path for path in wanted if listener.share_of(standing_of(edit.note(path))) == "text"
    ]
    ours = {procedure_of(skill.text) or "": skill for skill in _ours(runtime, changes)}
    approved = {edit.moves.get(path, path): skill.description for path, skill in ours.items()}
    for path in ours.keys() - set(wanted):
        _delete(changes, ledger, ours[path])
        synced.append(SyncedSkill(runtime.label, path, str(ours[path].path), "removed"))
    names = {
        skill.name
        for skill in runtime.skills.found(None, changes)
        if not _is_as_written(skill.text)
    }
    for path in list(wanted):
        note, name = edit.note(path), _name(path)
        file = (runtime.skills.folder(changes) or Path()) / name / "SKILL.md"
        if own := _users_own(runtime, path, changes):
            synced.append(SyncedSkill(runtime.label, path, str(own.path), "own"))
        elif name in names or (changes.exists(file) and procedure_of(changes.text(file)) != path):
            wanted.remove(path)
            synced.append(SyncedSkill(runtime.label, path, str(file), "collision"))
        else:
            if not reword and path not in approved:
                changes.ask(f"{runtime.label} gets a skill for {path} again.")
            description = (None if reword else approved.get(path)) or _description(note, runtime)
            text = _text(edit.vault, name, description, path)
            synced.append(
                SyncedSkill(
                    runtime.label,
                    path,
                    str(file),
                    "unchanged" if changes.text(file) == text else "written",
                )
            )
            ledger.write(changes, file, text, ChangeSet.write_text)
    return synced


def _text(vault: Vault, name: str, description: str, path: str) -> str:
    instruction = phrase(vault.settings.language, "trigger", path=(vault.root / path).as_posix())
    return f"{render({'name': name, 'description': description})}\n{instruction}\n\n<!--\nakm-procedure: {path}\n-->\n"


def _description(note: Note, runtime: Runtime) -> str:
    """A runtime picks a skill by this line, so it says when to use it."""
    sections = markdown.sections(note.body)
    trigger = next(
        (
            s.text.partition("\n")[2]
            for s in sections
            if s.headings and re.search(TRIGGER, fold(s.headings[-1]))
        ),
        "",
    )
    when = gist.plain(note.get("akmWhen") or trigger)
    opening = gist.description(note.body, 1000)  # an addition may have changed its later part
    is_derived = note.description.rstrip("…")[:_OPENING] in opening
    subject = gist.plain(note.title if is_derived else note.description).rstrip(".")
    text = (
        f"{subject}. Use when: {when}"
        if when
        else f"Use to: {subject}"
        if is_derived
        else note.description
    )
    return gist.shorten(
        gist.plain(mask(text)), min(runtime.caps.get("skill_description", 1024), 1024)
    )


def _name(path: str) -> str:
    """Agent Skills allows 64 lower-case letters, digits and hyphens."""
    return slug(stem_of(path), ascii_only=True)


def _is_eligible(note: Note) -> bool:
    return note.path.startswith(PROCEDURES) and was_trusted(note)


def _ours(runtime: Runtime, files: Files) -> list[Skill]:
    folder = runtime.skills.folder(files)
    return [
        s
        for s in runtime.skills.found(None, files)
        if _is_as_written(s.text) and s.path.parent.parent == folder
    ]


def _is_as_written(text: str) -> bool:
    """Once the user has added to a skill of akm's, it is theirs, and is neither replaced nor removed."""
    if (path := procedure_of(text)) is None or set(read_header(text).lines) != {
        "name",
        "description",
    }:
        return False
    lines = (re.escape(phrase(language, "trigger", path="PATH")) for language in LANGUAGES)
    instruction = "|".join(line.replace("PATH", ".+") for line in lines)
    shape = rf"\s*(?:{instruction})\s+<!--\s+akm-procedure: {re.escape(path)}\s+-->\s*"
    return re.fullmatch(shape, without_header(text)) is not None


def _users_own(runtime: Runtime, path: str, files: Files) -> Skill | None:
    signs = (path, f"[[{stem_of(path)}]]")
    skills = (
        skill for skill in runtime.skills.found(None, files) if not _is_as_written(skill.text)
    )
    return next((skill for skill in skills if any(sign in skill.text for sign in signs)), None)


def _delete(changes: ChangeSet, ledger: Ledger, skill: Skill) -> None:
    ledger.write(changes, skill.path, "", ChangeSet.write_text)
    changes.delete(skill.path)
    changes.vacated.add(skill.path.parent)


def _save(changes: ChangeSet, ledger: Ledger) -> None:
    ledger.skills = {label: paths for label, paths in ledger.skills.items() if paths}
    ledger.release_folders(changes)
    ledger.save(changes)
