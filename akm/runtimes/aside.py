"""Aside, from public reports on 1.26: it could not be run. Each account slot is an instance."""

from pathlib import Path
from typing import Self

from akm.changes.changeset import ChangeSet
from akm.runtimes.definition import Definition
from akm.runtimes.parts import MemoryFile, Part, markdown_below, present, read_part
from akm.runtimes.runtime import Runtime


class Aside(Runtime):
    @classmethod
    def discover(cls, definition: Definition) -> list[Self]:
        found = []
        for slot in sorted(p for p in definition.home_folder.glob("u/*") if p.is_dir()):
            older = slot / "agents" / "main"
            root = older if older.is_dir() and not (slot / definition.entry).exists() else slot
            instance = None if slot.name == definition.default_instance else slot.name
            found.append(cls(definition, root, instance))
        return found or [
            cls(definition, definition.home_folder / "u" / definition.default_instance)
        ]

    def pointer_files(self) -> list[Path]:
        memory = self.home / "memory"
        briefings = [f / name for f in (memory, self.home) for name in ("MEMORY.md", "USER.md")]
        page = [memory / "agent" / "akm-pointer.md"] if (memory / "agent").is_dir() else []
        return [path for path in briefings if path.is_file()] + page

    def seed(self, files: ChangeSet) -> str | None:
        return "" if self.home.is_dir() else None

    def instructions(self, cwd: Path | None, files: ChangeSet) -> list[Part]:
        names = (self.definition.entry, "SOUL.md")
        return present([read_part(files, self.home / name, "stable", "global") for name in names])

    def load(self, cwd: Path, files: ChangeSet) -> list[Part]:
        briefings = (self.home / "memory" / name for name in ("USER.md", "MEMORY.md"))
        memory = present([read_part(files, path, "memory", "global") for path in briefings])
        return [*self.instructions(cwd, files), *memory, *self.skill_parts(cwd, files)]

    def memory_files(self, files: ChangeSet) -> list[MemoryFile]:
        older = [p for name in ("MEMORY.md", "USER.md") if (p := self.home / name).is_file()]
        pages = [*older, *markdown_below(self.home / "memory")]
        return [_memory_file(path) for path in pages if path.name != "TAXONOMY.md"]

    def permission_advice(self, root: Path) -> str:
        return f"In Aside's settings, approve {root} as a readable and writable folder."


def _memory_file(path: Path) -> MemoryFile:
    folder = path.parent.name
    if path.name == "USER.md" or folder == "users":
        return MemoryFile(path, about="user")
    if folder == "projects":
        return MemoryFile(path, "sections", "project", (path.stem,))
    if folder == "episodic":
        return MemoryFile(path, "log")
    return MemoryFile(path, "blocks" if path.name == "MEMORY.md" else "sections")
