"""Having a runtime call `akm hook` by itself."""

import shlex
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from akm.changes.files import Files
from akm.runtimes.configs import Setting

if TYPE_CHECKING:
    from akm.runtimes.runtime import Runtime


class Commands(NamedTuple):
    """What to run when a session starts, on each prompt, and, once there is a guard, before each tool call."""

    start: list[str]
    prompt: list[str]
    tool: list[str] | None


@dataclass(frozen=True)
class Hooks(ABC):
    runtime: "Runtime"

    # How `akm hook tool` refuses a call: by `permission`, or with this word as its decision.
    refusal: ClassVar[str] = "permission"

    @property
    def can_remind(self) -> bool:
        return self.refusal == "permission"

    @abstractmethod
    def settings(self, commands: Commands) -> list[Setting]:
        """Makes it run these."""

    def obstacle(self, settings: list[Setting], files: Files) -> str | None:
        """Why these hooks, which are in place, will not fire, and what the user can do."""
        return None


class GroupedHooks(Hooks):
    """The JSON that several runtimes share: for each event, groups of a matcher and commands."""

    @property
    @abstractmethod
    def file(self) -> Path: ...

    def settings(self, commands: Commands) -> list[Setting]:
        return [
            self.group("SessionStart", commands.start, matcher="startup|resume|clear|compact"),
            self.group("UserPromptSubmit", commands.prompt),
            *([self.group("PreToolUse", commands.tool)] if commands.tool else []),
        ]

    def handler(self, command: list[str]) -> dict[str, Any]:
        """Some exit statuses block the prompt or the call, and a missing or broken akm must not."""
        return {"type": "command", "command": f"{shlex.join(command)} ; exit 0", "timeout": 20}

    def group(self, event: str, command: list[str], **keys: str) -> Setting:
        value = {**keys, "hooks": [self.handler(command)]}
        return Setting(str(self.file), "json", ["hooks", event], value, element=True)
