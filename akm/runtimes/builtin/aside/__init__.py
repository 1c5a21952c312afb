"""Aside, from public reports on 1.26: it could not be run. Each account slot is an instance."""

from pathlib import Path
from typing import Self

from akm.changes.files import Files
from akm.runtimes.builtin.aside.memory import AsideMemory
from akm.runtimes.builtin.aside.settings import AsideSettings
from akm.runtimes.definition import Definition
from akm.runtimes.parts import Part, present, read_part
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

    def seed(self, files: Files) -> str | None:
        return "" if self.home.is_dir() else None

    def instructions(self, cwd: Path | None, files: Files) -> list[Part]:
        names = (self.definition.entry, "SOUL.md")
        return present([read_part(files, self.home / name, "stable", "global") for name in names])

    @property
    def memory(self) -> AsideMemory:
        return AsideMemory(self)

    @property
    def settings(self) -> AsideSettings:
        return AsideSettings(self)


RUNTIME = Aside
