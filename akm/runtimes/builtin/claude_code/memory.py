"""Claude Code's auto-memory: a folder for each project, with an index and topic files."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akm.changes.files import Files, real
from akm.config import expand, main_checkout
from akm.runtimes.builtin.claude_code.walk import is_on, visible
from akm.runtimes.configs import as_dict, dig, read_config
from akm.runtimes.memory import Memory, MemoryFile
from akm.runtimes.parts import Part, markdown_below, present, read_part
from akm.text.frontmatter import foreign_fields

if TYPE_CHECKING:
    from akm.runtimes.builtin.claude_code import ClaudeCode


class ClaudeCodeMemory(Memory):
    runtime: "ClaudeCode"

    def files(self, files: Files) -> list[MemoryFile]:
        known = [
            Path(p)
            for p in as_dict(dig(read_config(files, self.runtime.state_file, "json"), "projects"))
        ]
        folders = sorted((self.runtime.home / "projects").glob("*/memory"))
        if moved := self._moved_memory(self.runtime.config(None, files)):
            folders.append(moved)
        found = []
        for folder in folders:
            # A slug cannot be turned back into a path, and Korean names of one length share it.
            places = {p for p in (*known, Path.cwd()) if _slug(p) == folder.parent.name}
            projects = tuple(sorted(p.name for p in places if p != Path.home() and p.name))
            for path in markdown_below(folder):
                found.append(self._memory_file(path, projects, files))
        return found

    def loaded(self, cwd: Path, files: Files) -> list[Part]:
        settings = self.runtime.config(cwd, files)
        default = (
            self.runtime.home / "projects" / _slug(main_checkout(real(cwd)) or real(cwd)) / "memory"
        )
        path = (self._moved_memory(settings) or default) / "MEMORY.md"
        part = read_part(files, path, "memory", "project")
        if not part.arrives:
            return present([part])
        if settings.get("autoMemoryEnabled") is False or is_on("DISABLE_AUTO_MEMORY", settings):
            return [part.withheld("blocked", "auto-memory is switched off")]
        part = replace(part, text=visible(part.text))
        lines, limit = self.runtime.caps["memory_lines"], self.runtime.caps["memory_characters"]
        kept = "\n".join(part.text.split("\n")[:lines])
        if len(kept) > limit:
            kept = kept[: limit + 1].rpartition("\n")[0] or kept[:limit]
        reason = f"only {lines} lines and {limit:,} characters of MEMORY.md are read"
        return [part if kept == part.text else part.cut(kept, reason)]

    def _moved_memory(self, settings: dict[str, Any]) -> Path | None:
        folder = settings.get("autoMemoryDirectory")
        return expand(folder) if folder and isinstance(folder, str) else None

    def _memory_file(self, path: Path, projects: tuple[str, ...], files: Files) -> MemoryFile:
        if path.name == "MEMORY.md":
            cap, lines = self.runtime.caps["memory_characters"], self.runtime.caps["memory_lines"]
            return MemoryFile(path, projects=projects, per_project=True, cap=cap, line_cap=lines)
        header = foreign_fields(read_part(files, path, "memory", "project").written)
        topic = dig(header, "metadata", "type") or header.get("type")
        if topic == "user":
            return MemoryFile(path, "whole", "user")
        return MemoryFile(
            path, "whole", "project" if topic == "project" else "", projects, per_project=True
        )


def _slug(folder: Path) -> str:
    data = str(folder).encode("utf-16-le", "surrogatepass")
    units = [int.from_bytes(data[i : i + 2], "little") for i in range(0, len(data), 2)]
    slug = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= 200:
        return slug
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{slug[:200]}-{digits}"
