"""The notes in the inbox, and how long each has waited."""

import contextlib
import os
from datetime import date

from akm.vault.layers import INBOX
from akm.vault.listing import scan
from akm.vault.note import Note
from akm.vault.standing import standing_of
from akm.vault.vault import Vault

REPLACES = "akmReplaces"  # on an agent's proposal: the note that only the user may retire


def waiting_notes(vault: Vault) -> list[tuple[Note, int]]:
    """Oldest first, with the days waited. A file dropped in by hand counts from when it was saved."""
    found = []
    for path in scan(vault.root, INBOX).notes:
        note = vault.read_listed(path)
        if not vault.listener.hears(standing_of(note)):
            continue
        with contextlib.suppress(FileNotFoundError):  # triaged this moment
            since = note.get_date("akmReceived") or note.get_date("date created")
            since = since or date.fromtimestamp(os.stat(vault.root / path).st_mtime)
            found.append((note, max(0, (date.today() - since).days)))
    return sorted(found, key=lambda entry: (-entry[1], entry[0].path))
