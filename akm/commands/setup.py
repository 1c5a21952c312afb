from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.results import DryRun
from akm.display import (
    DRY_RUN,
    finding_lines,
    style,
)
from akm.findings import failed
from akm.parameters import (
    FOLDER,
    USER,
    Parameter,
)
from akm.setup.setup import PARTS, SetUp, Wishes, set_up
from akm.vault.settings import LANGUAGES


@dataclass(frozen=True)
class SetEverythingUp(Operation):
    """Set everything up: a vault, every runtime, and what they know.

    akm setup
    akm setup --lang ko --no-schedule
    """

    folder: Annotated[
        Path | None, Parameter(USER, "The vault's folder.", "DIR", form="argument", path=FOLDER)
    ] = None
    lang: Annotated[
        str | None,
        Parameter(
            USER, "The language of a new vault's rules, and of the block.", choices=LANGUAGES
        ),
    ] = None
    leave_pointers: Annotated[bool, Parameter(USER, "Replace what is imported with pointers.")] = (
        False
    )
    corrections: Annotated[
        bool,
        Parameter(USER, "Also read your transcripts for explicit corrections, now and daily."),
    ] = False
    no_blocks: Annotated[bool, Parameter(USER, "Leave out the blocks.")] = False
    no_permissions: Annotated[bool, Parameter(USER, "Leave out the permissions.")] = False
    no_hooks: Annotated[bool, Parameter(USER, "Leave out the hooks.")] = False
    no_mcp: Annotated[bool, Parameter(USER, "Leave out the MCP server.")] = False
    no_import: Annotated[bool, Parameter(USER, "Leave out the import.")] = False
    no_skills: Annotated[bool, Parameter(USER, "Leave out the skills.")] = False
    no_schedule: Annotated[bool, Parameter(USER, "Leave out the schedule.")] = False

    writers = USER
    result = (SetUp, DryRun)

    def run(self, caller: Caller) -> Reply:
        folder = self.folder or caller.vault_folder
        declined = [part for part in PARTS if getattr(self, f"no_{part}")]
        wishes = Wishes(folder, self.lang, declined, self.leave_pointers, self.corrections)
        result = set_up(caller.config, wishes, caller.consent)
        lines = list(result.steps) or ["Everything is set up already."]
        if caller.dry_run:
            lines += [*finding_lines(result.findings), DRY_RUN]
        else:
            lines += _closing_lines(result)
        return Reply(lines, (result, DryRun(caller.dry_run)), failed=failed(result.findings))


def _closing_lines(result: SetUp) -> Iterator[str]:
    """Says what is left for the user to do, and how to take the setup back."""
    yield ""
    if result.findings:
        yield "What is left for you:"
        yield from finding_lines(result.findings)
    else:
        yield "The check found nothing."
    undo = [f"akm undo {change}" for change in reversed(result.changes)]
    if _has_step(result, "schedule"):
        undo.insert(0, "akm schedule remove")
    if not undo:
        return
    if not _has_step(result, "corrections"):
        yield "akm can read your transcripts for explicit corrections: akm corrections scan"
    yield style("To take akm out again and keep the vault: akm adapters uninstall --all", dim=True)
    yield style(f"To take it all back: {'; '.join(undo)}", dim=True)


def _has_step(result: SetUp, name: str) -> bool:
    """Tells whether the setup reported a step of this name, such as `schedule`."""
    return any(step.startswith(f"{name}:") for step in result.steps)


COMMAND = SetEverythingUp
