import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.calling.surroundings import projects_here
from akm.display import finding_lines, table
from akm.errors import AkmError, RefusedError
from akm.guards.approved import approved_guards
from akm.guards.enforcing import add_guard, approve_guards, remove_guards
from akm.guards.matching import guards_met
from akm.guards.reasons import may_quote
from akm.guards.states import guard_states
from akm.parameters import SHELL, USER, Parameter
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.catalog import Catalog
from akm.vault.naming import project_key

Note = Annotated[str, Parameter(SHELL, "A path, a stem or stem#^id.", form="argument")]


@dataclass(frozen=True)
class AddGuard(Operation):
    """Tie a note to a command or a path. An agent only proposes it."""

    note: Note
    command: Annotated[
        str | None, Parameter(SHELL, "A glob over each command of a line.", "PATTERN")
    ] = None
    path: Annotated[
        str | None, Parameter(SHELL, "A glob over the files that a call names.", "GLOB")
    ] = None
    block: Annotated[bool, Parameter(SHELL, "Refuse the call, instead of reminding.")] = False

    callers = SHELL
    writers = SHELL

    def run(self, caller: Caller) -> Reply:
        kind, pattern = _one_of(self.command, self.path)
        effect = "block" if self.block else "remind"
        guarded, receipt = add_guard(
            caller.vault,
            self.note,
            effect,
            kind,
            pattern,
            caller.consent,
            approve=caller.identity.is_person,
        )
        proposed = f"Proposed. It takes effect once the user runs: akm guard approve {shlex.quote(guarded.note)}"
        line = (
            f"In force on this machine: {effect} `{pattern}`, for {guarded.note}"
            if guarded.approved
            else proposed
        )
        return Reply([line, *finding_lines(guarded.findings)], (guarded,), receipt)


@dataclass(frozen=True)
class ListGuards(Operation):
    """List the guards, and whether each is in force on this machine."""

    callers = SHELL

    def run(self, caller: Caller) -> Reply:
        guards = guard_states(Catalog(caller.vault))
        rows = [(g.state, g.effect, g.kind, g.pattern, g.project, g.note) for g in guards]
        lines = (
            table(("State", "Does", "On", "Pattern", "Project", "Note"), rows)
            if rows
            else ["There is no guard."]
        )
        return Reply(lines, ({"guards": guards},))


@dataclass(frozen=True)
class ApproveGuard(Operation):
    """Put a note's guards in force on this machine, as they are now."""

    note: Note

    callers = USER
    writers = USER

    def run(self, caller: Caller) -> Reply:
        _refuse_an_agent(caller)
        guarded, receipt = approve_guards(caller.vault, self.note, caller.consent)
        return Reply(
            [
                *(guarded.changes or ["They are in force already."]),
                *finding_lines(guarded.findings),
            ],
            (guarded,),
            receipt,
        )


@dataclass(frozen=True)
class RemoveGuard(Operation):
    """Remove a note's guards, from the note and from this machine."""

    note: Note

    callers = USER
    writers = USER

    def run(self, caller: Caller) -> Reply:
        _refuse_an_agent(caller)
        guarded, receipt = remove_guards(caller.vault, self.note, caller.consent)
        return Reply([f"Removed the guards of {guarded.note}"], (guarded,), receipt)


@dataclass(frozen=True)
class TryGuards(Operation):
    """Say what the guards in force would do with a call from this folder."""

    command: Annotated[str | None, Parameter(SHELL, "A line of shell. It is not run.", "TEXT")] = (
        None
    )
    path: Annotated[str | None, Parameter(SHELL, "A file.", "PATH")] = None

    callers = SHELL

    def run(self, caller: Caller) -> Reply:
        _one_of(self.command, self.path)
        vault, paths = caller.vault, [self.path] if self.path else []
        met = guards_met(
            approved_guards(vault.root),
            self.command or "",
            paths,
            str(Path.cwd()),
            lambda folder: list(map(project_key, projects_here(caller, vault, Path(folder)))),
        )
        decision = met[0]["effect"] if met else "allow"
        line, note = decision, None
        if met and may_quote(met[0], vault.listener, fresh_memos(vault)):
            note = met[0]["note"]
            line = f"{decision}: {met[0]['text']} ({note})"
        return Reply([line], ({"decision": decision, "note": note},))


def _one_of(command: str | None, path: str | None) -> tuple[str, str]:
    if bool(command) == bool(path):
        raise AkmError("usage", "Give either --command or --path.")
    return ("command", command) if command else ("path", path or "")


def _refuse_an_agent(caller: Caller) -> None:
    if not caller.identity.is_person:
        raise RefusedError(
            "user-only",
            "Only the user decides on guards. Ask them to run this in a terminal of their own.",
        )


COMMAND = Group(
    """Have a note come up at a tool call, or refuse the call.

    akm guard add never-force-push --command 'git push *--force*' --block
    akm guard test --command 'cd app && git push --force'
    akm guard list
    """,
    {
        "add": AddGuard,
        "list": ListGuards,
        "approve": ApproveGuard,
        "remove": RemoveGuard,
        "test": TryGuards,
    },
)
