"""Findings that the user has accepted with a reason, and those from before `akm init`."""

import json
import re

from akm.changes.disk import write_private
from akm.errors import AkmError
from akm.findings import Finding
from akm.text import gist
from akm.validation.notes import fingerprint_in
from akm.vault.edit import VaultEdit
from akm.vault.lists import ACCEPTED
from akm.vault.registry import set_config
from akm.vault.vault import Vault

_INTRO = "# Accepted findings\n\nDelete a line to have its finding reported again.\n\n"


def without_accepted(vault: Vault, findings: list[Finding]) -> list[Finding]:
    """An agent can write the vault, so a secret is allowed only by the user's own config."""
    if not findings:
        return []
    accepted = set(re.findall(r"^- `(\w+)`", vault.read(ACCEPTED).text, re.MULTILINE))
    return [f for f in findings if f.code == "secret" or f.fingerprint not in accepted]


def accept(edit: VaultEdit, findings: list[Finding], which: str, reason: str) -> None:
    """Accept today's findings with this `CODE` or `CODE:PATH`. Later ones are still reported."""
    code, _, path = which.partition(":")
    chosen = [f for f in findings if f.code == code and (f.path or "").startswith(path)]
    if not chosen:
        raise AkmError("finding-not-found", f"No finding matches {which}. Run `akm validate`.")
    if code == "secret":
        allowed = dict.fromkeys([*edit.vault.config.allow_secrets, *map(fingerprint_in, chosen)])
        set_config(edit.changes, "allow_secrets", list(allowed))
    lines = (f"- `{f.fingerprint}` | {code} | {f.path} | {gist.plain(reason)}" for f in chosen)
    edit.append_lines(ACCEPTED, lines, opening=_INTRO)
    edit.changes.summary = f"Accept {len(chosen)} {code} findings"


def record_baseline(vault: Vault, findings: list[Finding]) -> None:
    file = vault.journal.folder / "baseline.json"
    if not file.exists():
        write_private(file, json.dumps([finding.fingerprint for finding in findings]).encode())


def since_init(vault: Vault, findings: list[Finding]) -> list[Finding]:
    """Only these notify the user or open Learn Back."""
    try:
        old = set(json.loads((vault.journal.folder / "baseline.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        old = set()
    return [finding for finding in findings if finding.fingerprint not in old]
