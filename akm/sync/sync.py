"""`akm sync`: commit, fetch, merge outside the working tree, apply as one change, push."""

from dataclasses import dataclass
from pathlib import Path

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.findings import Finding
from akm.sync.incoming import Incoming
from akm.sync.outgoing import edited_by_hand, secrets_in_commits, secrets_in_files
from akm.sync.remote import Remote
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.git import identity
from akm.vault.vault import Vault

_ATTEMPTS = 4
_MERGE = "Merge another machine's changes"


@dataclass(frozen=True)
class Synced:
    remote: str
    pushed: bool
    findings: list[Finding]


def sync(vault: Vault, url: str | None, consent: Consent) -> tuple[Synced, Receipt]:
    remote, receipt = Remote.named(vault.root, url), Receipt(dry_run=consent.dry_run)
    findings: list[Finding] = []
    for _ in range(_ATTEMPTS):
        branch, theirs = remote.fetch()
        if theirs and remote.common_ancestor(theirs) is None:
            raise AkmError(
                "sync-refused",
                f"{remote.url} holds another vault; nothing was changed. To join it, run `git clone --branch "
                f"{branch.rpartition('/')[2]} URL DIR` and `akm init DIR --default`, "
                "then `akm import` this vault's folder.",
            )
        if secrets := _commit_local_work(vault, remote, consent) or list(
            secrets_in_commits(remote, theirs)
        ):
            return Synced(remote.url, False, list(dict.fromkeys(secrets))), receipt
        if theirs and remote.common_ancestor(theirs) != theirs:
            found, receipt = _take_in(_Merging(vault.root, vault.settings, remote, theirs), consent)
            findings += found
        if consent.dry_run:
            return Synced(remote.url, False, findings), receipt
        head = remote.head()
        if head == theirs or remote.push(head, branch):
            return Synced(remote.url, head != theirs, findings), receipt
    raise AkmError(
        "remote-busy", "The remote kept changing while akm merged. Nothing is lost; sync again."
    )


def _commit_local_work(vault: Vault, remote: Remote, consent: Consent) -> list[Finding]:
    """Returns the secrets that keep it from being committed."""
    with vault.journal.lock():
        paths = edited_by_hand(vault, remote)
        if (secrets := list(secrets_in_files(vault, paths))) or consent.dry_run:
            return secrets
        remote.remember()
        _, failure = vault.commit([vault.root / path for path in paths], "Save edits made by hand")
    if failure:
        raise AkmError(
            "git-failed",
            f"Your edits could not be committed: {failure}. Mend that, and sync again.",
        )
    return []


def _take_in(vault: "_Merging", consent: Consent) -> tuple[list[Finding], Receipt]:
    def plan(edit: VaultEdit) -> list[Finding]:
        edit.changes.summary = _MERGE
        return Incoming(edit, vault.remote, vault.theirs).plan()

    return edit_vault(vault, consent, plan)


@dataclass(frozen=True)
class _Merging(Vault):
    """A vault whose next commit has a second parent. It is made under the change's own lock."""

    remote: Remote
    theirs: str

    def commit(self, paths: list[Path], message: str) -> tuple[str | None, str | None]:
        remote, before = self.remote, self.remote.head()
        behind = remote.common_ancestor(self.theirs) == before
        _, failure = super().commit(paths, message)
        if failure:  # the files are in place, and the next sync finds nothing left to merge
            raise AkmError(
                "git-failed", f"The merge is on disk, and is not committed: {failure}. Sync again."
            )
        tree, their_tree = remote.must(
            "rev-parse", "HEAD^{tree}", f"{self.theirs}^{{tree}}"
        ).text.split()
        if behind and tree == their_tree:
            merged = self.theirs
        else:
            options, _ = identity(self.root)
            merged = remote.must(
                *options, "commit-tree", tree, "-p", before, "-p", self.theirs, "-m", message
            ).text
        remote.must("update-ref", "HEAD", merged)
        return merged, None
