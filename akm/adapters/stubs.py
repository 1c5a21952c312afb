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
_LABEL_CHARACTERS = 80
_LABEL_WORDS = 6
_SHORTEST_WORD = 4  # bytes
_QUOTED_CHARACTERS = 20  # a summary whose first or last ones are in the text was cut from it


def leads_into_vault(text: str) -> bool:
    """Says whether a text is one short line with a link or a path that may lead into the vault."""
    return _is_one_short_line(text) and ("[[" in text or names_the_vault(text))


def names_the_vault(text: str) -> bool:
    """Says whether a text has a path in one of the vault's folders."""
    return _VAULT_PATH.search(text) is not None


def is_stub(text: str) -> bool:
    """Says whether a text has the form of a stub, with nothing added after it."""
    return len(text) <= _STUB_CHARACTERS and _STUB.search(text) is not None


def written_labels(ledger: Ledger, path: Path) -> set[str]:
    """Collects the labels of the stubs that akm has left in a file on this machine."""
    written = [each.now for each in ledger.replacements if each.path == str(path)]
    return {_label_in(text) for text in written if is_stub(text)}


def is_edited_stub(text: str, labels: set[str]) -> bool:
    """Says whether a text is a stub whose label is none of those that akm wrote in its file.

    Without any `labels`, as in a file that came from another machine, akm cannot tell and says no.
    """
    return bool(labels) and is_stub(text) and _label_in(text) not in labels


def _label_in(stub: str) -> str:
    """Returns a stub's words without its bullet and its address, which may change harmlessly."""
    line = stub.strip().rpartition("\n")[2]
    words = line.rpartition(f"({_MARK}")[0].split()
    if words and words[0] in ("-", "*", "+"):
        del words[0]
    return " ".join(words)


def _is_one_short_line(text: str) -> bool:
    """Tells whether a text is a single line that is no longer than a stub may be."""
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
    """Replaces lines of a memory file with a stub that leads to `body`. Returns whether it did.

    It does not if the runtime would refuse the result.
    """
    first, last = lines
    decoded = changes.decoded(file.path)
    all_lines = decoded.text.split("\n")
    old = all_lines[first - 1 : last]
    bullet = ""
    gap = ""
    if markdown.BULLET.match(old[0]):
        bullet = "- "
    elif "".join(all_lines[last : last + 1]).startswith("---"):
        gap = "\n"  # or the rule below would make a heading of the stub
    for label in (_label("\n".join(old), summary), "See"):
        stub = f"{bullet}{label} ({_MARK}{body})"
        raw, was, now = with_lines_replaced(decoded, first, last, stub + gap)
        fits = file.cap is None or len(raw) <= max(file.cap, len(decoded.raw))
        if fits and not runtime.memory.objection(stub):
            changes.write_raw(file.path, raw)
            if file.lock:
                changes.locks.add(file.lock)
            ledger.replacements.append(Replacement(str(file.path), first, was, now))
            return True
    return False


def _label(text: str, summary: str) -> str:
    """Words a stub: the text itself if it is short, else its summary, else some of its words.

    A text is never cut short, because half a sentence may say the opposite of the whole.
    """
    whole = gist.plain(mask(text))
    if len(whole) <= _LABEL_CHARACTERS and "\n" not in text:
        return whole
    summary = gist.plain(mask(summary))
    is_excerpt = summary[:_QUOTED_CHARACTERS] in whole or summary[-_QUOTED_CHARACTERS:-1] in whole
    if len(summary) <= _LABEL_CHARACTERS and not is_excerpt:
        return summary
    words = dict.fromkeys(re.findall(r"\w[\w./-]*\w", summary))
    telling = [word for word in words if terms(word) and len(word.encode()) >= _SHORTEST_WORD]
    subject = ", ".join(telling[:_LABEL_WORDS])
    return f"Read the note on {subject[:_LABEL_CHARACTERS]}"
