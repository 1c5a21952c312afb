"""`akm verify`: a verdict on a note, with its evidence."""

from dataclasses import dataclass

from akm.changes.transaction import Consent, Receipt
from akm.findings import Cause
from akm.learnback.claims import keep_ledger, latest_ledger
from akm.learnback.failures import Occurrence, open_failure, standing_beside
from akm.routing.archive import find_movable
from akm.routing.authority import refuse_a_group
from akm.routing.request import Request
from akm.routing.route import admitted
from akm.text.frontmatter import Value, render
from akm.vault.audience import Standing
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import LAYERS
from akm.vault.note import Note
from akm.vault.standing import fields_for
from akm.vault.template import phrase
from akm.vault.trust import ADDED_SINCE, FAILED_ON, PASSED_BY, is_trusted
from akm.vault.vault import Vault

_TIER_WITH_A_LEDGER = 3
_VERIFICATIONS = LAYERS["evaluation"].folder_for("verification")
_CAUSE_BY_LAYER: dict[str, Cause] = {
    "procedure": "procedure",
    "context": "context",
    "operational-memory": "memory",
    "evaluation": "rubric",
}


@dataclass(frozen=True)
class Judgement:
    """A verdict with its evidence. `by` is the agent that gives it, and empty for the user."""

    verdict: str
    evidence: str
    by: str = ""
    tier: int | None = None
    claims: str | None = None


@dataclass(frozen=True)
class Verified:
    """A recorded verdict. `path` is its own note, and `note` the one that was judged."""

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
    """Records a verdict on the note that `reference` names, as a change of its own."""
    return edit_vault(vault, consent, lambda edit: record_verdict(edit, reference, judgement))


def record_verdict(edit: VaultEdit, reference: str, judgement: Judgement) -> Verified:
    """Plans the record of a verdict. A pass raises the note's trust, and a fail opens a failure."""
    evidence = admitted(Request(judgement.evidence)).text.strip()
    note = edit.note(find_movable(edit, reference).path)
    refuse_a_group(edit, Address(note.path))
    link = edit.link(Address(note.path))
    standing = standing_beside(edit, [link])._replace(project=note.project)
    ledger = None
    if judgement.tier == _TIER_WITH_A_LEDGER or judgement.claims or latest_ledger(edit, note):
        ledger = keep_ledger(edit, note, judgement.claims, judgement.verdict)
    path = _write_record(edit, note, judgement, evidence, standing, ledger)

    failure = None
    if judgement.verdict.startswith("pass"):
        fields = _fields_after_a_pass(note, judgement.by)
        if fields:
            edit.set_fields(note.path, fields | {"date modified": edit.today})
    elif judgement.verdict == "fail":
        if note.header.end and not note.header.problem:
            edit.set_fields(note.path, {FAILED_ON: edit.today})
        cause = _CAUSE_BY_LAYER.get(note.layer, "knowledge")
        failure = open_failure(
            edit, Occurrence(evidence, cause, [link], standing, judgement.by)
        ).path
    trust = edit.note(note.path).get("trustLevel")
    return Verified(
        path, note.path, judgement.verdict, trust, failure, judgement.by or None, ledger
    )


def _write_record(
    edit: VaultEdit,
    note: Note,
    judgement: Judgement,
    evidence: str,
    standing: Standing,
    ledger: str | None,
) -> str:
    """Writes the note that holds a verdict and its evidence, and returns its path."""
    verdict = judgement.verdict.upper()
    title = f"{verdict}: {note.stem}"
    links = edit.link(Address(note.path))
    tier = judgement.tier
    if ledger:
        links += f" · {edit.link(Address(ledger))}"
        tier = _TIER_WITH_A_LEDGER
    fields = edit.fields(title, "verification", "unverified") | {
        "akmVerdict": verdict,
        "akmTier": None if tier is None else str(tier),
        "akmBy": judgement.by or None,
        "akmProject": note.project or None,
        **fields_for(standing, judgement.by),
    }
    heading = phrase(edit.vault.settings.language, "evidence")
    path = edit.new_path(_VERIFICATIONS, f"{edit.today} verify {note.stem}")
    edit.create(path, f"{render(fields)}\n# {title}\n\n{links}\n\n## {heading}\n\n{evidence}\n")
    edit.log(f"Verified, {verdict}", Address(path))
    return path


def _fields_after_a_pass(note: Note, by: str) -> dict[str, Value]:
    """Lists the fields that a pass changes. It never lowers trust, and the user's replaces an agent's."""
    passed: dict[str, Value] = {PASSED_BY: by or None, ADDED_SINCE: None, FAILED_ON: None}
    if note.get("trustLevel") in ("draft", "raw", "unverified"):
        return {"trustLevel": "reviewed", **passed}
    if is_trusted(note) and note.get(FAILED_ON):
        return passed
    if note.get(PASSED_BY) and not by:
        return {PASSED_BY: None}
    return {}
