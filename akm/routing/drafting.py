"""`akm compile SOURCE --ask`: the user's runtime drafts knowledge notes from a source."""

from typing import NamedTuple

import msgspec

from akm.errors import RefusedError
from akm.progress import warn
from akm.routing.request import CUE_HELP
from akm.store import records
from akm.tasks.answers import Dropped
from akm.tasks.model import Model
from akm.tasks.run import Run
from akm.tasks.task import Subject, Task, read_prompt
from akm.text.similarity import body_key
from akm.vault.layers import LAYERS
from akm.vault.note import Note
from akm.vault.standing import standing_of
from akm.vault.vault import Vault

_LONGEST_PART = 16_000  # characters for one call, which leaves its answer room
_PROMPT_BYTES_PER_CHARACTER = 5  # four in UTF-8 at most, and room for the instructions


class DraftedNote(msgspec.Struct):
    """One knowledge note."""

    text: str
    quote: str
    when: str
    title: str = ""
    type: str = ""


class Draft(NamedTuple):
    """A note that a model drafted. `fault` says why it was dropped from the answer, if it was."""

    title: str
    type: str = ""
    text: str = ""
    quote: str = ""
    when: str = ""
    fault: str = ""


class KeptDrafts:
    """The last answer, kept until it is settled, so that `--yes` applies what `--dry-run` showed."""

    def __init__(self, vault: Vault, source: Note, runtime: str) -> None:
        self._record = records.drafts(vault.root)
        self._key = body_key(f"{runtime} {source.masked.body}")

    def load(self) -> list[Draft]:
        """Returns the drafts that this runtime made of this text, or none."""
        rows = self._record.read().get(self._key, [])
        return [Draft(*row) for row in rows if 0 < len(row) <= len(Draft._fields)]

    def keep(self, drafts: list[Draft]) -> None:
        """Stores these drafts on disk, in place of any that were kept before."""
        self._record.write({self._key: [list(draft) for draft in drafts]})

    def forget(self) -> None:
        """Deletes the stored drafts, so that the next run asks the model again."""
        self._record.delete()


def ask_for_drafts(source: Note, model: Model) -> list[Draft]:
    """Has a model draft notes from each part of a source. Refuses a source that it may not hear."""
    longest = min(_LONGEST_PART, model.prompt_bytes // _PROMPT_BYTES_PER_CHARACTER)
    parts = _split(source.masked.body, longest)
    standing = standing_of(source)
    subjects = [
        Subject(f"part {number} of {source.path}", part, standing)
        for number, part in enumerate(parts, 1)
    ]
    prompt = read_prompt("draft", types=", ".join(LAYERS["knowledge"].types), cue_help=CUE_HELP)
    run = Run(Task(prompt, subjects, DraftedNote, batch_size=1), model)
    if not run.batches:
        raise RefusedError(
            "held-back",
            f"{source.path} was not sent to {model.title}, because {run.held_back[0].why}. "
            "Ask a runtime that may hear it, or share it with `akm mv NOTE --audience WHO`.",
        )
    for held in run.held_back:
        warn(f"Not sent to {model.title}, because {held.why}: {held.name}.")
    run.ask_all()
    return [_draft_of(row) for row in run.rows]


def _split(text: str, longest: int) -> list[str]:
    """Splits a text into parts of at most `longest` characters, with nothing left out."""
    parts = []
    while len(text) > longest:
        end = _best_break(text, longest)
        parts.append(text[:end])
        text = text[end:]
    return [*parts, text]


def _best_break(text: str, longest: int) -> int:
    """Finds the last paragraph break, else line break, else space, in the second half of a part."""
    for mark in ("\n\n", "\n", " "):
        position = text.rfind(mark, longest // 2, longest)
        if position > 0:
            return position
    return longest


def _draft_of(row: DraftedNote | Dropped) -> Draft:
    """Turns a row of the model's answer into a draft. A dropped row gives one with its fault."""
    if isinstance(row, Dropped):
        return Draft(row.fields.get("title", "").strip(), fault=row.reason)
    return Draft(
        title=row.title.strip(),
        type=row.type.strip(),
        text=row.text.strip(),
        quote=row.quote.strip(),
        when=row.when.strip(),
    )
