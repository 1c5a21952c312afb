"""The claim ledger of a tier 3 verification: each claim of a note, and what supports it."""

import re
from typing import NamedTuple

from akm.errors import AkmError, RefusedError
from akm.text import gist, markdown
from akm.text.frontmatter import render
from akm.text.remark import without_remarks
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.layers import LAYERS
from akm.vault.note import Note
from akm.vault.standing import fields_for, standing_of
from akm.vault.template import phrase

COLUMNS = "location | claim | class A-F | evidence | support | reliability | action"
_FOLDER = LAYERS["evaluation"].folder_for("verification")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
_PASSING = ("supported", "not applicable")


class Claim(NamedTuple):
    location: str
    text: str
    kind: str = ""
    evidence: str = ""
    support: str = ""
    reliability: str = ""
    action: str = ""

    def allows(self, verdict: str) -> bool:
        """A source that is unknown or could not be read supports nothing."""
        enough = (*_PASSING, "partially supported") if verdict == "pass_with_note" else _PASSING
        is_sourced = self.kind.upper() in ("D", "E") or (
            self.kind.upper() in ("A", "B", "C") and self.evidence
        )
        return self.action.lower() == "remove" or bool(
            is_sourced and self.support.lower() in enough
        )


def latest_ledger(edit: VaultEdit, note: Note) -> Note | None:
    ledgers = (
        each.path for each in edit.catalog.notes(type="verification") if "claim-ledger" in each.path
    )
    own = (
        each
        for each in map(edit.note, ledgers)
        if edit.catalog.resolve(each.get("akmLedgerOf").strip("[]")) == [note.path]
    )
    return max(own, key=lambda each: each.get("akmTime"), default=None)


def keep_ledger(edit: VaultEdit, note: Note, given: str | None, verdict: str) -> str:
    """Given claims replace those of the latest ledger that have their place or text. The first has its statements."""
    latest = latest_ledger(edit, note)
    claims = _rows_of(latest) if latest else [] if given else _statements(note)
    if given:
        new = _parsed(given)
        named = {cell for claim in new for cell in (claim.location, claim.text) if cell}
        claims = [
            *(claim for claim in claims if named.isdisjoint((claim.location, claim.text))),
            *new,
        ]
    path = latest.path if latest and not given else _write(edit, note, claims)
    open_claims = [claim for claim in claims if not claim.allows(verdict)]
    if verdict.startswith("pass") and (open_claims or not claims):
        which = (
            f'"{gist.shorten(open_claims[0].text, 60)}" is not' if claims else "its ledger has none"
        )
        remedy = f"Fill in {latest.path}" if latest else "Record `hold` to get a ledger to fill in"
        raise RefusedError(
            "claims-open",
            f"At tier 3 a pass needs each claim supported, and {which}. {remedy}, or give --claims.",
        )
    return path


def _write(edit: VaultEdit, note: Note, claims: list[Claim]) -> str:
    language, link = edit.vault.settings.language, edit.link(Address(note.path))
    title = phrase(language, "ledger_title", name=note.stem)
    fields = edit.fields(title, "verification", "unverified") | {
        "akmLedgerOf": link,
        "akmTime": edit.now,
        "akmProject": note.project or None,
        **fields_for(standing_of(note), ""),  # it quotes the note
    }
    rows = "".join(
        f"| C{number:03} | {' | '.join(claim)} |\n" for number, claim in enumerate(claims, 1)
    )
    stem = edit.namer.distinct(f"{edit.today}-{note.stem}-claim-ledger")
    path = f"{_FOLDER}/{stem}.md"
    edit.create(
        path, f"{render(fields)}\n# {title}\n\n{link}\n\n{phrase(language, 'ledger')}{rows}"
    )
    return path


def _statements(note: Note) -> list[Claim]:
    blocks = markdown.blocks(note.masked.body, note.body_line)
    said = ((block.line, gist.plain(without_remarks(block.text))) for block in blocks)
    return [Claim(f"line {line}", text.replace("|", "\\|")) for line, text in said if text]


def _parsed(given: str) -> list[Claim]:
    rows = [_cells(line) for line in given.splitlines() if line.strip()]
    if wrong := [
        number for number, cells in enumerate(rows, 1) if len(cells) != len(Claim._fields)
    ]:
        raise AkmError("usage", f"Claim {wrong[0]} does not have the seven cells: {COLUMNS}.")
    return list(map(Claim._make, rows))


def _rows_of(ledger: Note) -> list[Claim]:
    """All below the table's rule, whatever their ids are."""
    lines = [line.strip() for line in ledger.body.split("\n") if line.lstrip().startswith("|")][2:]
    return [Claim._make([*_cells(line[1:])[1:], *[""] * 7][:7]) for line in lines]


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _BETWEEN_CELLS.split(line)]
