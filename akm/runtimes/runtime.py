"""One instance of a runtime. As it stands, this class serves those that users define."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from akm.changes.changeset import ChangeSet
from akm.runtimes.configs import Setting
from akm.runtimes.definition import Definition
from akm.runtimes.parts import MemoryFile, Part, present, read_part
from akm.runtimes.skills import Skill, skills_in


@dataclass(frozen=True)
class Runtime:
    """Methods that read take a ChangeSet, so they can also judge a change that is only planned."""

    definition: Definition
    home: Path
    instance: str | None = None

    measured: ClassVar[bool] = False  # whether its rules were checked against the real program
    needs_permission: ClassVar[bool | None] = None  # to write a vault; None where unknown
    memory_separator: ClassVar[str] = ""

    @classmethod
    def discover(cls, definition: Definition) -> list[Self]:
        """Every instance, whether it has been set up or not."""
        return [cls(definition, definition.home_folder)]

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def label(self) -> str:
        return f"{self.name}:{self.instance}" if self.instance else self.name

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

    def serves_chats(self, files: ChangeSet) -> bool:
        return False

    # Where the block goes

    def entry_file(self, files: ChangeSet) -> Path:
        return self.home / self.definition.entry

    def project_entry_file(self, folder: Path, files: ChangeSet) -> Path | None:
        """None where the runtime reads nothing in that folder."""
        return folder / self.definition.project_entry if self.definition.project_entry else None

    def pointer_files(self) -> list[Path]:
        """Memory files that get a short pointer beside the block."""
        return []

    def seed(self, files: ChangeSet) -> str | None:
        """Text that a new entry file needs before the block, lest the block displace a default.

        None where only the runtime can write that text, by being started once.
        """
        return ""

    def objection(self, text: str, *, in_memory: bool = False) -> str | None:
        """Why the runtime would drop a file, or a memory entry, that holds this text."""
        return None

    # What a session starts with

    def instructions(self, cwd: Path | None, files: ChangeSet) -> list[Part]:
        """Entry files in load order, with those that do not arrive. Without `cwd`, global ones."""
        parts = [read_part(files, self.entry_file(files), "stable", "global")]
        if cwd and (project := self.project_entry_file(cwd, files)):
            parts.append(read_part(files, project, "work", "project"))
        return present(parts)

    def load(self, cwd: Path, files: ChangeSet) -> list[Part]:
        """All that the user's files give a session in `cwd`, in the order in which it is sent."""
        return [*self.instructions(cwd, files), *self.skill_parts(cwd, files)]

    def memory_files(self, files: ChangeSet) -> list[MemoryFile]:
        found = {path for pattern in self.definition.memory for path in self.home.glob(pattern)}
        return [MemoryFile(path) for path in sorted(found) if path.is_file()]

    def skills_folder(self, files: ChangeSet) -> Path | None:
        """Where akm puts its triggers."""
        return self.home / self.definition.skills if self.definition.skills else None

    def skills(self, cwd: Path | None, files: ChangeSet) -> list[Skill]:
        folder = self.skills_folder(files)
        return skills_in([folder] if folder else [], files)

    def skill_parts(self, cwd: Path, files: ChangeSet) -> list[Part]:
        limit = self.caps.get("skill_description", 1024)
        return [skill.listed(limit) for skill in self.skills(cwd, files) if not skill.hidden]

    # What akm adds to its config. An empty list means that it has no such thing.

    def permissions(self, command: list[str], root: Path) -> list[Setting]:
        """The least that lets it run `command` and edit the notes under `root`."""
        return []

    def can_write(self, command: list[str], root: Path, files: ChangeSet) -> bool | None:
        if not self.needs_permission:
            return None if self.needs_permission is None else True
        return self.permissions(command, root)[0].is_set(files)

    def permission_advice(self, root: Path) -> str:
        return f"Let {self.title} write to {root}, in its own settings."

    def hook(self, command: list[str]) -> list[Setting]:
        """Makes it run `command` when a session starts."""
        return []

    def hook_obstacle(self, command: list[str], files: ChangeSet) -> str | None:
        """Why a hook that is in place will not fire, and what the user can do."""
        return None

    def hook_reply(self, event: dict[str, Any], brief: str) -> str:
        return brief

    def mcp(self, command: list[str]) -> list[Setting]:
        return []

    def mcp_permissions(self) -> list[Setting]:
        return []
