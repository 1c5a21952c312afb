"""Hermes with its tools, hooks, plugins and MCP servers turned off."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.process import Ran
from akm.runtimes.asking import Asking
from akm.runtimes.headless import Answer, Launch

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes


class HermesAsking(Asking):
    runtime: "Hermes"

    def launch(self, folder: Path, prompt: str) -> Launch:
        """Its one toolset is empty, and in an empty folder it finds no project's file."""
        options = [
            "-t",
            "context_engine",
            "--ignore-rules",
            "--usage-file",
            str(folder / "usage.json"),
        ]
        env = {
            "HERMES_SAFE_MODE": "1",
            self.runtime.definition.home_variable: str(self.runtime.home),
            "TERMINAL_CWD": None,
        }
        return Launch([self.runtime.definition.command, "-z", prompt, *options], folder, env)

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        return self.runtime.headless.answer(ran, launch)
