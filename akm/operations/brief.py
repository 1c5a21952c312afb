import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.errors import AkmError
from akm.operations.operation import Caller, Operation, Reply
from akm.parameters import ANYONE, SHELL, Parameter
from akm.recall.brief import brief
from akm.state import project_of


@dataclass(frozen=True)
class Brief(Operation):
    """Print what a session must know at its start.

    akm brief
    akm brief --project shop --shared
    """

    project: Annotated[
        str | None, Parameter(ANYONE, "Default: the one that this folder is tied to.", "NAME")
    ] = None
    shared: Annotated[bool, Parameter(ANYONE, "Leave out personal context, for a group chat.")] = (
        False
    )
    hook: Annotated[
        str | None,
        Parameter(SHELL, "Read that runtime's hook event, and answer in its format.", "RUNTIME"),
    ] = None

    def run(self, caller: Caller) -> Iterator[Reply]:
        project = self.project or caller.project or project_of(Path.cwd())
        result = brief(caller.vault, project=project, shared=self.shared or caller.shared)
        text = (
            _for_hook(self.hook, result.text, caller)
            if self.hook and not caller.json
            else result.text
        )
        yield Reply([text.rstrip("\n")], (result,))


def _for_hook(name: str, text: str, caller: Caller) -> str:
    from akm.replies import harmless
    from akm.runtimes.registry import select_one

    try:
        event = dict(json.loads(caller.piped() or "{}"))
    except (ValueError, TypeError, AkmError):
        event = {}
    hooks = select_one(name).hooks
    return hooks.reply(event, harmless(text)) if hooks else text


OPERATION = Brief
