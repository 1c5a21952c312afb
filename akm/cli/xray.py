from collections.abc import Iterator
from pathlib import Path

import click

from akm.cli.session import Session, common_options, folder_options, pass_session
from akm.config import tilde
from akm.diagnosis.pages import write_xray
from akm.diagnosis.xray import Instruction, Method, View, side_by_side, xray
from akm.display import instance_label, style, table
from akm.runtimes.registry import select_some
from akm.text import gist


@click.command("xray")
@click.argument("name", metavar="[RUNTIME]", required=False)
@folder_options
@click.option(
    "--capture", is_flag=True, help="Start the runtime against a recorder. No model is called."
)
@click.option(
    "--self-report", is_flag=True, help="Have the runtime list its own context, where it can."
)
@click.option(
    "--reconstruct", is_flag=True, help="From today's files, also where a snapshot is stored."
)
@click.option("--markdown", is_flag=True, help="Print the Markdown report.")
@common_options
@pass_session
def command(
    session: Session,
    name: str | None,
    cwd: Path,
    out: Path | None,
    capture: bool,
    self_report: bool,
    reconstruct: bool,
    markdown: bool,
) -> None:
    """Show the context that a session starts with.

    \b
    akm xray                       every runtime, side by side
    akm xray codex --cwd ~/shop
    akm xray hermes --capture
    """
    method: Method = (
        "capture"
        if capture
        else "self-report"
        if self_report
        else "reconstruct"
        if reconstruct
        else "best"
    )
    if capture or self_report:
        session.warn(
            "This starts the runtime, so its hooks and MCP servers will run. No model is called."
        )
    views = [
        xray(runtime, cwd, method, session.vault_if_any)
        for runtime in select_some(session.config, name)
    ]
    instructions = side_by_side(views) if len(views) > 1 else []
    files = write_xray(out, cwd, views, instructions)
    summary = [
        *(line for view in views for line in _view(view)),
        *_differences(views, instructions),
        f"Wrote {tilde(files[0])} and .md",
    ]
    text = [Path(files[1]).read_text(encoding="utf-8")] if markdown else summary
    session.reply(text, {"runtimes": views, "instructions": instructions, "files": files})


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
