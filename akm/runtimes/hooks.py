"""Having a runtime call `akm hook` by itself."""

import shlex
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akm.changes.files import Files
from akm.runtimes.configs import Setting

if TYPE_CHECKING:
    from akm.runtimes.runtime import Runtime


@dataclass(frozen=True)
class Hooks(ABC):
    runtime: "Runtime"

    @abstractmethod
    def settings(self, start: list[str], prompt: list[str]) -> list[Setting]:
        """Makes it run one command when a session starts, and the other on each prompt."""

    def obstacle(self, settings: list[Setting], files: Files) -> str | None:
        """Why these hooks, which are in place, will not fire, and what the user can do."""
        return None


class GroupedHooks(Hooks):
    """The JSON that several runtimes share: for each event, groups of a matcher and commands."""

    @property
    @abstractmethod
    def file(self) -> Path: ...

    def settings(self, start: list[str], prompt: list[str]) -> list[Setting]:
        return [
            self.group("SessionStart", start, matcher="startup|resume|clear|compact"),
            self.group("UserPromptSubmit", prompt),
        ]

    def handler(self, command: list[str]) -> dict[str, Any]:
        return {"type": "command", "command": shlex.join(command), "timeout": 20}

    def group(self, event: str, command: list[str], **keys: str) -> Setting:
        value = {**keys, "hooks": [self.handler(command)]}
        return Setting(str(self.file), "json", ["hooks", event], value, element=True)
