"""Keeping what the checks found, and opening Learn Back for it."""

import hashlib
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from akm.blindtest.results import Outcome, checks_of, write_result
from akm.changes.transaction import Consent, Receipt
from akm.config import tilde
from akm.findings import CAUSES, Finding
from akm.learnback.closing import AUDIT, close_mended
from akm.learnback.failures import open_failure
from akm.secrets import mask
from akm.store import records
from akm.store.lookups import last_audit_errors
from akm.text.frontmatter import render
from akm.validation.accepted import since_init
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import LAYERS
from akm.vault.vault import Vault

_AUDITS = LAYERS["evaluation"].folder_for("audit")
_LISTED = 50


def record_audit(
    vault: Vault, findings: list[Finding], consent: Consent
) -> tuple[list[Finding], Receipt]:
    """Returns the errors that the last recorded audit did not have."""
    # Recording opens failures, which must not make the next audit look changed.
    counted = [
        f
        for f in since_init(vault, findings)
        if f.severity != "info" and f.code != "learn-back-open"
    ]
    errors = [finding for finding in counted if finding.severity == "error"]
    digest = hashlib.sha256(str(sorted(f.fingerprint for f in counted)).encode()).hexdigest()[:12]

    def plan(edit: VaultEdit) -> None:
        earlier = [
            n for n in edit.catalog.notes(type="audit") if fnmatch(n.path, f"{_AUDITS}/*-audit*")
        ]
        notes = [edit.note(entry.path) for entry in earlier[-20:]]
        latest = max(notes, key=lambda note: note.get("akmTime"), default=None)
        if latest is None or latest.get("akmFindings") != digest:
            summary = f"Audit of {edit.today}: {len(errors)} errors, {len(counted) - len(errors)} warnings."
            fields = edit.fields(summary, "audit", "unverified") | {
                "akmTime": edit.now,
                "akmFindings": digest,
            }
            path = edit.new_path(_AUDITS, f"{edit.today} audit")
            edit.create(path, f"{render(fields)}\n{summary}\n\n{listed(counted)}".rstrip() + "\n")
            edit.log("Recorded an audit", Address(path))
        _open_for(edit, errors, AUDIT, "The audit found errors")

    receipt = edit_vault(vault, consent, plan)[1]
    known = last_audit_errors(vault.root)
    if not consent.dry_run:
        remember_errors(vault.root, errors)
    return [finding for finding in errors if finding.fingerprint not in known], receipt


def remember_errors(root: Path, errors: list[Finding]) -> None:
    fingerprints = [finding.fingerprint for finding in errors]
    records.last_audit().write({"vault": records.key_of(root), "errors": fingerprints})


def record_blind_test(
    vault: Vault, outcome: Outcome, consent: Consent
) -> tuple[str | None, Receipt]:
    """A test that could not run is no result. A control is kept, and opens nothing."""
    if outcome.verdict == "not_checked":
        return None, Receipt(dry_run=consent.dry_run)
    checks = checks_of(outcome)

    def plan(edit: VaultEdit) -> str:
        findings = [finding for task in outcome.tasks for finding in task.findings]
        path = write_result(edit, outcome, listed(findings))
        if not outcome.control:
            errors = [finding for finding in findings if finding.severity == "error"]
            for runtime in dict.fromkeys(finding.runtime for finding in errors):
                own = [finding for finding in errors if finding.runtime == runtime]
                _open_for(edit, own, checks[-1], f"{runtime} failed the blind test")
        return path

    path, receipt = edit_vault(vault, consent, plan)
    if outcome.verdict == "pass" and not consent.dry_run:
        for check in checks:
            close_mended(vault, check, consent)
    return path, receipt


def listed(findings: list[Finding]) -> str:
    """As code, so that a broken link which is quoted here is not a broken link of this note."""

    def line(finding: Finding) -> str:
        place = " ".join(filter(None, [finding.runtime, finding.path and tilde(finding.path)]))
        text = " ".join(mask(f"{place}: {finding.message}" if place else finding.message).split())
        return f"- {finding.code}: `{text.replace('`', chr(39))}`"

    more = [f"- … and {len(findings) - _LISTED} more"] if len(findings) > _LISTED else []
    return "\n".join([*map(line, findings[:_LISTED]), *more])


def _open_for(edit: VaultEdit, errors: list[Finding], check: str, title: str) -> None:
    for cause in CAUSES:
        if own := [finding for finding in errors if finding.cause == cause]:
            named = _targets(own) if check == AUDIT else []
            open_failure(edit, listed(own), cause, named, check=check, title=f"{title}: {cause}")


def _targets(findings: Iterable[Finding]) -> list[str]:
    return list(dict.fromkeys(tilde(finding.path) for finding in findings if finding.path))[
        :_LISTED
    ]
