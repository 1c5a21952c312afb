from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.options import (
    ReportFolder,
    RuntimeName,
    SessionFolder,
)
from akm.config import tilde
from akm.diagnosis.pages import write_xray
from akm.diagnosis.xray import Instruction, Method, View, side_by_side, xray
from akm.display import (
    instance_label,
    style,
    table,
)
from akm.parameters import (
    USER,
    Parameter,
)
from akm.runtimes.registry import select_some
from akm.text import gist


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
        lines = [line for view in views for line in _view(view)]
        lines += _differences(views, instructions)
        lines.append(f"Wrote {tilde(files[0])} and .md")
        return Reply(lines, result)

    def _method(self) -> Method:
        if self.capture:
            return "capture"
        if self.self_report:
            return "self-report"
        if self.reconstruct:
            return "reconstruct"
        return "best"


def _view(view: View) -> Iterator[str]:
    title = style(instance_label(view.runtime, view.instance), bold=True)
    yield f"{title}: about {view.tokens:,} tokens; {view.evidence}" + (
        f" ({view.note})" if view.note else ""
    )
    own = [part for part in view.parts if part.path and part.label != "skill"]
    rows = [
        (
            p.tier,
            p.scope,
            f"{p.tokens:,}",
            p.status,
            tilde(p.path or "") + (f": {p.reason}" if p.reason else ""),
        )
        for p in own
    ]
    for tier, label in (("stable", "skill"), ("runtime", "added by the runtime")):
        if rest := [part for part in view.parts if part.label == label]:
            name = f"skills: {len(rest)}" if label == "skill" else label
            rows.append(
                (
                    tier,
                    "global",
                    f"{sum(p.tokens for p in rest):,}",
                    "loaded" if any(p.text for p in rest) else rest[0].status,
                    name,
                )
            )
    yield from table(("Tier", "Scope", "Tokens", "Status", "Part"), rows)
    yield ""


def _differences(views: list[View], instructions: list[Instruction]) -> Iterator[str]:
    some = [each for each in instructions if len(each.runtimes) < len(views)]
    if instructions:
        yield f"Instructions that all of them get: {len(instructions) - len(some)}. That only some get: {len(some)}."
    yield from (
        f"  {', '.join(each.runtimes)}: {gist.shorten(each.text, 70)}" for each in some[:10]
    )


COMMAND = XRay
