"""Hermes with its tools, hooks, plugins and MCP servers turned off."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import DISK
from akm.process import Ran
from akm.runtimes.asking import Asking
from akm.runtimes.headless import Answer, Launch

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes


class HermesAsking(Asking):
    runtime: "Hermes"

    def launch(self, folder: Path, prompt: str) -> Launch:
        """Its one toolset is empty. In a scratch home it has no SOUL.md, memory or history."""
        home, command = folder / "hermes", self.runtime.definition.command
        self.runtime.headless.borrow_login(home, DISK)
        env = {
            "HERMES_SAFE_MODE": "1",
            self.runtime.definition.home_variable: str(home),
            "TERMINAL_CWD": None,
        }
        options = ["-t", "context_engine", "--usage-file", str(home / "usage.json")]
        return Launch([command, "-z", prompt, *options], folder, env)

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        return self.runtime.headless.answer(ran, launch)
