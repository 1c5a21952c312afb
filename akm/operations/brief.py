from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from akm.errors import AkmError
from akm.operations.operation import Caller, For, Operation, Reply, Shared
from akm.parameters import ANYONE, SHELL, USER, Parameter
from akm.recall.brief import brief
from akm.vault.cache.usage import Usage


@dataclass(frozen=True)
class Brief(Operation):
    """Print what a session must know at its start.

    akm brief
    akm brief --project shop --for hermes:home
    """

    project: Annotated[str | None, Parameter(ANYONE, "Default: this folder's.", "NAME")] = None
    shared: Shared = False
    for_: For = None
    hook: Annotated[
        str | None,
        Parameter(SHELL, "Read that runtime's hook event, and answer in its format.", "RUNTIME"),
    ] = None

    def run(self, caller: Caller) -> Iterator[Reply]:
        if self.hook and caller.who is USER:  # a hook's process need not bear the runtime's mark
            caller.served = self.hook
        vault = caller.view(self.project, shared=self.shared, for_=self.for_, as_session=True)
        options = f" --instance {caller.claimed}" if caller.claimed else ""
        result, given, _ = brief(vault, vault.listener, options=options)
        if caller.who is not USER:
            Usage(vault.root).count(memo.address for memo in given)
        text = (
            _for_hook(self.hook, result.text, caller)
            if self.hook and not caller.json
            else result.text
        )
        yield Reply([text.rstrip("\n")], (result,))


def _for_hook(name: str, text: str, caller: Caller) -> str:
    """For the hook lines that the first release installed."""
    from akm.hooks.events import Event
    from akm.runtimes.registry import select_one

    runtime = select_one(name)
    if not runtime.definition.events.get("first_turn"):
        return text
    try:
        event = Event.of(runtime.name, caller.piped() or b"")
    except (ValueError, AkmError):
        event = Event.of(runtime.name, b"")
    return event.reply("" if event.get("first_turn") is False else text)


OPERATION = Brief
