from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.options import RuntimeName, SessionFolder
from akm.config import tilde
from akm.diagnosis.why import Explanation, why
from akm.display import instance_label, style
from akm.parameters import USER, Parameter
from akm.runtimes.registry import select_some
from akm.text import gist

_PLACES_SHOWN = 4
_QUOTE_CHARACTERS = 100


@dataclass(frozen=True)
class Explanations:
    runtimes: list[Explanation]


@dataclass(frozen=True)
class Why(Operation):
    """Find out why a rule is being ignored.

    akm why "Always answer in Korean."
    """

    text: Annotated[str, Parameter(USER, "The rule.", form="text")]
    name: RuntimeName = None
    cwd: SessionFolder = Path()

    result = Explanations

    def run(self, caller: Caller) -> Reply:
        vault = caller.vault_if_any
        runtimes = select_some(caller.config, self.name)
        answers = [why(self.text, runtime, self.cwd, vault) for runtime in runtimes]
        lines: list[str] = []
        for answer in answers:
            lines += _lines(answer)
        return Reply(lines, Explanations(answers))


def _lines(answer: Explanation) -> Iterator[str]:
    """Yields the lines of an explanation: the reason, the quoted places and the next step."""
    yield f"{style(instance_label(answer.runtime, answer.instance), bold=True)}: {answer.reason}"
    for quote in answer.places[:_PLACES_SHOWN]:
        yield f"    {tilde(quote.path)}:{quote.line}: {gist.shorten(quote.text, _QUOTE_CHARACTERS)}"
    yield f"    next: {answer.step}"


COMMAND = Why
