"""Aside, from public reports on 1.26: it could not be run. Each account slot is an instance."""

from pathlib import Path
from typing import Self

from akm.changes.files import Files
from akm.runtimes.definition import Definition
from akm.runtimes.memory import Memory, MemoryFile
from akm.runtimes.parts import Part, markdown_below, present, read_part
from akm.runtimes.runtime import Runtime

_BRIEFINGS = ("MEMORY.md", "USER.md")


class AsideMemory(Memory):
    """Two briefings and a wiki, in `memory/`. Earlier versions kept the briefings above it."""

    def files(self, files: Files) -> list[MemoryFile]:
        """Lists the two briefings and every wiki page in `memory/`, except TAXONOMY.md."""
        pages = _briefings_in(self.runtime.home) + markdown_below(self.runtime.home / "memory")
        return [_describe_page(path) for path in pages if path.name != "TAXONOMY.md"]

    def block_files(self) -> list[Path]:
        """Lists the briefings that exist, and akm's own page if `memory/agent/` exists."""
        memory = self.runtime.home / "memory"
        paths = _briefings_in(memory) + _briefings_in(self.runtime.home)
        if (memory / "agent").is_dir():
            paths.append(memory / "agent" / "akm-pointer.md")
        return paths

    def loaded(self, cwd: Path, files: Files) -> list[Part]:
        """Returns the memory that every session starts with: `memory/`'s USER.md and MEMORY.md."""
        paths = [self.runtime.home / "memory" / name for name in ("USER.md", "MEMORY.md")]
        return present([read_part(files, path, "memory", "global") for path in paths])


def _briefings_in(folder: Path) -> list[Path]:
    """Lists those of MEMORY.md and USER.md that exist in a folder."""
    return [folder / name for name in _BRIEFINGS if (folder / name).is_file()]


def _describe_page(path: Path) -> MemoryFile:
    """Tells a page's form and subject from its name and its folder."""
    folder = path.parent.name
    if path.name == "USER.md" or folder == "users":
        return MemoryFile(path, about="user")
    if folder == "projects":
        return MemoryFile(path, "sections", "project", (path.stem,))
    if folder == "episodic":
        return MemoryFile(path, "log")
    if path.name == "MEMORY.md":
        return MemoryFile(path, "blocks")
    return MemoryFile(path, "sections")


class Aside(Runtime):
    memory_class = AsideMemory

    @classmethod
    def discover(cls, definition: Definition) -> list[Self]:
        """Lists an instance for each account slot in `u/`, or the default if there is none."""
        slots = sorted(path for path in definition.home_folder.glob("u/*") if path.is_dir())
        if not slots:
            return [cls(definition, definition.home_folder / "u" / definition.default_instance)]
        found = []
        for slot in slots:
            home = slot
            older_home = slot / "agents" / "main"
            if older_home.is_dir() and not (slot / definition.entry).exists():
                home = older_home
            if slot.name == definition.default_instance:
                found.append(cls(definition, home))
            else:
                found.append(cls(definition, home, slot.name))
        return found

    def seed(self, files: Files) -> str | None:
        """Leaves it to Aside to make an account's folder."""
        if self.home.is_dir():
            return ""
        return None

    def instructions(self, cwd: Path | None, files: Files) -> list[Part]:
        """Returns the account's entry file and its SOUL.md, whatever the working folder."""
        names = (self.definition.entry, "SOUL.md")
        return present([read_part(files, self.home / name, "stable", "global") for name in names])


RUNTIME = Aside
