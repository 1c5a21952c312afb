"""Stubs: the short lines that replace entries of a runtime's own memory, once the vault has them."""

import re
from pathlib import Path

from akm.adapters.ledger import Ledger, Replacement
from akm.changes.changeset import ChangeSet
from akm.runtimes.entries import with_lines_replaced
from akm.runtimes.memory import MemoryFile
from akm.runtimes.runtime import Runtime
from akm.secrets import mask
from akm.text import gist, markdown
from akm.text.terms import terms
from akm.vault.catalog import Address
from akm.vault.layers import NOTE_FOLDERS, SYSTEM

_MARK = "akm vault: "
_VAULT_PATH = re.compile(rf"(?<![\w-])(?:{'|'.join((*NOTE_FOLDERS, SYSTEM))})/")
_STUB = re.compile(rf"\({_MARK}[^\n]+\.md(?:#\^[\w-]+)?\)\s*\Z")
_STUB_CHARACTERS = 400
_LABEL = 80


def leads_into_vault(text: str) -> bool:
    """One short line that leads into the vault, or may."""
    return _is_one_short_line(text) and ("[[" in text or names_the_vault(text))


def names_the_vault(text: str) -> bool:
    return _VAULT_PATH.search(text) is not None


def is_stub(text: str) -> bool:
    """As `leave_stub` wrote it, with nothing added after it."""
    return len(text) <= _STUB_CHARACTERS and _STUB.search(text) is not None


def _is_one_short_line(text: str) -> bool:
    return "\n" not in text.strip() and len(text) <= _STUB_CHARACTERS


def leave_stub(
    changes: ChangeSet,
    ledger: Ledger,
    runtime: Runtime,
    file: MemoryFile,
    lines: tuple[int, int],
    body: Address,
    summary: str,
) -> bool:
    """Replace these lines, unless the runtime would refuse the result. Returns whether it did."""
    decoded = changes.decoded(file.path)
    old = decoded.text.split("\n")[lines[0] - 1 : lines[1]]
    bullet = "- " if markdown.BULLET.match(old[0]) else ""
    below = decoded.text.split("\n")[lines[1] : lines[1] + 1]
    is_ruled = not bullet and "".join(below).startswith("---")  # which would make a heading of it
    place = f"({_MARK}{body})"
    for label in (_label("\n".join(old), summary), "See"):
        stub = f"{bullet}{label} {place}"
        raw, was, now = with_lines_replaced(decoded, *lines, stub + "\n" * is_ruled)
        fits = file.cap is None or len(raw) <= max(file.cap, len(decoded.raw))
        if fits and not runtime.memory.objection(stub):
            changes.write_raw(file.path, raw)
            changes.locks.update([file.lock] if file.lock else [])
            ledger.replacements.append(Replacement(str(Path(file.path)), lines[0], was, now))
            return True
    return False


def _label(text: str, summary: str) -> str:
    """Half a sentence may say the opposite of the whole. So a long text is only named, by some of its words."""
    whole, summary = gist.plain(mask(text)), gist.plain(mask(summary))
    if len(whole) <= _LABEL and "\n" not in text:
        return whole
    if (
        len(summary) <= _LABEL and summary[:20] not in whole and summary[-20:-1] not in whole
    ):  # its author's own
        return summary
    words = (
        word
        for word in re.findall(r"\w[\w./-]*\w", summary)
        if terms(word) and len(word.encode()) > 3
    )
    return f"Read the note on {', '.join(list(dict.fromkeys(words))[:6])[:_LABEL]}"
