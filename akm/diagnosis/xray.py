"""`akm xray`: the context that a session starts with, from the best evidence at hand."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from akm.adapters.block import blanked
from akm.adapters.ledger import Ledger
from akm.adapters.settings import hook_settings
from akm.adapters.status import Target
from akm.adapters.vaults import session_of
from akm.changes.files import DISK, Files
from akm.config import git_root
from akm.diagnosis.overlay import overlay
from akm.diagnosis.recorder import capture
from akm.display import instance_label
from akm.errors import AkmError
from akm.recall.brief import brief
from akm.recall.recall import LIMIT
from akm.runtimes.definition import definitions
from akm.runtimes.parts import Part, down_to, present, read_part
from akm.runtimes.runtime import Runtime
from akm.secrets import mask
from akm.text import gist, markdown
from akm.text.similarity import body_key
from akm.vault.vault import Vault

Evidence = Literal["snapshot", "runtime-parts", "reconstruction"]
Method = Literal["best", "capture", "self-report", "reconstruct"]


@dataclass(frozen=True)
class ShownPart:
    path: str | None
    label: str
    tier: str
    scope: str
    status: str
    text: str
    reason: str | None
    characters: int
    tokens: int
    lost: str  # what the user wrote, where none of it arrives


@dataclass(frozen=True)
class View:
    runtime: str
    instance: str | None
    evidence: Evidence
    note: str | None
    tokens: int
    parts: list[ShownPart]


@dataclass(frozen=True)
class Instruction:
    text: str
    runtimes: list[str]


def xray(runtime: Runtime, cwd: Path, method: Method = "best", vault: Vault | None = None) -> View:
    evidence, note, parts = _best_evidence(runtime, cwd, method, reconstruct(runtime, cwd, DISK))
    if evidence == "reconstruction":
        reason = "its own prompt, tools, hooks and MCP servers show only in a snapshot"
        parts = [
            Part(
                None,
                "runtime",
                "global",
                "not_checked",
                reason=reason,
                label="added by the runtime",
            ),
            *parts,
        ]
    parts += _from_hooks(runtime, cwd, vault) if vault and method != "capture" else []
    shown = list(map(_shown, parts))
    return View(
        runtime.name, runtime.instance, evidence, note, sum(part.tokens for part in shown), shown
    )


def reconstruct(runtime: Runtime, cwd: Path, files: Files) -> list[Part]:
    """What it loads, and the entry files nearby that it does not."""
    parts = runtime.load(cwd, files)
    listed = {part.path for part in parts}
    names = {n for d in definitions().values() for n in (d.project_entry, *d.other_entries) if n}
    nearby = [
        *down_to(cwd, git_root(cwd) or cwd),
        *sorted(p for p in cwd.glob("[!.]*") if p.is_dir())[:200],
    ]
    for folder in nearby if cwd != Path.home() else []:
        where = (
            "it is in a folder that is not the working one"
            if folder != cwd
            else f"{runtime.title} does not read this file"
        )
        unread = (folder / name for name in sorted(names) if folder / name not in listed)
        parts += [
            p.withheld("shadowed", where)
            for p in present([read_part(files, path, "work", "project") for path in unread])
        ]
    if not any(part.path == runtime.entry_file(files) for part in parts):
        parts += [
            p
            for p in [read_part(files, runtime.entry_file(files), "stable", "global")]
            if not p.arrives
        ]
    return parts


def _from_hooks(runtime: Runtime, cwd: Path, vault: Vault) -> list[Part]:
    record = Target(runtime).recorded(Ledger.load())
    if record is None or not record.hook or runtime.hooks is None:
        return []
    text = brief(vault, session_of(runtime, cwd, vault)).briefing.text
    start = Part(
        vault.root, "memory", "global", "loaded", text, text, "the brief, by akm's hook", "brief"
    )
    each = f"each prompt gets up to {LIMIT:,} characters more; see `akm recall PROMPT`"
    parts = [
        start,
        Part(vault.root, "memory", "global", "not_checked", reason=each, label="recall"),
    ]
    obstacle = runtime.hooks.obstacle(hook_settings(runtime, record, DISK), DISK)
    return [part.withheld("blocked", obstacle) for part in parts] if obstacle else parts


def side_by_side(views: list[View]) -> list[Instruction]:
    """Each instruction with the runtimes that get it: those that only some get come first."""
    found: dict[str, Instruction] = {}
    for view in views:
        label = instance_label(view.runtime, view.instance)
        for part in (part for part in view.parts if part.path and part.label != "skill"):
            own = blanked(part.text, Path()).partition("## akm: ")[0]
            adapter = ["The akm block"] if "## akm: " in part.text else []
            for text in (*adapter, *(block.text for block in markdown.blocks(own))):
                entry = found.setdefault(
                    body_key(text), Instruction(gist.shorten(gist.plain(text), 200), [])
                )
                entry.runtimes.extend([label] if label not in entry.runtimes else [])
    return sorted(
        (each for each in found.values() if len(each.text) > 3), key=lambda each: len(each.runtimes)
    )


def estimate_tokens(text: str) -> int:
    """About four ASCII characters to a token, and one token for any other character."""
    plain = len(text.encode("ascii", "ignore"))
    return -(-plain // 4) + len(text) - plain


def _best_evidence(
    runtime: Runtime, cwd: Path, method: Method, parts: list[Part]
) -> tuple[Evidence, str | None, list[Part]]:
    try:
        if method == "capture":
            return "snapshot", "captured just now", overlay(capture(runtime, cwd), parts)
        if method == "self-report":
            if (report := runtime.launcher.self_report(cwd)) is None:
                return "reconstruction", f"{runtime.title} cannot list its own context", parts
            return (
                "runtime-parts",
                "it leaves out hooks and memory",
                _unless_unseen(overlay(report, parts)),
            )
    except AkmError as error:
        return "reconstruction", error.message, parts
    if method == "best" and (stored := runtime.stored_prompt(cwd)):
        prompt, started = stored
        age = datetime.now() - datetime.fromtimestamp(started)
        note = (
            f"stored by its last session here, {age.days} days and {age.seconds // 3600} hours ago"
        )
        return "snapshot", note, [_unless_newer(part, started) for part in overlay(prompt, parts)]
    return (
        "reconstruction",
        None if runtime.measured else "from load rules that were not checked against the program",
        parts,
    )


def _unless_newer(part: Part, started: float) -> Part:
    if (
        part.status != "loaded"
        and part.path
        and part.path.exists()
        and part.path.stat().st_mtime > started
    ):
        return replace(
            part,
            status="not_checked",
            reason="it has changed since this snapshot; try --reconstruct",
        )
    return part


def _unless_unseen(parts: list[Part]) -> list[Part]:
    return [
        replace(p, status="not_checked") if p.tier == "memory" and not p.arrives else p
        for p in parts
    ]


def _shown(part: Part) -> ShownPart:
    text = mask(part.text)
    return ShownPart(
        str(part.path) if part.path else None,
        part.label,
        part.tier,
        part.scope,
        part.status,
        text,
        part.reason and mask(part.reason),
        len(part.text),
        estimate_tokens(part.text),
        "" if part.arrives else mask(part.written)[:20_000],
    )
