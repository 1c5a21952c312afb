"""What akm asks for in a runtime's config: leave to run and to edit, and its MCP server."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from akm.changes.files import Files
from akm.runtimes.configs import Setting

if TYPE_CHECKING:
    from akm.runtimes.runtime import Runtime


@dataclass(frozen=True)
class RuntimeSettings:
    """An empty list means that the runtime has no such setting, or needs none."""

    runtime: "Runtime"

    needs_permission: ClassVar[bool | None] = None  # to write a vault; None where unknown

    def shell_line(self, command: list[str]) -> str:
        """The command, spelled so that the runtime's shell starts it and its permission matches."""
        return shlex.join(command)

    def permission_to_run(self, command: list[str]) -> list[Setting]:
        """The least that lets it run `command`, with any arguments, and nothing else."""
        return []

    def permission_to_edit(self, root: Path, files: Files) -> list[Setting]:
        """The least that lets it read and edit the notes under `root` with its own tools."""
        return []

    def advice(self, root: Path, files: Files) -> str | None:
        """What only the user can do, to let it edit the notes."""
        unknown = self.needs_permission is None
        return (
            f"Let {self.runtime.title} write to {root}, in its own settings." if unknown else None
        )

    def can_run(self, command: list[str], files: Files) -> bool | None:
        if self.needs_permission is None:
            return None
        return all(setting.is_set(files) for setting in self.permission_to_run(command))

    def mcp_server(self, command: list[str], *, allowed: bool) -> list[Setting]:
        """Registers the server. If it is `allowed`, its tools are called with no question."""
        return []

    def permission_for_mcp(self) -> list[Setting]:
        """For a runtime that keeps this apart from the server's own entry."""
        return []

    def shares_mcp_server(self, files: Files) -> bool:
        """Whether one MCP server would answer this instance and others."""
        return False

    def serves_chats(self, files: Files) -> bool:
        """Whether other people can talk to it."""
        return False
