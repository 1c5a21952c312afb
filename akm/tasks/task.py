"""What a model is asked: a prompt, the texts to judge, and the type of the answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any, Generic, NamedTuple, NewType, TypeVar

import msgspec

from akm.vault.audience import Standing

_PROMPTS = Path(__file__).parent / "prompts"

RowT = TypeVar("RowT", bound=msgspec.Struct)

# The type of a row's field that names a subject. Once verified, it is an index into `Task.subjects`.
SubjectId = NewType("SubjectId", int)


class Subject(NamedTuple):
    """One text that a model is to judge. `name` is sent only for what is `known`."""

    name: str
    text: str
    standing: Standing


@dataclass(frozen=True)
class Task(Generic[RowT]):
    """A question about some subjects. Its answer is a list of rows, each of `row_type`."""

    prompt: str
    subjects: Sequence[Subject]
    row_type: type[RowT]
    # Says why a row of the right type must still be dropped. None accepts the row.
    fault_in: Callable[[RowT], str | None] | None = None
    # The most subjects in one call. None sends as many as fit.
    batch_size: int | None = None
    # The most characters of one subject that are sent. None sends it whole, or not at all.
    excerpt_length: int | None = None
    # Whether the question is about pairs, so that every two subjects must meet in some call.
    compares_pairs: bool = False
    # What is known already. Every call gets these, and an answer may name one by its `name`.
    known: Sequence[Subject] = ()

    @property
    def schema(self) -> dict[str, Any]:
        """Returns the JSON Schema of an answer, without what only a programmer needs."""
        _, definitions = msgspec.json.schema_components([self.row_type])
        row = definitions.pop(self.row_type.__name__)
        row.pop("title")
        row.pop("description", None)
        for field in row["properties"].values():
            field.pop("default", None)
        schema: dict[str, Any] = {"type": "array", "items": row}
        if definitions:
            schema["$defs"] = definitions
        return schema


def read_prompt(name: str, **values: str) -> str:
    """Reads `prompts/NAME.md`, and puts each value in the place of its `$key`."""
    text = (_PROMPTS / f"{name}.md").read_text(encoding="utf-8")
    return Template(text).substitute(values).strip()
