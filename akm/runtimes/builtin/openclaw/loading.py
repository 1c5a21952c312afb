"""Which files of a workspace OpenClaw gives a session, and how it cuts them."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import as_number
from akm.runtimes.parts import Part, Tier, read_part

if TYPE_CHECKING:
    from akm.runtimes.builtin.openclaw import OpenClaw

_LOADED: dict[str, Tier] = {
    "AGENTS.md": "stable",
    "SOUL.md": "stable",
    "IDENTITY.md": "stable",
    "USER.md": "memory",
    "BOOTSTRAP.md": "stable",
    "MEMORY.md": "memory",
}
_RETIRED = ("TOOLS.md", "HEARTBEAT.md", "CLAUDE.md")
_MARKER = 110  # about what its note on a cut takes of the cap


def workspace_parts(runtime: "OpenClaw", cwd: Path | None, files: Files) -> list[Part]:
    workspace = runtime.workspace(files)
    parts = [read_part(files, workspace / name, tier, "global") for name, tier in _LOADED.items()]
    unread = [(workspace / name, "OpenClaw does not load this file") for name in _RETIRED]
    if configured := runtime.option("cwd", files):
        parts.append(read_part(files, runtime.path(configured) / "AGENTS.md", "work", "project"))
    if cwd and cwd != workspace and not runtime.project_entry_file(cwd, files):
        unread.append((cwd / "AGENTS.md", "OpenClaw reads its workspace, not the shell's folder"))

    per_file = as_number(
        runtime.option("bootstrapMaxChars", files), runtime.caps["file_characters"]
    )
    left = as_number(
        runtime.option("bootstrapTotalMaxChars", files), runtime.caps["total_characters"]
    )
    taken = []
    for part in parts:
        if part.path is None or part.status == "missing":
            continue
        own = runtime.caps["user_characters"] if part.path.name == "USER.md" else per_file
        if reason := _obstacle(runtime, part.path, left, files):
            taken.append(part.withheld("blocked", reason))
        else:
            cap = min(own, per_file, left)
            taken.append(_capped(replace(part, text=part.text.rstrip()), cap))
            left -= min(cap, len(part.text.rstrip()))
    for path, reason in unread:
        if (part := read_part(files, path, "work", "project")).written.strip():
            taken.append(part.withheld("shadowed", reason))
    return taken


def _obstacle(runtime: "OpenClaw", path: Path, left: int, files: Files) -> str | None:
    if runtime.option("contextInjection", files) == "never":
        return 'contextInjection is "never" in openclaw.json'
    if path.is_symlink() or (path.exists() and path.stat().st_nlink > 1):
        return "OpenClaw refuses a file that is a link; put a real file there"
    if path.exists() and path.stat().st_size > runtime.caps["file_bytes"]:
        return f"it is larger than {runtime.caps['file_bytes'] >> 20} MiB"
    return "earlier files have spent bootstrapTotalMaxChars" if left < 64 else None


def _capped(part: Part, cap: int) -> Part:
    if len(part.text) <= cap:
        return replace(part, cap=cap)
    reason = f"OpenClaw keeps {cap:,} characters of it"
    if part.path and part.path.name == "AGENTS.md":
        reason += "; of the middle, only a digest of lines that look like policy"
        return part.cut_in_the_middle(int(cap * 0.45), int(cap * 0.15), reason)
    room = max(0, cap - _MARKER)
    return part.cut_in_the_middle(int(room * 0.75), int(room * 0.25), reason)
