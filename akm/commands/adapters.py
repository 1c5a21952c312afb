from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.adapters.block import marked
from akm.adapters.install import Options, install
from akm.adapters.ledger import Ledger
from akm.adapters.skills import remove_skills
from akm.adapters.status import AdapterChange, AdapterReport, Target, known_targets, status_of
from akm.adapters.uninstall import restore_replaced, uninstall
from akm.adapters.wording import wording_for
from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.calling.options import RuntimeNames
from akm.calling.sdk import require_mcp_sdk
from akm.changes.changeset import ChangeSet
from akm.changes.files import DISK, real
from akm.changes.transaction import Receipt, transact
from akm.config import tilde
from akm.display import counted, finding_lines, instance_label, table
from akm.drift import schedule
from akm.findings import failed
from akm.parameters import FOLDER, USER, Parameter
from akm.runtimes.registry import select

ProjectFolder = Annotated[
    Path | None, Parameter(USER, "In this project, not globally.", "DIR", path=FOLDER)
]
TiedProject = Annotated[str | None, Parameter(USER, "Tie it to this project's context.", "NAME")]
AllChatsShared = Annotated[bool | None, Parameter(USER, "All its chats are groups, or none is.")]


@dataclass(frozen=True)
class Adapters:
    runtimes: list[AdapterReport]


@dataclass(frozen=True)
class RuntimeBlock:
    runtime: str
    instance: str | None
    block: str


@dataclass(frozen=True)
class Blocks:
    """The block of each runtime that was named. `block` is the first, or one for any runtime."""

    block: str
    runtimes: list[RuntimeBlock]


@dataclass(frozen=True)
class Install(Operation):
    """Write one marked block where each runtime reads it."""

    names: RuntimeNames = ()
    project_dir: ProjectFolder = None
    project: TiedProject = None
    shared: AllChatsShared = None
    allow: Annotated[
        bool, Parameter(USER, "Let it run `akm agent` and edit the vault's notes.")
    ] = False
    hook: Annotated[
        bool, Parameter(USER, "Give each session the brief, and each prompt what it needs.")
    ] = False
    mcp: Annotated[bool, Parameter(USER, "Register akm's MCP server.")] = False
    keep_snippet: Annotated[bool, Parameter(USER, "Leave a pasted AKM snippet in place.")] = False

    writers = USER
    result = (AdapterChange, Receipt)

    def run(self, caller: Caller) -> Reply:
        if self.mcp:
            require_mcp_sdk()
        options = Options(
            folder=self.project_dir,
            project=self.project,
            shared=self.shared,
            allow=self.allow,
            hook=self.hook,
            mcp=self.mcp,
            keep_snippet=self.keep_snippet,
        )
        installed, receipt = install(caller.whole_vault, self.names, options, caller.consent)
        lines = _adapter_table(installed.runtimes)
        entry_files = {report.path for report in installed.runtimes}
        settings = sorted(set(receipt.changed) - entry_files)
        if settings:
            lines.append(f"Settings: {', '.join(map(tilde, settings))}")
        lines += finding_lines(installed.findings)
        return Reply(lines, installed, receipt, failed=failed(installed.findings))


@dataclass(frozen=True)
class Uninstall(Operation):
    """Remove all that install added. The vault and the backups stay."""

    names: RuntimeNames = ()
    project_dir: ProjectFolder = None
    everything: Annotated[
        bool, Parameter(USER, "Projects, skills and the schedule too.", name="all")
    ] = False
    restore: Annotated[bool, Parameter(USER, "With --all: put back what akm replaced.")] = True

    writers = USER
    result = (AdapterChange, Receipt)

    def run(self, caller: Caller) -> Reply:
        leaves_nothing = self.everything and not self.names

        def plan(changes: ChangeSet) -> AdapterChange:
            removed = uninstall(
                changes, caller.config, self.names, self.project_dir, everything=self.everything
            )
            if self.everything:
                remove_skills(changes, select(caller.config, self.names))
            if leaves_nothing and self.restore:
                restore_replaced(changes)
            return removed

        removed, receipt = transact(plan, caller.consent)
        if leaves_nothing:
            schedule.remove(None, caller.consent)
        lines = []
        if not receipt.dry_run:
            lines.append(f"Took akm out of {counted(len(receipt.changed), 'file')}.")
        lines += finding_lines(removed.findings)
        return Reply(lines, removed, receipt)


@dataclass(frozen=True)
class ShowStatus(Operation):
    """Show whether each block is installed, loads, and can write."""

    names: RuntimeNames = ()
    project_dir: ProjectFolder = None

    result = Adapters

    def run(self, caller: Caller) -> Reply:
        ledger = Ledger.load(DISK)
        targets = []
        if self.project_dir:
            folder = real(self.project_dir)
            targets = [Target(runtime, folder) for runtime in select(caller.config, self.names)]
        if not targets:
            targets = list(known_targets(caller.config, ledger, self.names))
        reports = [status_of(target, DISK, ledger).report() for target in targets]
        if not reports:
            return Reply(["No runtime was found."], Adapters([]))
        return Reply(_adapter_table(reports), Adapters(reports))


@dataclass(frozen=True)
class PrintBlock(Operation):
    """Print the block, for a subagent's brief."""

    names: RuntimeNames = ()
    project_dir: ProjectFolder = None
    project: TiedProject = None
    shared: AllChatsShared = None

    result = Blocks

    def run(self, caller: Caller) -> Reply:
        wording = wording_for(
            caller.whole_vault,
            portable=bool(self.project_dir),
            project=self.project,
            shared=bool(self.shared),
        )
        runtimes = []
        if self.names:
            runtimes = list(select(caller.config, self.names))
        blocks = [
            RuntimeBlock(runtime.name, runtime.instance, marked(wording.body(runtime)))
            for runtime in runtimes
        ]
        first = marked(wording.body(next(iter(runtimes), None)))
        return Reply([first], Blocks(first, blocks))


def _adapter_table(reports: list[AdapterReport]) -> list[str]:
    """Lays out a table of the runtimes: whether each is installed, what it can do, and where."""
    rows = []
    for report in reports:
        abilities: list[str | None] = [None, None]
        if report.installed:
            abilities = [report.loads, report.can_write]
        label = instance_label(report.runtime, report.instance)
        file = report.path and tilde(report.path)
        rows.append([label, report.installed, *abilities, _root_cell(report.root), file])
    return list(table(("Runtime", "Installed", "Loads", "Can write", "Root", "File"), rows))


def _root_cell(root: str | None) -> str | None:
    """Spells the vault that a block names, and says so if that folder is gone."""
    if root is None:
        return None
    if Path(root).is_dir():
        return tilde(root)
    return f"{tilde(root)} (gone: run `akm audit --fix`)"


COMMAND = Group(
    """Point each runtime at the vault.

    akm adapters install --allow
    akm adapters install codex --project-dir . --project shop
    akm adapters status
    """,
    {"install": Install, "uninstall": Uninstall, "status": ShowStatus, "print": PrintBlock},
)
