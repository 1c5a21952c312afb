"""`akm verify`: a verdict on a note, with its evidence."""

from dataclasses import dataclass

from akm.changes.transaction import Consent, Receipt
from akm.findings import Cause
from akm.learnback.failures import open_failure
from akm.routing.archive import find_movable
from akm.routing.request import Request
from akm.routing.route import admitted
from akm.text.frontmatter import render
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import LAYERS
from akm.vault.template import phrase
from akm.vault.vault import Vault

VERDICTS = ("pass", "pass_with_note", "hold", "fail", "not_tested")

_CAUSES: dict[str, Cause] = {
    "procedure": "procedure",
    "context": "context",
    "operational-memory": "memory",
    "evaluation": "rubric",
}


@dataclass(frozen=True)
class Verified:
    path: str
    note: str
    verdict: str
    trust: str
    failure: str | None


def verify(
    vault: Vault, reference: str, verdict: str, evidence: str, consent: Consent
) -> tuple[Verified, Receipt]:
    evidence = admitted(Request(evidence)).text.strip()

    def plan(edit: VaultEdit) -> Verified:
        note = edit.note(find_movable(edit, reference).path)
        link, trust = edit.link(Address(note.path)), note.get("trustLevel")
        title = f"{verdict.upper()}: {note.stem}"
        path = edit.new_path(
            LAYERS["evaluation"].folder_for("verification"), f"{edit.today} verify {note.stem}"
        )
        fields = edit.fields(title, "verification", "unverified") | {"akmVerdict": verdict.upper()}
        heading = phrase(vault.settings.language, "evidence")
        edit.create(path, f"{render(fields)}\n# {title}\n\n{link}\n\n## {heading}\n\n{evidence}\n")
        edit.log(f"Verified, {verdict.upper()}", Address(path))
        failure = None
        if verdict.startswith("pass") and trust in ("draft", "raw", "unverified"):
            trust = "reviewed"
            edit.set_fields(note.path, {"trustLevel": trust, "date modified": edit.today})
        elif verdict == "fail":
            failure = open_failure(
                edit, evidence, _CAUSES.get(note.layer, "knowledge"), [link]
            ).path
        return Verified(path, note.path, verdict, trust, failure)

    return edit_vault(vault, consent, plan)
