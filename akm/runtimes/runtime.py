"""One instance of a runtime: where it is, which file takes the block, and what it loads.

All else is a part, in a file of its own. As they stand, this class and the parts' base classes
serve a runtime that a user defines in TOML; `builtin/` has subclasses for the others.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from akm.changes.files import Files
from akm.display import instance_label
from akm.process import run
from akm.runtimes.asking import Asking
from akm.runtimes.capture import Capture
from akm.runtimes.definition import Definition
from akm.runtimes.headless import Headless
from akm.runtimes.hooks import Hooks
from akm.runtimes.memory import Memory
from akm.runtimes.parts import Part, present, read_part
from akm.runtimes.settings import RuntimeSettings
from akm.runtimes.skills import Skills
from akm.runtimes.transcripts import Transcripts


@dataclass(frozen=True)
class Runtime:
    """Methods that read take `Files`, so they can also judge a change that is only planned."""

    definition: Definition
    home: Path
    instance: str | None = None

    measured: ClassVar[bool] = False  # whether its rules were checked against the real program

    # Finding it

    @classmethod
    def discover(cls, definition: Definition) -> list[Self]:
        """Every instance, whether it has been set up or not."""
        return [cls(definition, definition.home_folder)]

    @classmethod
    def recognise(cls, definition: Definition, folder: Path) -> Self | None:
        """The instance whose home or workspace this folder seems to be, for an import."""
        return None

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def label(self) -> str:
        return instance_label(self.name, self.instance)

    @property
    def full_name(self) -> str:
        """Its label, which here also names the default instance."""
        return instance_label(self.name, self.instance or self.definition.default_instance)

    @property
    def title(self) -> str:
        return self.definition.title or self.name

    @property
    def caps(self) -> dict[str, int]:
        return self.definition.caps

    @property
    def program(self) -> str | None:
        return shutil.which(self.definition.command) if self.definition.command else None

    def is_present(self) -> bool:
        return self.home.is_dir() or self.program is not None

    def version(self) -> str | None:
        ran = run([self.program, "--version"], timeout=60) if self.program else None
        return ran.text.partition("\n")[0][:80] if ran and ran.ok else None

    # Its entry file

    def entry_file(self, files: Files) -> Path:
        return self.home / self.definition.entry

    def project_entry_file(self, folder: Path, files: Files) -> Path | None:
        """None where the runtime reads nothing in that folder."""
        return folder / self.definition.project_entry if self.definition.project_entry else None

    def seed(self, files: Files) -> str | None:
        """Text that a new entry file needs before the block, lest the block displace a default.

        None where only the runtime can write that text, by being started once.
        """
        return ""

    def objection(self, text: str) -> str | None:
        """Why the runtime would drop or misread an entry file that holds this text."""
        return None

    # What it loads

    def instructions(self, cwd: Path | None, files: Files) -> list[Part]:
        """Entry files in load order, with those that do not arrive. Without `cwd`, global ones."""
        parts = [read_part(files, self.entry_file(files), "stable", "global")]
        if cwd and (project := self.project_entry_file(cwd, files)):
            parts.append(read_part(files, project, "work", "project"))
        return present(parts)

    def load(self, cwd: Path, files: Files) -> list[Part]:
        """All that the user's files give a session in `cwd`, in the order in which it is sent."""
        return [
            *self.instructions(cwd, files),
            *self.memory.loaded(cwd, files),
            *self.skills.listed(cwd, files),
        ]

    # Its parts. The first three may be empty, and the others may be missing.

    @property
    def memory(self) -> Memory:
        return Memory(self)

    @property
    def skills(self) -> Skills:
        return Skills(self)

    @property
    def settings(self) -> RuntimeSettings:
        return RuntimeSettings(self)

    @property
    def hooks(self) -> Hooks | None:
        return None

    @property
    def headless(self) -> Headless | None:
        return Headless(self) if self.definition.headless else None

    @property
    def asking(self) -> Asking | None:
        return None

    @property
    def transcripts(self) -> Transcripts | None:
        return None

    @property
    def capture(self) -> Capture | None:
        return None
