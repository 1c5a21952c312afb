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
_HEAD_LINES = 2  # a table's headings, and the rule below them
_CLASSES_THAT_NEED_EVIDENCE = ("A", "B", "C")
_CLASSES_THAT_NEED_NONE = ("D", "E")
_QUOTE_LENGTH = 60


class Claim(NamedTuple):
    """One row of a ledger."""

    location: str = ""
    text: str = ""
    claim_class: str = ""
    evidence: str = ""
    support: str = ""
    reliability: str = ""
    action: str = ""

    def allows(self, verdict: str) -> bool:
        """Tells whether this claim is supported well enough for a pass, or is marked for removal."""
        if self.action.lower() == "remove":
            return True
        enough = ["supported", "not applicable"]
        if verdict == "pass_with_note":
            enough.append("partially supported")
        return self._is_sourced() and self.support.lower() in enough

    def _is_sourced(self) -> bool:
        """Tells whether the claim has the evidence that its class needs. Class F never has."""
        if self.claim_class.upper() in _CLASSES_THAT_NEED_EVIDENCE:
            return bool(self.evidence)
        return self.claim_class.upper() in _CLASSES_THAT_NEED_NONE


def latest_ledger(edit: VaultEdit, note: Note) -> Note | None:
    """Finds the newest claim ledger of a note."""
    ledgers = []
    for summary in edit.catalog.notes(type="verification"):
        if "claim-ledger" not in summary.path:
            continue
        ledger = edit.note(summary.path)
        if edit.catalog.resolve(ledger.get("akmLedgerOf").strip("[]")) == [note.path]:
            ledgers.append(ledger)
    return max(ledgers, key=lambda ledger: ledger.get("akmTime"), default=None)


def keep_ledger(edit: VaultEdit, note: Note, given: str | None, verdict: str) -> str:
    """Brings a note's ledger up to date, and returns its path. It refuses a pass while a claim is open.

    Given rows replace those with the same place or text. With none given, a first ledger gets a row
    for each of the note's statements.
    """
    latest = latest_ledger(edit, note)
    claims = []
    if latest:
        claims = _claims_in(latest)
    elif not given:
        claims = _statements(note)
    if given:
        claims = _with_new_claims(claims, _parse_claims(given))
    if verdict.startswith("pass"):
        _refuse_open_claims(claims, verdict, latest)
    if latest and not given:
        return latest.path
    return _write_ledger(edit, note, claims)


def _with_new_claims(old: list[Claim], new: list[Claim]) -> list[Claim]:
    """Adds claims, and drops the old ones that have the place or the text of a new one."""
    replaced = {claim.location for claim in new} | {claim.text for claim in new}
    replaced.discard("")
    kept = [claim for claim in old if replaced.isdisjoint((claim.location, claim.text))]
    return kept + new


def _refuse_open_claims(claims: list[Claim], verdict: str, ledger: Note | None) -> None:
    """Refuses a pass unless there are claims, and each allows it."""
    open_claims = [claim for claim in claims if not claim.allows(verdict)]
    if open_claims:
        problem = f'"{gist.shorten(open_claims[0].text, _QUOTE_LENGTH)}" is not'
    elif not claims:
        problem = "its ledger has none"
    else:
        return
    remedy = "Record `hold` to get a ledger to fill in"
    if ledger:
        remedy = f"Fill in {ledger.path}"
    raise RefusedError(
        "claims-open",
        f"At tier 3 a pass needs each claim supported, and {problem}. {remedy}, or give --claims.",
    )


def _write_ledger(edit: VaultEdit, note: Note, claims: list[Claim]) -> str:
    """Writes a new ledger for a note, and returns its path."""
    language = edit.vault.settings.language
    link = edit.link(Address(note.path))
    title = phrase(language, "ledger_title", name=note.stem)
    fields = edit.fields(title, "verification", "unverified") | {
        "akmLedgerOf": link,
        "akmTime": edit.now,
        "akmProject": note.project or None,
        **fields_for(standing_of(note), ""),  # it quotes the note
    }
    table = phrase(language, "ledger")
    for number, claim in enumerate(claims, 1):
        table += f"| C{number:03} | {' | '.join(claim)} |\n"
    stem = edit.namer.distinct(f"{edit.today}-{note.stem}-claim-ledger")
    path = f"{_FOLDER}/{stem}.md"
    edit.create(path, f"{render(fields)}\n# {title}\n\n{link}\n\n{table}")
    return path


def _statements(note: Note) -> list[Claim]:
    """Makes an unjudged claim of each paragraph and bullet of a note."""
    claims = []
    for block in markdown.blocks(note.masked.body, note.body_line):
        text = gist.plain(without_remarks(block.text))
        if text:
            claims.append(Claim(f"line {block.line}", text.replace("|", "\\|")))
    return claims


def _parse_claims(given: str) -> list[Claim]:
    """Reads the rows of `--claims`, and refuses one with the wrong number of cells."""
    rows = [_cells(line) for line in given.splitlines() if line.strip()]
    for number, cells in enumerate(rows, 1):
        if len(cells) != len(Claim._fields):
            raise AkmError("usage", f"Claim {number} does not have the seven cells: {COLUMNS}.")
    return [Claim(*cells) for cells in rows]


def _claims_in(ledger: Note) -> list[Claim]:
    """Reads each row of a ledger's table, whatever its id is. Missing cells are empty."""
    lines = [line.strip() for line in ledger.body.split("\n")]
    rows = [line.removeprefix("|") for line in lines if line.startswith("|")]
    claims = []
    for row in rows[_HEAD_LINES:]:
        _id, *cells = _cells(row)
        claims.append(Claim(*cells[: len(Claim._fields)]))
    return claims


def _cells(row: str) -> list[str]:
    """Splits a row of a table at each bar that is not escaped."""
    return [cell.strip() for cell in _BETWEEN_CELLS.split(row)]
