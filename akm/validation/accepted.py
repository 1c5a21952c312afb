"""Findings that the user has accepted with a reason, and those from before `akm init`."""

from akm.errors import AkmError
from akm.findings import Finding
from akm.store import records
from akm.text import gist
from akm.validation.notes import fingerprint_in
from akm.vault.edit import VaultEdit
from akm.vault.registry import set_config
from akm.vault.set_aside import FINDING, key_of, keys_set_aside, set_aside
from akm.vault.vault import Vault


def without_accepted(vault: Vault, findings: list[Finding]) -> list[Finding]:
    """Leaves out the findings that the user has accepted.

    An agent can write the vault, so a secret is allowed only by the user's own config.
    """
    if not findings:
        return []
    accepted = keys_set_aside(vault)
    return [each for each in findings if each.code == "secret" or _key(each) not in accepted]


def accept(edit: VaultEdit, findings: list[Finding], which: str, reason: str) -> None:
    """Accepts today's findings with this `CODE` or `CODE:PATH`. Later ones are still reported."""
    code, _, path = which.partition(":")
    chosen = [each for each in findings if each.code == code and (each.path or "").startswith(path)]
    if not chosen:
        raise AkmError("finding-not-found", f"No finding matches {which}. Run `akm validate`.")
    if code == "secret":
        allowed = dict.fromkeys([*edit.vault.config.allow_secrets, *map(fingerprint_in, chosen)])
        set_config(edit.changes, "allow_secrets", list(allowed))
    reason = gist.plain(reason)
    set_aside(edit, [f"{_key(each)} | {code} | {each.path} | {reason}" for each in chosen])
    edit.changes.summary = f"Accept {len(chosen)} {code} findings"


def record_baseline(vault: Vault, findings: list[Finding]) -> None:
    """Remembers the findings that a vault had when akm first saw it."""
    baseline = records.baseline(vault.root)
    if not baseline.path.exists():
        baseline.write([finding.fingerprint for finding in findings])


def since_init(vault: Vault, findings: list[Finding]) -> list[Finding]:
    """Picks the findings that came after `akm init`. Only these notify or open Learn Back."""
    old = set(records.baseline(vault.root).read())
    return [finding for finding in findings if finding.fingerprint not in old]


def _key(finding: Finding) -> str:
    return key_of(FINDING, finding.fingerprint)
