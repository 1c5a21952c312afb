"""Aside's briefings and wiki pages."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.memory import Memory, MemoryFile
from akm.runtimes.parts import Part, markdown_below, present, read_part

if TYPE_CHECKING:
    from akm.runtimes.builtin.aside import Aside


class AsideMemory(Memory):
    runtime: "Aside"

    def files(self, files: Files) -> list[MemoryFile]:
        older = [
            p for name in ("MEMORY.md", "USER.md") if (p := self.runtime.home / name).is_file()
        ]
        pages = [*older, *markdown_below(self.runtime.home / "memory")]
        return [_memory_file(path) for path in pages if path.name != "TAXONOMY.md"]

    def block_files(self) -> list[Path]:
        memory = self.runtime.home / "memory"
        briefings = [
            f / name for f in (memory, self.runtime.home) for name in ("MEMORY.md", "USER.md")
        ]
        page = [memory / "agent" / "akm-pointer.md"] if (memory / "agent").is_dir() else []
        return [path for path in briefings if path.is_file()] + page

    def loaded(self, cwd: Path, files: Files) -> list[Part]:
        briefings = (self.runtime.home / "memory" / name for name in ("USER.md", "MEMORY.md"))
        return present([read_part(files, path, "memory", "global") for path in briefings])


def _memory_file(path: Path) -> MemoryFile:
    folder = path.parent.name
    if path.name == "USER.md" or folder == "users":
        return MemoryFile(path, about="user")
    if folder == "projects":
        return MemoryFile(path, "sections", "project", (path.stem,))
    if folder == "episodic":
        return MemoryFile(path, "log")
    return MemoryFile(path, "blocks" if path.name == "MEMORY.md" else "sections")
