from dataclasses import dataclass
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.results import NotePlace
from akm.changes.transaction import Receipt
from akm.guards.states import withdrawn_advice
from akm.parameters import USER, Parameter
from akm.routing.archive import archive


@dataclass(frozen=True)
class Archive(Operation):
    """Retire a note or one item, with its pointers, to 90-archive/.

    akm archive old-deploy-steps
    akm archive "user-preferences#^3fa9c1"
    """

    note: Annotated[str, Parameter(USER, "A path, a stem or stem#^id.", form="argument")]

    writers = USER
    result = (NotePlace, Receipt)

    def run(self, caller: Caller) -> Reply:
        vault = caller.vault
        address, receipt = archive(vault, self.note, caller.consent)
        lines = [f"Archived in {address.path}", *withdrawn_advice(vault)]
        return Reply(lines, NotePlace(address.path, address.item), receipt)


COMMAND = Archive
