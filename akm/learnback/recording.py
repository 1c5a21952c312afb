"""Keeping what the checks found, and opening Learn Back for it."""

import hashlib
from collections.abc import Callable
from fnmatch import fnmatch
from pathlib import Path

from akm.blindtest.results import Outcome, checks_of, write_result
from akm.changes.transaction import Consent, Receipt
from akm.config import tilde
from akm.findings import CAUSES, Cause, Finding
from akm.learnback.closing import AUDIT, close_mended
from akm.learnback.discretion import Discretion
from akm.learnback.failures import Occurrence, open_failure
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
_LISTED = 50  # findings or targets in one note
_RECENT_AUDITS = 20  # the latest is among so many that are last by name
_DIGEST_LENGTH = 12


def record_audit(
    vault: Vault, findings: list[Finding], consent: Consent
) -> tuple[list[Finding], Receipt]:
    """Writes a note if the findings have changed, and opens a failure for each cause of errors.

    Returns the errors that the last recorded audit did not have.
    """
    # Recording opens failures, which must not make the next audit look changed.
    counted = [
        finding
        for finding in since_init(vault, findings)
        if finding.severity != "info" and finding.code != "learn-back-open"
    ]
    errors = _errors_among(counted)

    def plan(edit: VaultEdit) -> None:
        discretion = Discretion(edit)
        if _latest_digest(edit) != _digest_of(counted):
            _write_audit(edit, counted, discretion)
        for cause, own in _by_cause(errors).items():
            text = listed(own, discretion.censored)
            targets = [discretion.target_of(finding) for finding in own]
            named = list(dict.fromkeys(filter(None, targets)))[:_LISTED]
            title = f"The audit found errors: {cause}"
            open_failure(edit, Occurrence(text, cause, named, check=AUDIT, title=title))

    _, receipt = edit_vault(vault, consent, plan)
    known = last_audit_errors(vault.root)
    if not consent.dry_run:
        remember_errors(vault.root, errors)
    return [finding for finding in errors if finding.fingerprint not in known], receipt


def _digest_of(findings: list[Finding]) -> str:
    """Gives a short hash that is the same for the same findings, in whatever order."""
    fingerprints = sorted(finding.fingerprint for finding in findings)
    return hashlib.sha256(str(fingerprints).encode()).hexdigest()[:_DIGEST_LENGTH]


def _latest_digest(edit: VaultEdit) -> str | None:
    """Returns the digest of the findings in the last audit that was recorded, if there is one."""
    paths = [note.path for note in edit.catalog.notes(type="audit")]
    own = [path for path in paths if fnmatch(path, f"{_AUDITS}/*-audit*")]
    recent = [edit.note(path) for path in own[-_RECENT_AUDITS:]]
    if not recent:
        return None
    return max(recent, key=lambda note: note.get("akmTime")).get("akmFindings")


def _write_audit(edit: VaultEdit, findings: list[Finding], discretion: Discretion) -> None:
    """Plans the note that records today's findings."""
    errors = len(_errors_among(findings))
    summary = f"Audit of {edit.today}: {errors} errors, {len(findings) - errors} warnings."
    fields = edit.fields(summary, "audit", "unverified")
    fields |= {"akmTime": edit.now, "akmFindings": _digest_of(findings)}
    text = f"{render(fields)}\n{summary}\n\n{listed(findings, discretion.censored)}"
    path = edit.new_path(_AUDITS, f"{edit.today} audit")
    edit.create(path, text.rstrip() + "\n")
    edit.log("Recorded an audit", Address(path))


def remember_errors(root: Path, errors: list[Finding]) -> None:
    """Keeps the fingerprints of these errors, so that the next audit can tell which are new."""
    fingerprints = [finding.fingerprint for finding in errors]
    records.last_audit().write({"vault": records.key_of(root), "errors": fingerprints})


def record_blind_test(
    vault: Vault, outcome: Outcome, consent: Consent
) -> tuple[str | None, Receipt]:
    """Writes a note of a blind test, and opens or closes failures by its result.

    A test that could not run is not recorded. A control is, and opens nothing.
    """
    if outcome.verdict == "not_checked":
        return None, Receipt(dry_run=consent.dry_run)
    checks = checks_of(outcome)
    findings: list[Finding] = []
    for task in outcome.tasks:
        findings += task.findings

    def plan(edit: VaultEdit) -> str:
        path = write_result(edit, outcome, listed(findings))
        if not outcome.control:
            _open_blind_test_failures(edit, _errors_among(findings), checks[-1])
        return path

    path, receipt = edit_vault(vault, consent, plan)
    if outcome.verdict == "pass" and not consent.dry_run:
        for check in checks:
            close_mended(vault, check, consent)
    return path, receipt


def _open_blind_test_failures(edit: VaultEdit, errors: list[Finding], check: str) -> None:
    """Opens one failure for each runtime and cause among the errors."""
    for runtime in dict.fromkeys(finding.runtime for finding in errors):
        of_runtime = [finding for finding in errors if finding.runtime == runtime]
        for cause, own in _by_cause(of_runtime).items():
            title = f"{runtime} failed the blind test: {cause}"
            open_failure(edit, Occurrence(listed(own), cause, [], check=check, title=title))


def listed(findings: list[Finding], censored: Callable[[Finding], Finding] | None = None) -> str:
    """Writes the first findings as a Markdown list, and counts the rest."""
    shown = findings[:_LISTED]
    if censored:
        shown = [censored(finding) for finding in shown]
    lines = [_bullet_for(finding) for finding in shown]
    if len(findings) > _LISTED:
        lines.append(f"- … and {len(findings) - _LISTED} more")
    return "\n".join(lines)


def _bullet_for(finding: Finding) -> str:
    """Writes a finding as code, so that a broken link in it is not a broken link of the note."""
    places = []
    if finding.runtime:
        places.append(finding.runtime)
    if finding.path:
        places.append(tilde(finding.path))
    text = finding.message
    if places:
        text = f"{' '.join(places)}: {text}"
    one_line = " ".join(mask(text).split()).replace("`", "'")
    return f"- {finding.code}: `{one_line}`"


def _errors_among(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def _by_cause(findings: list[Finding]) -> dict[Cause, list[Finding]]:
    """Groups the findings by the layer that must change. Those without a cause are left out."""
    groups = {}
    for cause in CAUSES:
        own = [finding for finding in findings if finding.cause == cause]
        if own:
            groups[cause] = own
    return groups
