"""The record of what the user has put off, dismissed or accepted. It syncs, and the user may edit it.

Each line is `- UNTIL | KIND | SUBJECT`, and `KIND | SUBJECT` is the key of a proposal. An accepted
finding has the kind `finding`, and its fingerprint as the subject, with a description after it.

A dismissed correction is not listed here, because its digest would let a reader of the vault test a
guess at its words. `recall/sayings.py` keeps that digest on this machine.
"""

import re
from datetime import date
from typing import TYPE_CHECKING

from akm.vault.lists import SET_ASIDE, SET_ASIDE_FILES
from akm.vault.template import phrase
from akm.vault.vault import Vault

if TYPE_CHECKING:
    from akm.vault.edit import VaultEdit

FOR_GOOD = "for good"
FINDING = "finding"

_LINE = re.compile(rf"- (?P<until>{FOR_GOOD}|[\d-]{{10}}) \| (?P<key>{FINDING} \| \w+|.+)")
_ACCEPTED_IN_FORMAT_1 = re.compile(r"^- `(\w+)`")


def key_of(kind: str, subject: str) -> str:
    """Spells the key under which a decision is recorded."""
    return f"{kind} | {subject}"


def keys_set_aside(vault: Vault) -> set[str]:
    """Reads the keys of all that is set aside, and not due again yet.

    The files of format 1 count too, because a vault that is read-only cannot be upgraded.
    """
    today = date.today().isoformat()
    keys = set()
    for path in SET_ASIDE_FILES:
        for line in vault.read(path).text.split("\n"):
            entry = _LINE.match(in_present_form(line).rstrip())
            if entry and (entry["until"] == FOR_GOOD or entry["until"] > today):
                keys.add(entry["key"])
    return keys


def in_present_form(line: str) -> str:
    """Rewrites a line in which format 1 accepted a finding. Any other line stays as it is."""
    return _ACCEPTED_IN_FORMAT_1.sub(rf"- {FOR_GOOD} | {FINDING} | \1", line)


def set_aside(edit: "VaultEdit", keys: list[str], until: str = FOR_GOOD) -> None:
    """Records that these keys are set aside until a day, or for good."""
    add_lines(edit, [f"- {until} | {key}" for key in keys])


def add_lines(edit: "VaultEdit", lines: list[str]) -> None:
    """Adds lines to the record, and begins it if the vault has none."""
    opening = phrase(edit.vault.settings.language, "set_aside")
    edit.append_lines(SET_ASIDE, lines, opening=opening)


def bring_back(edit: "VaultEdit", key: str) -> None:
    """Deletes the lines that set this key aside, so that it comes up again."""
    if key not in keys_set_aside(edit.vault):
        return
    lines = edit.text(SET_ASIDE).split("\n")
    others = [line for line in lines if not line.rstrip().endswith(f" | {key}")]
    if others != lines:
        edit.write(SET_ASIDE, "\n".join(others))
