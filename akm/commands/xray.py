from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.options import ReportFolder, RuntimeName, SessionFolder
from akm.config import tilde
from akm.diagnosis.overlay import ADDED_BY_RUNTIME
from akm.diagnosis.pages import write_xray
from akm.diagnosis.xray import Instruction, Method, ShownPart, View, side_by_side, xray
from akm.display import instance_label, style, table
from akm.parameters import USER, Parameter
from akm.runtimes.registry import select_some
from akm.text import gist

_DIFFERENCES_SHOWN = 10
_INSTRUCTION_CHARACTERS = 70


@dataclass(frozen=True)
class Contexts:
    runtimes: list[View]
    instructions: list[Instruction]
    files: list[str]


@dataclass(frozen=True)
class XRay(Operation):
    """Show the context that a session starts with.

    akm xray                       every runtime, side by side
    akm xray codex --cwd ~/shop
    akm xray hermes --capture
    """

    name: RuntimeName = None
    cwd: SessionFolder = Path()
    out: ReportFolder = None
    capture: Annotated[
        bool, Parameter(USER, "Start the runtime against a recorder. No model is called.")
    ] = False
    self_report: Annotated[
        bool, Parameter(USER, "Have the runtime list its own context, where it can.")
    ] = False
    reconstruct: Annotated[
        bool, Parameter(USER, "From today's files, also where a snapshot is stored.")
    ] = False
    markdown: Annotated[bool, Parameter(USER, "Print the Markdown report.")] = False

    result = Contexts

    def run(self, caller: Caller) -> Reply:
        if self.capture or self.self_report:
            caller.terminal.say(
                "This starts the runtime, so its hooks and MCP servers will run. No model is called."
            )
        views = [
            xray(runtime, self.cwd, self._method(), caller.vault_if_any)
            for runtime in select_some(caller.config, self.name)
        ]
        instructions = []
        if len(views) > 1:
            instructions = side_by_side(views)
        files = write_xray(self.out, self.cwd, views, instructions)
        result = Contexts(views, instructions, files)
        if self.markdown:
            return Reply([Path(files[1]).read_text(encoding="utf-8")], result)
        lines: list[str] = []
        for view in views:
            lines += _view_lines(view)
        lines += _differences(views, instructions)
        lines.append(f"Wrote {tilde(files[0])} and .md")
        return Reply(lines, result)

    def _method(self) -> Method:
        """Gives the way of finding the context that the flags ask for, or `best` if none does."""
        if self.capture:
            return "capture"
        if self.self_report:
            return "self-report"
        if self.reconstruct:
            return "reconstruct"
        return "best"


def _view_lines(view: View) -> Iterator[str]:
    """Yields a title and a table for one runtime. Its skills share a row, as does its own prompt."""
    name = style(instance_label(view.runtime, view.instance), bold=True)
    title = f"{name}: about {view.tokens:,} tokens; {view.evidence}"
    if view.note:
        title += f" ({view.note})"
    rows = [_row_of(part) for part in view.parts if part.path and part.label != "skill"]
    skills = [part for part in view.parts if part.label == "skill"]
    if skills:
        rows.append(_summed_row("stable", f"skills: {len(skills)}", skills))
    added = [part for part in view.parts if part.label == ADDED_BY_RUNTIME]
    if added:
        rows.append(_summed_row("runtime", ADDED_BY_RUNTIME, added))
    yield title
    yield from table(("Tier", "Scope", "Tokens", "Status", "Part"), rows)
    yield ""


def _row_of(part: ShownPart) -> list[str]:
    """Gives the table cells for one part of a context: tier, scope, tokens, status and file."""
    name = tilde(part.path or "")
    if part.reason:
        name += f": {part.reason}"
    return [part.tier, part.scope, f"{part.tokens:,}", part.status, name]


def _summed_row(tier: str, name: str, parts: list[ShownPart]) -> list[str]:
    """Makes one row for several parts, which counts as loaded if any of them has text."""
    status = parts[0].status
    if any(part.text for part in parts):
        status = "loaded"
    tokens = sum(part.tokens for part in parts)
    return [tier, "global", f"{tokens:,}", status, name]


def _differences(views: list[View], instructions: list[Instruction]) -> Iterator[str]:
    """Counts the instructions that all runtimes get, and lists the first that only some get."""
    if not instructions:
        return
    partly = [each for each in instructions if len(each.runtimes) < len(views)]
    shared = len(instructions) - len(partly)
    yield f"Instructions that all of them get: {shared}. That only some get: {len(partly)}."
    for each in partly[:_DIFFERENCES_SHOWN]:
        yield f"  {', '.join(each.runtimes)}: {gist.shorten(each.text, _INSTRUCTION_CHARACTERS)}"


COMMAND = XRay
