"""The checks that need one note alone. Their findings are cached with the note."""

import json
import re
import shlex
import sqlite3
from collections.abc import Iterator
from dataclasses import astuple, replace

from akm.findings import Finding
from akm.text.markdown import blocks, line_at
from akm.text.secrets import MASK, find_secrets, mask
from akm.validation.fields import problems
from akm.validation.procedures import missing_skill_parts
from akm.validation.repair import header_repairs
from akm.vault.cache import Part
from akm.vault.catalog import Catalog
from akm.vault.layers import (
    ARCHIVE,
    INBOX,
    LAYERS,
    MEMORY,
    MEMORY_ITEM_LINES,
    OUTPUTS,
    SOURCES,
    layer_at,
    top_folder,
)
from akm.vault.note import Note, is_conflict_copy, source_hash

FIX = "akm validate --fix"

_AKM_FIELD = re.compile(r"^\s*akm(?:Layer|Type|Role)\b", re.MULTILINE | re.IGNORECASE)
_ITEM_CHARACTERS = 500


def check_note(note: Note) -> list[Finding]:
    """Everything but secrets."""
    if note.unreadable:
        return [not_checked(note.path, note.unreadable)]
    if is_conflict_copy(note.path):
        message = "a sync left this second version; merge it into the note, then delete it"
        return [Finding("conflict-copy", "warning", note.path, None, message)]
    if top_folder(note.path) == INBOX:
        return []
    findings = list(_header(note))
    if note.layer != "source" and (line := note.second_header):
        message = "a second header starts here, and is read as text; join it with the first"
        findings = [
            Finding("frontmatter-invalid", "error", note.path, line, message, cause="schema")
        ]
    if findings and header_repairs(note, "2000-01-01"):
        findings = [replace(finding, fix=finding.fix or FIX) for finding in findings]
    return [*findings, *_body(note)]


def check_secrets(note: Note) -> Iterator[Finding]:
    for secret in note.secrets:
        message = f"{secret.kind}; remove it and rotate it (fingerprint {secret.fingerprint})"
        yield Finding("secret", "error", note.path, line_at(note.text, secret.start), message)


def check_name(path: str) -> Iterator[Finding]:
    for secret in find_secrets(path):
        message = f"its name holds {secret.kind}; rename it (fingerprint {secret.fingerprint})"
        yield Finding("secret", "error", mask(path), None, message)


def fingerprint_in(finding: Finding) -> str:
    """That of the secret which this finding reports."""
    return finding.message.rpartition(" ")[2].rstrip(")")


def not_checked(path: str, reason: str) -> Finding:
    return Finding("not_checked", "warning", path, None, f"it was not checked: {reason}")


def cached_findings(catalog: Catalog) -> Iterator[Finding]:
    for (row,) in catalog.cache(CHECKS).query("SELECT finding FROM findings"):
        if (finding := Finding(*json.loads(row))).path in catalog.listing.notes:
            yield finding


def _header(note: Note) -> Iterator[Finding]:
    path, header, folder = note.path, note.header, top_folder(note.path)

    def error(code: str, line: int, message: str) -> Finding:
        return Finding(code, "error", path, line, message, cause="schema")

    if folder in (SOURCES, OUTPUTS) and not _AKM_FIELD.search(note.text, 0, header.end):
        return
    if header.problem:
        yield error("frontmatter-invalid", *header.problem)
        return
    if not header.end:
        what = "has no `---` header" if note.text.strip() else "is empty"
        yield error("frontmatter-missing", 1, f"the note {what}")
        return
    for key, message in sorted(problems(header.fields)):
        yield error("schema", header.lines.get(key, 1), message)
    claimed, layer = LAYERS.get(note.get("akmLayer")), layer_at(path)
    if claimed and layer and claimed != layer:
        message = f"`akmLayer` is {claimed.name}, and the folder holds {layer.name}"
        fix = shlex.join(["akm", "mv", path, "--as", claimed.name])
        yield Finding(
            "layer-mismatch", "error", path, header.lines["akmLayer"], message, None, "router", fix
        )
    if folder == ARCHIVE and note.get("trustLevel") not in ("deprecated", ""):
        yield error(
            "schema", header.lines["trustLevel"], "in the archive, `trustLevel` is deprecated"
        )


def _body(note: Note) -> Iterator[Finding]:
    path, recorded = note.path, note.get("akmSourceHash")
    if note.doubt:
        yield Finding("encoding-guessed", "warning", path, None, note.doubt)
    if (
        recorded
        and note.layer == "source"
        and MASK not in note.body
        and recorded != source_hash(note.body)
    ):
        message = (
            "the original has been changed; restore it, and put your notes in a note of their own"
        )
        yield Finding("source-modified", "error", path, note.body_line, message, cause="knowledge")
    if top_folder(path) == MEMORY:
        for block in blocks(note.body, note.body_line):
            if block.text.count("\n") >= MEMORY_ITEM_LINES or len(block.text) > _ITEM_CHARACTERS:
                message = "this is a body, not a pointer; file it in its layer and link to it"
                yield Finding(
                    "memory-too-long", "warning", path, block.line, message, cause="memory"
                )
    is_skill = note.get("akmType") == "skill" and top_folder(path) != ARCHIVE
    if is_skill and (missing := missing_skill_parts(note.body)):
        message = f"this skill has no {', '.join(missing)}; see 99-system/templates/skill.md"
        yield Finding("skill-incomplete", "info", path, None, message, cause="procedure")


def _store(db: sqlite3.Connection, number: int, note: Note) -> None:
    for finding in (*check_note(note.masked), *check_secrets(note)):
        db.execute("INSERT INTO findings VALUES (?, ?)", (number, json.dumps(astuple(finding))))


CHECKS = Part(
    "checks",
    version=2,
    create=("CREATE TABLE findings (note, finding)", "CREATE INDEX by_note ON findings (note)"),
    forget=("DELETE FROM findings WHERE note = ?",),
    store=_store,
    looks_for_secrets=True,
)
