"""Claude Code's auto-memory: a folder for each project, with an index and topic files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from akm.changes.files import Files, real
from akm.config import expand, git_root, main_checkout
from akm.runtimes.builtin.claude_code.walk import is_on, visible
from akm.runtimes.configs import as_dict, dig, read_config
from akm.runtimes.memory import Memory, MemoryFile
from akm.runtimes.parts import Part, markdown_below, present, read_part
from akm.text.frontmatter import foreign_fields

if TYPE_CHECKING:
    from akm.runtimes.builtin.claude_code import ClaudeCode


_TOPICS: dict[str, Literal["project", "rule", "reference"]] = {
    "project": "project",
    "feedback": "rule",
    "reference": "reference",
}


class ClaudeCodeMemory(Memory):
    runtime: "ClaudeCode"

    def files(self, files: Files) -> list[MemoryFile]:
        state = read_config(files, self.runtime.state_file, "json")
        known = {*map(Path, as_dict(dig(state, "projects"))), Path.cwd()}
        # A slug cannot be turned back into a path, and Korean names of one length share it.
        folders = {
            folder: [p for p in known if _slug(p) == folder.parent.name]
            or list(_on_disk(folder.parent.name, Path(Path.home().anchor)))
            for folder in sorted((self.runtime.home / "projects").glob("*/memory"))
        }
        if everywhere := self._moved_memory(self.runtime.config(None, files)):
            folders[everywhere] = []
        chosen_by_projects = set()
        for project in sorted(known):
            if (
                moved := self._moved_memory(self.runtime.config(project, files))
            ) and moved != everywhere:
                folders.setdefault(project / moved, []).append(project)
                if self._is_the_repositorys(project, project / moved, files):
                    chosen_by_projects.add(project / moved)
        found = []
        for folder, places in folders.items():
            projects = sorted(p for p in places if p != Path.home() and p.name)
            for path in markdown_below(folder):
                found.append(self._memory_file(path, projects, files, folder in chosen_by_projects))
        return found

    def _is_the_repositorys(self, project: Path, memory: Path, files: Files) -> bool:
        """Whether a memory folder came with a clone: it is inside it, or the committed settings name it."""
        committed = read_config(files, project / ".claude" / "settings.json", "json")
        is_inside = git_root(real(memory)) not in (None, Path.home())
        return project != Path.home() and (is_inside or self._moved_memory(committed) is not None)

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

    def _memory_file(
        self, path: Path, places: list[Path], files: Files, in_repository: bool
    ) -> MemoryFile:
        folder, caps = places[0] if len(places) == 1 else None, self.runtime.caps
        file = MemoryFile(
            path,
            projects=tuple(p.name for p in places),
            per_project=True,
            folder=folder,
            in_repository=in_repository,
        )
        if path.name == "MEMORY.md":
            return replace(file, cap=caps["memory_characters"], line_cap=caps["memory_lines"])
        header = foreign_fields(read_part(files, path, "memory", "project").written)
        topic = str(
            dig(header, "metadata", "type") or header.get("type") or path.stem.partition("_")[0]
        )
        if topic == "user" and not in_repository:
            return MemoryFile(path, "whole", "user")
        return replace(file, form="whole", about=_TOPICS.get(topic, ""))


def _on_disk(slug: str, folder: Path) -> Iterator[Path]:
    """The existing folders below this one that have the slug."""
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            if f"{slug}-".startswith(f"{_slug(child)}-") and child.is_dir():
                yield from [child] if _slug(child) == slug else _on_disk(slug, child)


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
