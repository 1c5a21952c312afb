"""Closing a failure. A record alone never does: its cause must have changed."""

import re
from contextlib import suppress
from dataclasses import dataclass

from akm.blindtest.results import CHECK, checks_of, past_results
from akm.changes.transaction import Consent, Receipt
from akm.drift.audit import audit_with
from akm.errors import AkmError, RefusedError
from akm.learnback.failure_note import (
    LEARN_BACK,
    add_to_section,
    give_prevention,
    set_prevention,
    stated_prevention,
)
from akm.learnback.fingerprints import (
    baselines_of,
    in_words,
    lines_added,
    may_quote,
    scope_of,
    what_changed,
)
from akm.learnback.quieting import close_record, has_changed
from akm.learnback.repeat_record import MENDED_ON, RepeatRecord, is_repeat_record
from akm.learnback.saved_rules import mark_of, rules_saved_for
from akm.routing.authority import refuse_a_group
from akm.secrets import refuse_secrets
from akm.validation.accepted import since_init
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.note import Note
from akm.vault.template import phrase
from akm.vault.vault import Vault

AUDIT = "audit"

_HEADER_LINE = re.compile(r"(?:description|akm\w+|title|tags): ")


@dataclass(frozen=True)
class Closed:
    """A failure that was closed, with what had changed and the line that sessions now get."""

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
    """Closes the failure that `reference` names, as a change of its own."""

    def plan(edit: VaultEdit) -> Closed:
        return plan_closing(edit, reference, evidence or "", prevention or "")

    return edit_vault(vault, consent, plan)


def plan_closing(edit: VaultEdit, reference: str, evidence: str, prevention: str = "") -> Closed:
    """Plans the closing of a failure. Of one that is closed already, it only sets the prevention."""
    refuse_secrets("the evidence", evidence, prevention)
    address = edit.catalog.find(reference)
    refuse_a_group(edit, address)
    note = edit.note(address.path)
    if is_repeat_record(note):
        closed = _close_repeat(edit, RepeatRecord(note))
    elif note.get("akmStatus") == "open":
        closed = _close(edit, note, evidence.strip(), prevention.strip())
    elif note.get("akmStatus") == "closed":
        closed = _replace_prevention(edit, note, prevention.strip())
    else:
        raise AkmError(
            "not-a-failure", f"{note.path} is not an open failure. See `akm learn list`."
        )
    if not edit.vault.hears(note.path):
        return Closed(note.path, [])
    return closed


def close_mended(vault: Vault, check: str, consent: Consent) -> list[Closed]:
    """Closes the failures that this check opened, where the cause has changed and the check passes."""

    def plan(edit: VaultEdit) -> list[Closed]:
        closed = []
        for note in map(edit.note, edit.catalog.open_failures()):
            if note.get("akmCheck") == check:
                with suppress(RefusedError):
                    closed.append(_close(edit, note, evidence="", prevention=""))
        return closed

    return edit_vault(vault, consent, plan)[0]


def what_mended(edit: VaultEdit, failure: Note) -> list[str]:
    """Says, in a line each, what has changed in a failure's cause, and which rules were saved for it."""
    scope = scope_of(edit, failure)
    changes = [
        what_changed(edit, target, scope, baseline)
        for target, baseline in baselines_of(failure).items()
    ]
    for rule in rules_saved_for(edit, failure):
        changes.append(f"a rule against it was saved on {rule.date} (`{mark_of(rule)}`)")
    return [change for change in changes if change]


def _close(edit: VaultEdit, failure: Note, evidence: str, prevention: str) -> Closed:
    """Closes an open failure, and writes down what changed and how that is known."""
    changes = what_mended(edit, failure)
    if not changes:
        raise RefusedError("cause-unchanged", f"{failure.path} stays open: {_what_to_do(failure)}")
    _refuse_without_proof(edit, failure, evidence)

    check = failure.get("akmCheck")
    language = edit.vault.settings.language
    proof = (evidence or f"`akm {check}`").replace("\n", "\n  ")
    bullets = [f"- {line}" for line in (*changes, f"{phrase(language, 'evidence')}: {proof}")]
    record = "\n".join([phrase(language, "closed", date=edit.today), "", *bullets])
    add_to_section(edit, failure.path, LEARN_BACK, record)
    if not check:  # what a check found is nothing that a session could avoid
        prevention = _settle_prevention(edit, failure, prevention)
    edit.set_fields(failure.path, {"akmStatus": "closed", "akmBaseline": None})
    edit.log("Closed Learn Back", Address(failure.path))
    return Closed(failure.path, changes, prevention or None)


