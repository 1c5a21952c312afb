"""`akm compile SOURCE --ask`: the user's runtime drafts knowledge notes, and each must quote the source."""

import json
from typing import Any, NamedTuple

from akm.changes.disk import write_private
from akm.progress import track
from akm.routing.request import CUE_HELP
from akm.runtimes.asking import ask_for_list
from akm.runtimes.configs import dig
from akm.runtimes.registry import askable
from akm.state import read_state, state_of
from akm.text.similarity import body_key
from akm.vault.layers import LAYERS
from akm.vault.note import Note
from akm.vault.vault import Vault

_PART = 16_000  # characters for one call, which leaves its answer room
_TASK = f"""The item is a source that the user saved, or a part of one. Draft the few knowledge notes that are \
worth keeping from it: one idea each, in the source's language, true to it, and clear to a reader who has not seen it.
Answer with a JSON list and nothing else, empty if nothing is worth keeping. Each entry has these keys:
"title": at most ten words that say what it teaches.
"type": one of {", ".join(LAYERS["knowledge"].types)}.
"text": the note, in your own words, at most 150.
"quote": the passage that it rests on: one to three consecutive sentences, copied exactly.
"when": {CUE_HELP}"""


class Draft(NamedTuple):
    title: str
    type: str
    text: str
    quote: str
    when: str


class Drafts:
    """The last answer is kept until it is settled, so that `--yes` applies what `--dry-run` showed."""

    def __init__(self, vault: Vault, source: Note, runtime: str) -> None:
        self._asking, self._text = askable(runtime), source.masked.body
        self._file, self._key = (
            state_of(vault.root) / "drafts.json",
            body_key(f"{runtime} {self._text}"),
        )

    def get(self, *, anew: bool) -> list[Draft]:
        kept = {} if anew else read_state(self._file, {str: [[str]]})
        if rows := kept.get(self._key):
            return [Draft._make(row) for row in rows if len(row) == len(Draft._fields)]
        parts = track(_parts(self._text), f"Asking {self._asking.runtime.title}", least=2)
        return [_draft(row) for part in parts for row in ask_for_list(self._asking, _TASK, [part])]

    def keep(self, drafts: list[Draft]) -> None:
        write_private(self._file, json.dumps({self._key: drafts}).encode())

    def forget(self) -> None:
        self._file.unlink(missing_ok=True)


def _parts(text: str) -> list[str]:
    parts = []
    while len(text) > _PART:
        end = next(
            (n for mark in ("\n\n", "\n", " ") if (n := text.rfind(mark, _PART // 2, _PART)) > 0),
            _PART,
        )
        parts.append(text[:end])
        text = text[end:]
    return [*parts, text]


def _draft(row: Any) -> Draft:
    values = (dig(row, key) for key in Draft._fields)
    return Draft._make(value.strip() if isinstance(value, str) else "" for value in values)
