"""Planning the one edit that Doctor makes: taking a statement out of a file, or moving it."""

from pathlib import Path

from akm.adapters.block import find_block, with_block, without_block
from akm.changes.changeset import ChangeSet
from akm.diagnosis.proposing import TakeOut
from akm.diagnosis.reading import Reading
from akm.errors import AkmError
from akm.proposals import Proposal
from akm.runtimes.entries import without_empty_entries, without_separators
from akm.runtimes.memory import MemoryFile
from akm.text import markdown
from akm.text.decoding import lines_with_ends, with_lf

_HEADING = "Standing rules"


def plan_edit(changes: ChangeSet, reading: Reading, proposal: Proposal) -> bool:
    """Plans the edit that a proposal suggests. Returns False if it has none that is safe."""
    step = proposal.choices[0].step
    if not isinstance(step, TakeOut):
        return False
    runtime = reading.runtime
    path = Path(step.path)
    memory = next((file for file in runtime.memory.files(changes) if file.path == path), None)
    if memory and not memory.writable:
        return False
    if step.move_to:
        if runtime.objection(step.text):
            return False
        try:
            _add_rule(changes, Path(step.move_to), step.text)
        except AkmError:
            return False
        if reading.is_in_vault(path):
            return True  # it is only copied, because other runtimes still need it
    _remove_lines(changes, step, memory)
    return True


def _remove_lines(changes: ChangeSet, step: TakeOut, memory: MemoryFile | None) -> None:
    """Removes a statement's lines. `memory` describes its file, if that is a runtime's memory."""
    path = Path(step.path)
    lines = lines_with_ends(changes.decoded(path).raw)
    del lines[step.line - 1 : step.last_line]
    raw = "".join(lines)
    if memory and without_separators(raw, memory.separator) != raw:
        # An empty entry would trip the runtime's own check.
        raw = without_empty_entries(raw, memory.separator)
    if memory and memory.lock:
        changes.locks.add(memory.lock)
    changes.write_raw(path, raw)


def _add_rule(changes: ChangeSet, path: Path, rule: str) -> None:
    """Adds a rule after the user's own text, and so above akm's block if that ends the file."""
    file = changes.decoded(path)
    block = find_block(file.raw, path)
    if block is None or block.is_edited or file.raw[block.end :].strip():
        changes.write_raw(path, _with_rule(file.raw, rule, file.newline))
        return
    own_text = _with_rule(without_block(file.raw, path), rule, file.newline)
    changes.write_raw(path, with_block(own_text, block.body, path))


def _with_rule(raw: str, rule: str, newline: str) -> str:
    """Returns the text with the rule as a bullet at its end.

    The rule gets a heading, because the text may end in a list that would change its meaning.
    """
    bullet = f"- {rule.removeprefix('- ')}{newline}"
    if not raw:
        return bullet
    ended = raw.removesuffix(newline) + newline
    sections = list(markdown.sections(with_lf(raw)))
    if sections and sections[-1].headings[-1:] == (_HEADING,):
        return ended + bullet
    return f"{ended}{newline}## {_HEADING}{newline}{newline}{bullet}"
