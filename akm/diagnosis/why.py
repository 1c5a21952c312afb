"""`akm why`: a rule is ignored. Was it saved, is it loaded, and does something else win?"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from akm.changes.files import DISK
from akm.config import tilde
from akm.diagnosis.concerns import Quote
from akm.diagnosis.reading import Reading, Statement, statements_in
from akm.diagnosis.xray import reconstruct
from akm.runtimes.parts import Part, read_part
from akm.runtimes.runtime import Runtime
from akm.search.search import search
from akm.secrets import mask
from akm.text.conflicts import disagreement, repetition
from akm.text.safety import is_safety_rule
from akm.text.similarity import letters
from akm.text.terms import terms
from akm.vault.cache.usage import Usage
from akm.vault.catalog import Address
from akm.vault.vault import Vault

_SHARE = 0.75


@dataclass(frozen=True)
class Explanation:
    """`won` is None for a rule that is not loaded. It is an inference from the order of reading."""

    runtime: str
    instance: str | None
    saved: bool
    loaded: bool
    won: bool | None
    places: list[Quote]
    reason: str
    step: str


def why(rule: str, runtime: Runtime, cwd: Path, vault: Vault | None) -> Explanation:
    files = DISK
    reading = Reading(runtime, cwd, vault, files)
    points_at_vault = reading.is_connected
    read = [s for s in reading.statements if points_at_vault or not reading.is_in_vault(s.path)]
    loaded = [statement for statement in read if _says(statement.text, rule)]
    saved = loaded or [
        s for part in _everywhere(reading, rule) for s in statements_in(part) if _says(s.text, rule)
    ]

    def answer(won: bool | None, reason: str, step: str, *others: Statement) -> Explanation:
        quotes = list(dict.fromkeys(statement.quote for statement in (*saved, *others)))
        return Explanation(
            runtime.name,
            runtime.instance,
            bool(saved),
            bool(loaded),
            won,
            quotes,
            reason,
            mask(step),
        )

    if not saved:
        return answer(
            None, "It was never saved.", shlex.join(["akm", "route", "--as", "memory", rule])
        )
    if not loaded:
        return answer(None, *_not_loaded(reading, saved[0], points_at_vault))
    rivals = [
        s
        for s in read
        if s not in loaded
        and (v := disagreement(loaded[0].text, s.text))
        and (v.sure or len(s.text) <= 100)
    ]
    if rivals:
        place, first = (
            f"{tilde(rivals[0].path)}:{rivals[0].line}",
            read.index(rivals[0]) < read.index(loaded[0]),
        )
        order = (
            "is read first, and so likely wins" if first else "is read later, but may still sway it"
        )
        return answer(
            not first,
            f"It is loaded, and {place} disagrees. That {order}.",
            f"Remove or narrow {place}.",
            rivals[0],
        )
    if loaded[0].part.tier == "memory" and is_safety_rule(rule):
        return answer(
            True,
            "It is loaded, but only as memory.",
            f"Move it to the entry file: akm doctor {runtime.label}",
        )
    return answer(
        True,
        "It is loaded, and nothing that akm can see disagrees.",
        "Start a new session. If it is still ignored, word it as a plain order.",
    )


def _says(text: str, rule: str) -> bool:
    wanted = set(terms(re.sub(r"(?i)\b(?:never|always|do not|don.t)\b", "", rule)))
    alike = bool(wanted) and len(wanted & set(terms(text))) >= _SHARE * len(wanted)
    same = (verdict := repetition(text, rule)) is not None and verdict.sure
    verdict = disagreement(text, rule)
    return (
        same
        or (alike and verdict is None)
        or (bool(letters(rule)) and letters(text).startswith(letters(rule)))
    )


def _everywhere(reading: Reading, rule: str) -> list[Part]:
    """Its own files, loaded or not, and the vault's notes that may say it."""
    runtime, files, vault = reading.runtime, reading.files, reading.vault
    parts = reconstruct(runtime, reading.cwd, files)
    others = [file.path for file in runtime.memory.files(files)]
    others += [skill.path for skill in runtime.skills.found(reading.cwd, files)]
    others += [vault.root / hit.path for hit in search(vault, rule)] if vault else []
    listed = {part.path for part in parts if part.label != "skill"}
    unread = (read_part(files, path, "memory", "global") for path in others if path not in listed)
    return parts + [part.withheld("shadowed", "it is read only on demand") for part in unread]


def _not_loaded(reading: Reading, saved: Statement, points_at_vault: bool) -> tuple[str, str]:
    label, place = reading.runtime.label, tilde(saved.path)
    if not reading.vault or not reading.is_in_vault(saved.path):
        reason = saved.part.reason or "that part of the file is not sent"
        return (
            f"It is saved in {place}, and does not load: {reason}.",
            f"Move it to a file that loads; `akm xray {label}` shows them.",
        )
    if not points_at_vault:
        return (
            "It is in the vault, and no block that loads leads there.",
            f"akm adapters install {label}",
        )
    note = reading.vault.read(reading.vault.name(saved.path))
    item = next((each for each in note.items if each.id and each.line == saved.line), None)
    address = str(Address.of_item(note.path, item.id if item else None))
    uses = Usage(reading.vault.root).counts().get(address, 0)
    has_cue = item.remark.cue if item else note.get("akmWhen")
    scope = f", for the project {note.project}" if note.project else ""
    reason = (
        f"It is in the vault{scope}, and not in this session's brief. It is recalled when a prompt fits "
        f"{'its cue' if has_cue else 'its own words, as it has no cue'}; uses so far: {uses}."
    )
    return reason, shlex.join(["akm", "mv", address, "--pin"])
