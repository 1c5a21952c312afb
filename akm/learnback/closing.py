"""Closing a failure. A record alone never does: its cause must have changed."""

import contextlib
from dataclasses import dataclass

from akm.blindtest.results import past_results
from akm.changes.transaction import Consent, Receipt
from akm.drift.audit import audit_with
from akm.errors import AkmError, RefusedError
from akm.learnback.failures import LEARN_BACK, subject_of, with_section_extended
from akm.learnback.fingerprints import ADAPTERS, what_changed
from akm.text.secrets import refuse_secrets
from akm.validation.accepted import since_init
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.note import Note
from akm.vault.template import phrase
from akm.vault.vault import Vault

AUDIT = "audit"
BLIND_TEST = "blind-test run "


@dataclass(frozen=True)
class Closed:
    path: str
    what_changed: list[str]


def learn_close(
    vault: Vault, reference: str, evidence: str | None, consent: Consent
) -> tuple[Closed, Receipt]:
    refuse_secrets("the evidence", evidence)

    def plan(edit: VaultEdit) -> Closed:
        return _close(edit, edit.note(edit.catalog.find(reference).path), (evidence or "").strip())

    return edit_vault(vault, consent, plan)


def close_mended(vault: Vault, check: str, consent: Consent) -> list[Closed]:
    """Close what this check opened, where its cause has changed and the check passes now."""

    def plan(edit: VaultEdit) -> list[Closed]:
        closed = []
        for note in map(edit.note, edit.catalog.open_failures()):
            if note.get("akmCheck") == check:
                with contextlib.suppress(RefusedError):
                    closed.append(_close(edit, note, ""))
        return closed

    return edit_vault(vault, consent, plan)[0]


def _close(edit: VaultEdit, note: Note, evidence: str) -> Closed:
    if note.get("akmStatus") == "closed":
        return Closed(note.path, [])
    if note.get("akmStatus") != "open":
        raise AkmError(
            "not-a-failure", f"{note.path} is not an open failure. See `akm learn list`."
        )
    targets, subject = note.get_list("akmTargets"), subject_of(edit, note)
    pairs = zip(targets, note.get_list("akmBaseline"), strict=False)
    changes = [
        change
        for target, before in pairs
        if (change := what_changed(edit, target, subject, before))
    ]
    if not changes:
        names = ", ".join("an adapter" if target == ADAPTERS else target for target in targets)
        raise RefusedError(
            "cause-unchanged",
            f"{note.path} stays open: its cause has not changed. Change {names}; dates, white space "
            "and lines about other notes do not count.",
        )
    check = note.get("akmCheck")
    if obstacle := _check_fails(edit, note) if check else None:
        raise RefusedError("check-fails", f"{note.path} stays open: {obstacle}. Run `akm {check}`.")
    if not check and not evidence:
        raise RefusedError(
            "evidence-required",
            f"{note.path} stays open. Say how you know that it is mended: --evidence TEXT.",
        )

    language = edit.vault.settings.language
    proof = f"{phrase(language, 'evidence')}: {evidence or f'`akm {check}`'}".replace("\n", "\n  ")
    record = (
        phrase(language, "closed", date=edit.today)
        + "\n"
        + "".join(f"\n- {c}" for c in (*changes, proof))
    )
    edit.revise(note.path, with_section_extended(note, edit.text(note.path), LEARN_BACK, record))
    edit.set_fields(note.path, {"akmStatus": "closed", "akmBaseline": None})
    edit.log("Closed Learn Back", Address(note.path))
    return Closed(note.path, changes)


def _check_fails(edit: VaultEdit, note: Note) -> str | None:
    check = note.get("akmCheck")
    if check.startswith(BLIND_TEST):
        runtime = check.removeprefix(BLIND_TEST)
        latest = next((r for r in past_results(edit.catalog) if r.runtime == runtime), None)
        passed = (
            latest is not None
            and latest.verdict == "pass"
            and latest.time > note.get("akmLastSeen")
        )
        return None if passed else f"{runtime} has not passed a blind test since"
    findings = since_init(
        edit.vault, audit_with(edit.catalog, edit.changes, with_proof=False).findings
    )
    left = [f.code for f in findings if f.severity == "error" and f.cause == note.get("akmCause")]
    return f"the audit still finds {left[0]}" if left else None
