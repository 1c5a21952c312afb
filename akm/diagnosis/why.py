"""`akm why`: a rule is ignored. Was it saved, is it loaded, and does something else win?"""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from akm.changes.files import DISK
from akm.config import tilde
from akm.diagnosis.reading import Quote, Reading, Statement, statements_in
from akm.diagnosis.wording import is_short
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

_SHARED_WORDS = 0.75  # of the rule's words, for a statement to count as that rule
_NEVER_OR_ALWAYS = re.compile(r"(?i)\b(?:never|always|do not|don.t)\b")


@dataclass(frozen=True)
class Explanation:
    """Why one runtime may ignore a rule.

    `won` is an inference from the order of reading, and None for a rule that is not loaded.
    """

    runtime: str
    instance: str | None
    saved: bool
    loaded: bool
    won: bool | None
    places: list[Quote]
    reason: str
    step: str


class _Outcome(NamedTuple):
    """What became of a rule, what to do next, and the statement that disagrees if there is one."""

    reason: str
    step: str
    won: bool | None = None
    rival: Statement | None = None


def why(rule: str, runtime: Runtime, cwd: Path, vault: Vault | None) -> Explanation:
    """Explains whether a session of this runtime in `cwd` gets a rule, and what may overrule it."""
    reading = Reading(runtime, cwd, vault, DISK)
    read = reading.statements
    if not reading.is_connected:
        read = [statement for statement in read if not reading.is_in_vault(statement.path)]
    loaded = [statement for statement in read if _says(statement.text, rule)]
    saved = loaded or _saved_anywhere(reading, rule)

    if loaded:
        outcome = _when_loaded(reading, rule, loaded, read)
    elif saved:
        outcome = _when_not_loaded(reading, saved[0])
    else:
        save = shlex.join(["akm", "route", "--as", "memory", rule])
        outcome = _Outcome("It was never saved.", save)

    quotes = [statement.quote for statement in saved]
    if outcome.rival:
        quotes.append(outcome.rival.quote)
    return Explanation(
        runtime=runtime.name,
        instance=runtime.instance,
        saved=bool(saved),
        loaded=bool(loaded),
        won=outcome.won,
        places=list(dict.fromkeys(quotes)),
        reason=outcome.reason,
        step=mask(outcome.step),
    )


def _says(text: str, rule: str) -> bool:
    """Tells whether a text states the rule: it opens with it, repeats it, or has most of its words."""
    if letters(rule) and letters(text).startswith(letters(rule)):
        return True
    repeated = repetition(text, rule)
    if repeated and repeated.sure:
        return True
    wanted = set(terms(_NEVER_OR_ALWAYS.sub("", rule)))
    shared = wanted & set(terms(text))
    if not wanted or len(shared) < _SHARED_WORDS * len(wanted):
        return False
    return disagreement(text, rule) is None


def _saved_anywhere(reading: Reading, rule: str) -> list[Statement]:
    """Finds the rule in the runtime's own files, loaded or not, and in the vault."""
    found = []
    for part in _parts_that_may_hold(reading, rule):
        found += [statement for statement in statements_in(part) if _says(statement.text, rule)]
    return found


def _parts_that_may_hold(reading: Reading, rule: str) -> list[Part]:
    """Lists the runtime's entry files, memory and skills, and the notes that a search finds."""
    runtime = reading.runtime
    files = reading.files
    parts = reconstruct(runtime, reading.cwd, files)
    listed = {part.path for part in parts if part.label != "skill"}
    paths = [file.path for file in runtime.memory.files(files)]
    paths += [skill.path for skill in runtime.skills.found(reading.cwd, files)]
    if reading.vault:
        paths += [reading.vault.root / hit.path for hit in search(reading.vault, rule)]
    for path in paths:
        if path not in listed:
            part = read_part(files, path, "memory", "global")
            parts.append(part.withheld("shadowed", "it is read only on demand"))
    return parts


def _when_loaded(
    reading: Reading, rule: str, loaded: list[Statement], read: list[Statement]
) -> _Outcome:
    """Explains a rule that the session gets. `read` is all that it gets, in order."""
    own = loaded[0]
    rival = next((each for each in read if each not in loaded and _disagree(own, each)), None)
    if rival:
        place = f"{tilde(rival.path)}:{rival.line}"
        won = read.index(own) < read.index(rival)
        order = "is read first, and so likely wins"
        if won:
            order = "is read later, but may still sway it"
        reason = f"It is loaded, and {place} disagrees. That {order}."
        return _Outcome(reason, f"Remove or narrow {place}.", won, rival)
    if own.part.tier == "memory" and is_safety_rule(rule):
        step = f"Move it to the entry file: akm doctor {reading.runtime.label}"
        return _Outcome("It is loaded, but only as memory.", step, won=True)
    step = "Start a new session. If it is still ignored, word it as a plain order."
    return _Outcome("It is loaded, and nothing that akm can see disagrees.", step, won=True)


def _disagree(own: Statement, other: Statement) -> bool:
    """Tells whether another statement goes against the rule. A mere guess needs a short one."""
    verdict = disagreement(own.text, other.text)
    return verdict is not None and (verdict.sure or is_short(other))


def _when_not_loaded(reading: Reading, saved: Statement) -> _Outcome:
    """Explains a rule that is saved, and that the session does not start with."""
    label = reading.runtime.label
    if reading.vault is None or not reading.is_in_vault(saved.path):
        cause = saved.part.reason or "that part of the file is not sent"
        reason = f"It is saved in {tilde(saved.path)}, and does not load: {cause}."
        return _Outcome(reason, f"Move it to a file that loads; `akm xray {label}` shows them.")
    if not reading.is_connected:
        reason = "It is in the vault, and no block that loads leads there."
        return _Outcome(reason, f"akm adapters install {label}")
    return _when_only_recalled(reading.vault, saved)


def _when_only_recalled(vault: Vault, saved: Statement) -> _Outcome:
    """Explains a rule of the vault that is not in the brief, and comes only when a prompt fits."""
    note = vault.read(vault.name(saved.path))
    address = str(Address(note.path))
    has_cue = bool(note.get("akmWhen"))
    for item in note.items:
        if item.id and item.line == saved.line:
            address = str(Address.of_item(note.path, item.id))
            has_cue = bool(item.remark.cue)
    scope = ""
    if note.project:
        scope = f", for the project {note.project}"
    fits = "its own words, as it has no cue"
    if has_cue:
        fits = "its cue"
    uses = Usage(vault.root).counts().get(address, 0)
    reason = (
        f"It is in the vault{scope}, and not in this session's brief. "
        f"It is recalled when a prompt fits {fits}; uses so far: {uses}."
    )
    return _Outcome(reason, shlex.join(["akm", "mv", address, "--pin"]))
