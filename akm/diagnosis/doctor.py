"""`akm doctor`: what is wrong with the documents that a runtime loads. It edits only on `--apply`."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from akm.adapters.block import find_block, with_block, without_block
from akm.changes.changeset import ChangeSet
from akm.changes.files import DISK
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import tilde
from akm.diagnosis.concerns import Concern, concern_id
from akm.diagnosis.reading import Reading
from akm.diagnosis.rules import Suspicion, conflict, suspicions
from akm.errors import AkmError
from akm.findings import CODES, Severity
from akm.runtimes.asking import Asking, ask_for_list
from akm.runtimes.configs import dig
from akm.runtimes.entries import without_empty_entries, without_separators
from akm.runtimes.runtime import Runtime
from akm.secrets import mask
from akm.text import gist, markdown
from akm.text.decoding import lines_with_ends, with_lf
from akm.vault.vault import Vault

_ASKED = 400
_MOVED = "Standing rules"
_TASK = (
    "The items are instructions that one AI agent is given. Find pairs that cannot both be followed. "
    'Answer with a JSON list and nothing else, such as [{"a": 0, "b": 7, "why": "a few words"}], or [].'
)


def examine(
    runtimes: list[Runtime], cwd: Path, vault: Vault | None, *, weak_too: bool = False
) -> list[Concern]:
    """What several runtimes share is reported once."""
    found: dict[str, Concern] = {}
    for runtime in runtimes:
        reading = Reading(runtime, cwd, vault, DISK)
        for concern in (
            _concern(reading, suspicion)
            for suspicion in suspicions(reading)
            if weak_too or not suspicion.is_weak
        ):
            found.setdefault(concern.id, concern)
    order = ("candidate", "hold", "keep")
    return sorted(
        found.values(), key=lambda c: (c.severity != "error", c.code, order.index(c.disposition))
    )


def second_opinion(
    runtimes: list[Runtime], cwd: Path, vault: Vault | None, asked: Asking
) -> Iterator[Concern]:
    """A model's reading, for conflicts that rules cannot see. It is never more than a `hold`."""
    for runtime in runtimes:
        reading = Reading(runtime, cwd, vault, DISK)
        statements = reading.statements[:_ASKED]
        for row in (
            ask_for_list(asked, _TASK, [mask(s.text)[:500] for s in statements])
            if len(statements) > 1
            else []
        ):
            pair = sorted(
                {
                    n
                    for n in (dig(row, "a"), dig(row, "b"))
                    if type(n) is int and 0 <= n < len(statements)
                }
            )
            if len(pair) == 2:
                why = f"by {asked.runtime.title}'s reading: {gist.shorten(gist.plain(mask(str(dig(row, 'why')))), 200)}"
                suspicion = conflict(statements[pair[0]], statements[pair[1]], why)
                yield replace(_concern(reading, suspicion), by="model")


def apply(
    wanted: str, runtimes: list[Runtime], cwd: Path, vault: Vault | None, consent: Consent
) -> Receipt:
    def plan(changes: ChangeSet) -> None:
        for reading in (Reading(runtime, cwd, vault, changes) for runtime in runtimes):
            for suspicion in suspicions(reading):
                if concern_id(suspicion.code, suspicion.quotes) == wanted and _edit(
                    changes, reading, suspicion
                ):
                    changes.summary = f"Apply Doctor's candidate {wanted}"
                    return changes.ask(f"{suspicion.code}: {suspicion.message}.")
        raise AkmError(
            "candidate-not-found", f"There is no candidate {wanted} now. Run `akm doctor` again."
        )

    return transact(plan, consent, vault, outside=True)[1]


def _concern(reading: Reading, suspicion: Suspicion) -> Concern:
    changes, key = ChangeSet(), concern_id(suspicion.code, suspicion.quotes)
    editable = _edit(changes, reading, suspicion)
    disposition = (
        "hold" if suspicion.disposition == "candidate" and not editable else suspicion.disposition
    )
    severity: Severity = "info" if disposition == "keep" else CODES[suspicion.code].severity
    label, last = reading.runtime.label, suspicion.quotes[-1]
    path = reading.vault.name(Path(last.path)) if reading.vault else last.path
    fix = (
        shlex.join(["akm", "doctor", label, "--cwd", str(reading.cwd), "--apply", key])
        if editable
        else None
    )
    diff = changes.diff(tilde) if editable else None
    return Concern(
        *(suspicion.code, severity, path, last.line, mask(suspicion.message), label, None, fix),
        id=key,
        disposition=disposition,
        quotes=suspicion.quotes,
        diff=diff,
    )


def _edit(changes: ChangeSet, reading: Reading, suspicion: Suspicion) -> bool:
    """Plan a candidate's edit. False where there is none that is safe."""
    statement, place, runtime = suspicion.remove, suspicion.move_to, reading.runtime
    if statement is None:
        return False
    native = next((f for f in runtime.memory.files(changes) if f.path == statement.path), None)
    copied = place is not None and reading.is_in_vault(
        statement.path
    )  # other runtimes still need it
    if (native and not native.writable) or (place and runtime.objection(statement.text)):
        return False
    try:
        if place:
            _append(changes, place, statement.text)
    except AkmError:
        return False
    if not copied:
        lines = lines_with_ends(changes.decoded(statement.path).raw)
        lines[statement.line - 1 : statement.last_line] = []
        raw = "".join(lines)
        if native and native.separator and without_separators(raw, native.separator) != raw:
            raw = without_empty_entries(
                raw, native.separator
            )  # which would trip the runtime's own check
        changes.locks.update([native.lock] if native and native.lock else [])
        changes.write_raw(statement.path, raw)
    return True


def _append(changes: ChangeSet, path: Path, text: str) -> None:
    """To the user's own text, above a block that ends the file."""
    file = changes.decoded(path)
    block = find_block(file.raw, path)
    at_end = block is not None and not file.raw[block.end :].strip()
    raw = without_block(file.raw, path) if at_end and block and not block.is_edited else file.raw
    ended = raw.removesuffix(file.newline) + file.newline if raw else ""
    # Under a heading of its own: the file may end in a list that would give the rule another meaning.
    is_begun = [s.headings[-1:] for s in markdown.sections(with_lf(raw))][-1:] == [(_MOVED,)]
    heading = "" if is_begun or not raw else f"{file.newline}## {_MOVED}{file.newline * 2}"
    added = f"{ended}{heading}- {text.removeprefix('- ')}{file.newline}"
    changes.write_raw(
        path, with_block(added, block.body, path) if block and raw != file.raw else added
    )
