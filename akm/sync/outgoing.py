"""What this machine is about to share: edits made by hand, and no secret."""

import os
from collections.abc import Iterator
from dataclasses import replace

from akm.config import load_config
from akm.errors import AkmError
from akm.findings import Finding
from akm.sync.remote import Remote
from akm.text.decoding import decode, printable
from akm.validation.notes import check_secrets
from akm.vault.layers import NOTE_FOLDERS, SYSTEM
from akm.vault.note import Note
from akm.vault.vault import Vault


def edited_by_hand(vault: Vault, remote: Remote) -> list[str]:
    """In the vault's own folders. Other files in the repository are the user's to commit."""
    folders = (*NOTE_FOLDERS, SYSTEM, ".gitignore")
    status = remote.must(
        "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", *folders
    )
    paths = (os.fsdecode(row[3:]) for row in status.stdout.split(b"\0") if row)
    return [path for path in paths if not (vault.root / path).is_symlink()]


def secrets_in_files(vault: Vault, paths: list[str]) -> Iterator[Finding]:
    allowed = load_config().allow_secrets
    for path in paths:
        for finding in check_secrets(vault.read(path), allowed):
            yield replace(finding, fix="remove it from the file, then: akm sync")


def secrets_in_commits(remote: Remote, theirs: str | None) -> Iterator[Finding]:
    """In every commit that the remote lacks: one that was added and removed again counts."""
    rows = remote.must(
        "rev-list", "--objects", "HEAD", *([f"^{theirs}"] if theirs else [])
    ).text.splitlines()
    paths = {name: path for name, _, path in (row.partition(" ") for row in rows)}
    base = remote.common_ancestor(theirs) if theirs else None
    squash = f"reset --soft {base}" if base else "update-ref -d HEAD"
    fix = "remove it from the file, then drop the unshared commits and keep their work: "
    fix += f"git -C '{remote.root}' {squash} && akm sync"
    allowed = load_config().allow_secrets
    for name, content in remote.objects(list(paths)):
        try:
            note = Note(paths[name] or f"commit {name[:8]}", printable(decode(content).text))
        except AkmError:
            continue  # a tree, or a binary file
        for finding in check_secrets(note, allowed):
            yield replace(finding, message=f"in an outgoing commit: {finding.message}", fix=fix)
