from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.options import For, Shared
from akm.calling.views import view
from akm.parameters import ANYONE, USER, Parameter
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

    callers = ANYONE

    def run(self, caller: Caller) -> Reply:
        vault = view(caller, self.project, shared=self.shared, for_=self.for_, as_session=True)
        options = f" --instance {caller.identity.claimed}" if caller.identity.claimed else ""
        result, given, _ = brief(vault, vault.listener, options=options)
        if caller.identity.door is not USER:
            Usage(vault.root).count(memo.address for memo in given)
        return Reply([result.text.rstrip("\n")], result)


COMMAND = Brief
