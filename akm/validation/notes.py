"""The checks that need one note alone. Their findings are cached with the note."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace

from akm.findings import Finding, report
from akm.secrets import MASK, find_secrets, mask
from akm.text.markdown import blocks, line_at
from akm.text.remark import without_remarks
from akm.validation.fields import problems
from akm.validation.procedures import missing_skill_parts
from akm.validation.repair import header_repairs
from akm.vault.audience import ANY_AGENT, MINE, NOBODY, OPEN, ORIGINS, names_in
from akm.vault.cache.findings import findings_database, stored_findings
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
from akm.vault.standing import AUDIENCE, ORIGIN, audience_in

FIX = "akm validate --fix"

_AKM_FIELD = re.compile(r"^\s*akm(?:Layer|Type|Role)\b", re.MULTILINE | re.IGNORECASE)
_ITEM_CHARACTERS = 500


def check_note(note: Note) -> list[Finding]:
    """Everything but secrets."""
    if note.unreadable:
        return [not_checked(note.path, note.unreadable)]
    if is_conflict_copy(note.path):
        message = "a sync left this second version; merge it into the note, then delete it"
        return [report("conflict-copy", message, note.path)]
    if top_folder(note.path) == INBOX:
        return []
    findings = list(_header(note))
    if note.layer != "source" and (line := note.second_header):
        message = "a second header starts here, and is read as text; join it with the first"
        findings = [report("frontmatter-invalid", message, note.path, line)]
    if findings and header_repairs(note, "2000-01-01"):
        findings = [replace(finding, fix=finding.fix or FIX) for finding in findings]
    return [*findings, *_body(note)]


def check_secrets(note: Note) -> Iterator[Finding]:
    for secret in note.secrets:
        message = f"{secret.kind}; remove it and rotate it (fingerprint {secret.fingerprint})"
        yield report("secret", message, note.path, line_at(note.text, secret.start))


def check_name(path: str) -> Iterator[Finding]:
    for secret in find_secrets(path):
        message = f"its name holds {secret.kind}; rename it (fingerprint {secret.fingerprint})"
        yield report("secret", message, mask(path))


def fingerprint_in(finding: Finding) -> str:
    """That of the secret which this finding reports."""
    return finding.message.rpartition(" ")[2].rstrip(")")


def not_checked(path: str, reason: str) -> Finding:
    return report("not_checked", f"it was not checked: {reason}", path)


def cached_findings(catalog: Catalog) -> list[Finding]:
    return [f for f in stored_findings(catalog.cache(CHECKS)) if f.path in catalog.listing.notes]


def _standing_problems(note: Note) -> Iterator[tuple[str, str]]:
    """A slip here gives a note less authority, or fewer listeners, than was meant."""
    if note.get(ORIGIN).lower() not in ("", *ORIGINS):
        yield ORIGIN, f"`{ORIGIN}` is one of {', '.join(ORIGINS)}; until then it counts as outside"
    names = set(names_in(audience_in(note))) - {MINE, OPEN, NOBODY, ANY_AGENT.instance}
    if not names:
        return
    from akm.runtimes.definition import definitions  # few notes need it

    runtimes = {name.lower() for name in definitions()}
    for name in sorted(name for name in names if re.split("[:/+]", name)[0] not in runtimes):
        yield AUDIENCE, f"`{AUDIENCE}` names `{name}`, which is not {MINE}, {OPEN} or a runtime"


def _header(note: Note) -> Iterator[Finding]:
    path, header, folder = note.path, note.header, top_folder(note.path)

    if folder in (SOURCES, OUTPUTS) and not _AKM_FIELD.search(note.text, 0, header.end):
        return
    if header.problem:
        yield report("frontmatter-invalid", header.problem[1], path, header.problem[0])
        return
    if not header.end:
        what = "has no `---` header" if note.text.strip() else "is empty"
        yield report("frontmatter-missing", f"the note {what}", path, 1)
        return
    for key, message in sorted(problems(header.fields)):
        yield report("schema", message, path, header.lines.get(key, 1))
    for key, message in _standing_problems(note):
        yield report("schema", message, path, header.lines.get(key, 1))
    claimed, layer = LAYERS.get(note.get("akmLayer")), layer_at(path)
    if claimed and layer and claimed != layer:
        message = f"`akmLayer` is {claimed.name}, and the folder holds {layer.name}"
        fix = shlex.join(["akm", "mv", path, "--as", claimed.name])
        yield report("layer-mismatch", message, path, header.lines["akmLayer"], fix=fix)
    if folder == ARCHIVE and note.get("trustLevel") not in ("deprecated", ""):
        yield report(
            "schema", "in the archive, `trustLevel` is deprecated", path, header.lines["trustLevel"]
        )


def _body(note: Note) -> Iterator[Finding]:
    path, recorded = note.path, note.get("akmSourceHash")
    if note.doubt:
        yield report("encoding-guessed", note.doubt, path)
    if (
        recorded
        and note.layer == "source"
        and MASK not in note.body
        and recorded != source_hash(note.body)
    ):
        message = (
            "the original has been changed; restore it, and put your notes in a note of their own"
        )
        yield report("source-modified", message, path, note.body_line)
    if top_folder(path) == MEMORY:
        for block in blocks(note.body, note.body_line):
            if (
                block.text.count("\n") >= MEMORY_ITEM_LINES
                or len(without_remarks(block.text)) > _ITEM_CHARACTERS
            ):
                message = "this is a body, not a pointer; file it in its layer and link to it"
                yield report("memory-too-long", message, path, block.line)
    is_skill = note.get("akmType") == "skill" and top_folder(path) != ARCHIVE
    if is_skill and (missing := missing_skill_parts(note.body)):
        message = f"this skill has no {', '.join(missing)}; see 99-system/templates/skill.md"
        yield report("skill-incomplete", message, path)


def _all_findings(note: Note) -> list[Finding]:
    return [*check_note(note.masked), *check_secrets(note)]


CHECKS = findings_database(_all_findings, version=3)
