"""Mends the findings that have one right answer, and touches no other line."""

import os
from datetime import date

from akm.findings import Finding
from akm.text.links import Link, retarget
from akm.validation.header_repairs import header_repairs
from akm.validation.overheard import unpin_overheard
from akm.vault.edit import VaultEdit
from akm.vault.lists import INDEX_FILES


def repair(edit: VaultEdit, findings: list[Finding]) -> None:
    """Plans the repair of each finding that has one right answer.

    A note with a secret in it waits, because the gate would refuse the whole change for it.
    """
    with_secrets = {finding.path for finding in findings if finding.code == "secret"}
    with_secrets |= edit.catalog.listing.secret_names

    def paths(*codes: str) -> list[str]:
        found = {finding.path for finding in findings if finding.code in codes}
        return sorted(filter(None, found - with_secrets))

    for path in paths("link-alias"):
        _link_by_name(edit, path)
    for path in paths("schema", "frontmatter-missing"):
        saved = date.fromtimestamp(os.stat(edit.vault.root / path).st_mtime).isoformat()
        fields = header_repairs(edit.note(path), saved)
        if fields:
            edit.set_fields(path, fields)
    for file in paths("index-stale", "overheard"):
        if file in INDEX_FILES:
            edit.index.drop(file, _lines_to_drop(findings, file))
    if paths("overheard"):
        unpin_overheard(edit)
    for path in paths("index-missing"):
        edit.list_in_index(path)


def _lines_to_drop(findings: list[Finding], file: str) -> set[int]:
    """Picks the lines of an index file that have no note, or that akm wrote and must not stay."""
    wrong = [each for each in findings if each.code in ("index-stale", "overheard") and each.fix]
    return {each.line for each in wrong if each.path == file and each.line}


def _link_by_name(edit: VaultEdit, path: str) -> None:
    """Points a note's links that name an alias or a title at the file, and keeps their wording."""

    def by_name(link: Link) -> str | None:
        found = edit.catalog.resolve(link.target, path)
        if not link.wiki or len(found) != 1 or edit.catalog.files.resolve(link.target, path):
            return None
        return edit.catalog.link_target(found[0])

    edit.write(path, retarget(edit.text(path), by_name, keep_wording=lambda link: True))
