from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from akm.layout import style
from akm.operations.operation import Caller, Operation, Reply, Shared
from akm.parameters import ANYONE, Parameter
from akm.search.show import show


@dataclass(frozen=True)
class Show(Operation):
    """Print a note or one section, with its backlinks.

    akm show release-checklist
    akm show "release-checklist#Verification"
    """

    note: Annotated[
        str, Parameter(ANYONE, "A path, a stem, stem#heading or stem#^id.", form="argument")
    ]

    shared: Shared = False

    def run(self, caller: Caller) -> Iterator[Reply]:
        shown = show(caller.vault, self.note, shared=self.shared or caller.shared)
        links = [f"  {link.path}:{link.line}" for link in shown.backlinks]
        head = style(f"{shown.path}:{shown.line}", bold=True)
        yield Reply(
            [head, shown.text.rstrip("\n"), *(["", "Linked from:"] if links else []), *links],
            (shown,),
        )


OPERATION = Show
