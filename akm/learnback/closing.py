"""Closing a failure. A record alone never does: its cause must have changed."""

import contextlib
import re
from dataclasses import dataclass

from akm.blindtest.results import CHECK, checks_of, past_results
from akm.changes.transaction import Consent, Receipt
from akm.drift.audit import audit_with
from akm.errors import AkmError, RefusedError
from akm.learnback.failures import (
    LEARN_BACK,
    give_prevention,
    section,
    set_prevention,
    subject_of,
    with_section_extended,
)
from akm.learnback.fingerprints import ADAPTERS, lines_added, may_quote, what_changed
from akm.routing.authority import refuse_a_group
from akm.secrets import refuse_secrets
from akm.validation.accepted import since_init
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.lessons import prevention_of
from akm.vault.note import Note
from akm.vault.settings import LANGUAGES
from akm.vault.template import phrase
from akm.vault.vault import Vault

AUDIT = "audit"


@dataclass(frozen=True)
class Closed:
    path: str
    what_changed: list[str]
    prevention: str | None = None


def learn_close(
    vault: Vault,
    reference: str,
    evidence: str | None,
    consent: Consent,
    prevention: str | None = None,
) -> tuple[Closed, Receipt]:
    refuse_secrets("the evidence", evidence, prevention)

    def plan(edit: VaultEdit) -> Closed:
        address = edit.catalog.find(reference)
        refuse_a_group(edit, address)
        note = edit.note(address.path)
        closed = _close(edit, note, (evidence or "").strip(), (prevention or "").strip())
        return closed if vault.hears(note.path) else Closed(note.path, [])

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


def _close(edit: VaultEdit, note: Note, evidence: str, prevention: str = "") -> Closed:
    if note.get("akmStatus") == "closed":
        if prevention:
            give_prevention(edit, note.path, prevention)
            edit.log("Set a prevention", Address(note.path))
        return Closed(note.path, [], prevention or None)
    if note.get("akmStatus") != "open":
        raise AkmError(
            "not-a-failure", f"{note.path} is not an open failure. See `akm learn list`."
        )
    targets, subject = note.get_list("akmTargets"), subject_of(edit, note)
    pairs = list(zip(targets, note.get_list("akmBaseline"), strict=False))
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
    if prevention and not check:  # what a check found is nothing that a session could avoid
        give_prevention(edit, note.path, prevention)
    elif not check and (prevention := _prevention_from(edit, note, pairs)):
        set_prevention(edit, note.path, prevention)
    edit.set_fields(note.path, {"akmStatus": "closed", "akmBaseline": None})
    edit.log("Closed Learn Back", Address(note.path))
    return Closed(note.path, changes, prevention or None)


def _prevention_from(edit: VaultEdit, note: Note, baselines: list[tuple[str, str]]) -> str:
    """The one that it has, or else what was added to the document that it names, or its own words."""
    stated, language = section(note, "prevention"), edit.vault.settings.language
    if stated and stated not in (phrase(each, "unknown") for each in LANGUAGES):
        return stated.partition("\n")[0]
    subject = subject_of(edit, note)
    baselines = [each for each in baselines if may_quote(edit, each[0], subject)]
    added = (
        line for target, before in baselines for line in lines_added(edit, target, subject, before)
    )
    notes = ", ".join(target for target, _ in baselines if target.startswith("[["))
    said = " ".join(
        dict.fromkeys(
            line for line in added if not re.match(r"(?:description|akm\w+|title|tags): ", line)
        )
    )
    follow = phrase(language, "follow", notes=notes) if notes else ""
    return f"{said} {follow}".strip() or prevention_of(note)


def _check_fails(edit: VaultEdit, note: Note) -> str | None:
    check = note.get("akmCheck")
    if check.startswith(CHECK):
        runtime = check.removeprefix(CHECK).partition(" ")[0]
        latest = next((r for r in past_results(edit.catalog) if check in checks_of(r)), None)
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
