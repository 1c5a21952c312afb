from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.changes.transaction import Receipt
from akm.config import tilde
from akm.display import table
from akm.errors import AkmError
from akm.parameters import EXISTING_FOLDER, USER, Parameter, PathRule
from akm.routing.ties import Project, projects, tie, untie

_FOLDER_HELP = "The folder. Default: this one."
_FOLDER_THAT_MAY_BE_GONE = PathRule(may_be_file=False, is_resolved=True)


@dataclass(frozen=True)
class Projects:
    projects: list[Project]


@dataclass(frozen=True)
class Tied:
    name: str
    folder: str


@dataclass(frozen=True)
class Untied:
    projects: list[str]
    folder: str


@dataclass(frozen=True)
class ListProjects(Operation):
    """List the projects that the vault knows."""

    result = Projects

    def run(self, caller: Caller) -> Reply:
        found = projects(caller.whole_vault)
        if not found:
            return Reply(["There is no project yet."], Projects([]))
        rows = []
        for project in found:
            places = dict.fromkeys([*map(tilde, project.folders), *project.repositories])
            rows.append((project.name, ", ".join(places)))
        return Reply(table(("Project", "Known by"), rows), Projects(found))


@dataclass(frozen=True)
class Tie(Operation):
    """Make a folder, with its worktrees and clones, belong to a project."""

    name: Annotated[str, Parameter(USER, "The project.", form="argument")]
    folder: Annotated[
        Path, Parameter(USER, _FOLDER_HELP, "DIR", form="argument", path=EXISTING_FOLDER)
    ] = Path()

    writers = USER
    result = (Tied, Receipt)

    def run(self, caller: Caller) -> Reply:
        if not self.name.strip():
            raise AkmError("usage", "The project needs a name: `akm project tie NAME`.")
        receipt = tie(caller.whole_vault, self.name, self.folder, caller.consent)
        line = f"{tilde(self.folder)} is the project {self.name}."
        return Reply([line], Tied(self.name, str(self.folder)), receipt)


@dataclass(frozen=True)
class Untie(Operation):
    """Take a folder, with its worktrees and clones, from its project. The notes stay."""

    folder: Annotated[
        Path, Parameter(USER, _FOLDER_HELP, "DIR", form="argument", path=_FOLDER_THAT_MAY_BE_GONE)
    ] = Path()

    writers = USER
    result = (Untied, Receipt)

    def run(self, caller: Caller) -> Reply:
        names, receipt = untie(caller.whole_vault, self.folder, caller.consent)
        line = (
            f"{tilde(self.folder)} and its other clones no longer belong to {' or '.join(names)}."
        )
        return Reply([line], Untied(names, str(self.folder)), receipt)


COMMAND = Group(
    """See the projects, and say which folder is which.

    akm project tie shop ~/code/webshop
    akm project untie ~/code/webshop
    akm project list
    """,
    {"list": ListProjects, "tie": Tie, "untie": Untie},
)
