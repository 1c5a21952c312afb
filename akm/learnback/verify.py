"""`akm verify`: a verdict on a note, with its evidence."""

from dataclasses import dataclass

from akm.changes.transaction import Consent, Receipt
from akm.findings import Cause
from akm.learnback.claims import keep_ledger, latest_ledger
from akm.learnback.failures import Reported, open_failure, standing_beside
from akm.routing.archive import find_movable
from akm.routing.authority import refuse_a_group
from akm.routing.request import Request
from akm.routing.route import admitted
from akm.text.frontmatter import Value, render
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import LAYERS
from akm.vault.note import Note
from akm.vault.standing import fields_for
from akm.vault.template import phrase
from akm.vault.trust import ADDED_SINCE, FAILED_ON, PASSED_BY, is_trusted
from akm.vault.vault import Vault

_CAUSES: dict[str, Cause] = {
    "procedure": "procedure",
    "context": "context",
    "operational-memory": "memory",
    "evaluation": "rubric",
}


@dataclass(frozen=True)
class Judgement:
    """`by` is the agent that gives it, and empty for the user."""

    verdict: str
    evidence: str
    by: str = ""
    tier: int | None = None
    claims: str | None = None


@dataclass(frozen=True)
class Verified:
    path: str
    note: str
    verdict: str
    trust: str
    failure: str | None
    by: str | None
    ledger: str | None


def verify(
    vault: Vault, reference: str, judgement: Judgement, consent: Consent
) -> tuple[Verified, Receipt]:
    return edit_vault(vault, consent, lambda edit: record_verdict(edit, reference, judgement))


def record_verdict(edit: VaultEdit, reference: str, judgement: Judgement) -> Verified:
    evidence, verdict = admitted(Request(judgement.evidence)).text.strip(), judgement.verdict
    note = edit.note(find_movable(edit, reference).path)
    refuse_a_group(edit, Address(note.path))
    link, title = edit.link(Address(note.path)), f"{verdict.upper()}: {note.stem}"
    standing = standing_beside(edit, [link])._replace(project=note.project)
    has_ledger = judgement.tier == 3 or judgement.claims or latest_ledger(edit, note)
    ledger = keep_ledger(edit, note, judgement.claims, verdict) if has_ledger else None
    links = " · ".join([link, *([edit.link(Address(ledger))] if ledger else [])])
    path = edit.new_path(
        LAYERS["evaluation"].folder_for("verification"), f"{edit.today} verify {note.stem}"
    )
    fields = edit.fields(title, "verification", "unverified") | {
        "akmVerdict": verdict.upper(),
        "akmTier": "3" if ledger else None if judgement.tier is None else str(judgement.tier),
        "akmBy": judgement.by or None,
        "akmProject": note.project or None,
        **fields_for(standing, judgement.by),
    }
    heading = phrase(edit.vault.settings.language, "evidence")
    edit.create(path, f"{render(fields)}\n# {title}\n\n{links}\n\n## {heading}\n\n{evidence}\n")
    edit.log(f"Verified, {verdict.upper()}", Address(path))
    failure = None
    if verdict.startswith("pass") and (raised := _after_a_pass(note, judgement.by)):
        edit.set_fields(note.path, raised | {"date modified": edit.today})
    elif verdict == "fail":
        if note.header.end and not note.header.problem:
            edit.set_fields(note.path, {FAILED_ON: edit.today})
        cause = _CAUSES.get(note.layer, "knowledge")
        failure = open_failure(edit, evidence, cause, [link], Reported(standing, judgement.by)).path
    trust = edit.note(note.path).get("trustLevel")
    return Verified(path, note.path, verdict, trust, failure, judgement.by or None, ledger)


def _after_a_pass(note: Note, by: str) -> dict[str, Value]:
    if note.get("trustLevel") in ("draft", "raw", "unverified") or (
        is_trusted(note) and note.get(FAILED_ON)
    ):
        trust = note.get("trustLevel") if is_trusted(note) else "reviewed"
        return {"trustLevel": trust, PASSED_BY: by or None, ADDED_SINCE: None, FAILED_ON: None}
    return {PASSED_BY: None} if note.get(PASSED_BY) and not by else {}
