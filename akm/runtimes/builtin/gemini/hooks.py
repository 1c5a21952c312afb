"""Gemini CLI's hooks, in its settings."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akm.changes.files import Files
from akm.runtimes.configs import Setting, dig
from akm.runtimes.hooks import Commands, GroupedHooks

if TYPE_CHECKING:
    from akm.runtimes.builtin.gemini import Gemini

_EVENTS = ("SessionStart", "BeforeAgent", "BeforeTool")


class GeminiHooks(GroupedHooks):
    runtime: "Gemini"

    refusal = "deny"

    @property
    def file(self) -> Path:
        return self.runtime.settings_file

    def settings(self, commands: Commands) -> list[Setting]:
        return [
            self.group(event, command)
            for event, command in zip(_EVENTS, commands, strict=True)
            if command
        ]

    def handler(self, command: list[str]) -> dict[str, Any]:
        return super().handler(command) | {"timeout": 20_000}  # in milliseconds

    def group(self, event: str, command: list[str], **keys: str) -> Setting:
        return replace(super().group(event, command, **keys), syntax="json5")

    def obstacle(self, settings: list[Setting], files: Files) -> str | None:
        is_off = dig(self.runtime.config(files), "hooksConfig", "enabled") is False
        return f"hooksConfig.enabled is false in {self.file}; remove that" if is_off else None