def _close_repeat(edit: VaultEdit, record: RepeatRecord) -> Closed:
    """Closes the record of a repeated rule whose cause has changed, without the wait for quiet."""
    path = record.note.path
    if not record.is_open:
        return Closed(path, [])
    if not has_changed(record, edit.catalog):
        message = f"{path} stays open: its rule has not changed. See `akm corrections list`."
        raise RefusedError("cause-unchanged", message)
    close_record(edit, record, record.note.get(MENDED_ON) or edit.today)
    return Closed(path, ["the rule, or how it reaches a session, changed"])


def _replace_prevention(edit: VaultEdit, failure: Note, prevention: str) -> Closed:
    """Gives a closed failure another prevention, if there is one."""
    if prevention:
        give_prevention(edit, failure.path, prevention)
        edit.log("Set a prevention", Address(failure.path))
    return Closed(failure.path, [], prevention or None)


def _what_to_do(failure: Note) -> str:
    """Tells the caller what must happen before a failure can be closed."""
    targets = failure.get_list("akmTargets")
    if not targets:
        return "it does not say what must change. Say that with `akm learn open --again`."
    return (
        f"its cause has not changed. Change {in_words(targets)}. Dates, white space "
        "and lines about other notes do not count."
    )


def _refuse_without_proof(edit: VaultEdit, failure: Note, evidence: str) -> None:
    """Refuses unless the check that opened a failure passes. With no check, it takes evidence."""
    check = failure.get("akmCheck")
    if check:
        obstacle = _why_the_check_fails(edit, failure)
        if obstacle:
            message = f"{failure.path} stays open: {obstacle}. Run `akm {check}`."
            raise RefusedError("check-fails", message)
    elif not evidence:
        message = f"{failure.path} stays open. Say how you know that it is mended: --evidence TEXT."
        raise RefusedError("evidence-required", message)


def _settle_prevention(edit: VaultEdit, failure: Note, given: str) -> str:
    """Sets the prevention that was given, or else one from the note or the change, and returns it."""
    if given:
        give_prevention(edit, failure.path, given)
        return given
    stated = stated_prevention(failure).partition("\n")[0]
    found = stated or _prevention_from_the_change(edit, failure)
    if found:
        set_prevention(edit, failure.path, found)
    return found


def _prevention_from_the_change(edit: VaultEdit, failure: Note) -> str:
    """Words a prevention from what was added to the documents that a failure names."""
    scope = scope_of(edit, failure)
    documents = []
    added = []
    for target, baseline in baselines_of(failure).items():
        if may_quote(edit, target, scope):
            documents.append(target)
            added += lines_added(edit, target, scope, baseline)
    if not documents:
        return ""
    sentences = [line for line in dict.fromkeys(added) if not _HEADER_LINE.match(line)]
    follow = phrase(edit.vault.settings.language, "follow", notes=", ".join(documents))
    return " ".join([*sentences, follow]).strip()


def _why_the_check_fails(edit: VaultEdit, failure: Note) -> str | None:
    """Says why the check that opened a failure does not pass yet. Returns None if it passes."""
    if failure.get("akmCheck").startswith(CHECK):
        return _why_the_blind_test_fails(edit, failure)
    audit = audit_with(edit.catalog, edit.changes, with_proof=False)
    for finding in since_init(edit.vault, audit.findings):
        if finding.severity == "error" and finding.cause == failure.get("akmCause"):
            return f"the audit still finds {finding.code}"
    return None


def _why_the_blind_test_fails(edit: VaultEdit, failure: Note) -> str | None:
    """Says that the runtime has not passed a blind test since it failed. Returns None if it has."""
    check = failure.get("akmCheck")
    results = (result for result in past_results(edit.catalog) if check in checks_of(result))
    latest = next(results, None)
    if latest and latest.verdict == "pass" and latest.time > failure.get("akmLastSeen"):
        return None
    runtime = check.removeprefix(CHECK).partition(" ")[0]
    return f"{runtime} has not passed a blind test since"
