"""One call to OpenClaw's model, which is no agent's turn and so has no tools."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.process import Ran
from akm.runtimes.asking import Asking
from akm.runtimes.configs import dig
from akm.runtimes.headless import Answer, Launch, json_objects

if TYPE_CHECKING:
    from akm.runtimes.builtin.openclaw import OpenClaw


class OpenClawAsking(Asking):
    runtime: "OpenClaw"

    def launch(self, folder: Path, prompt: str) -> Launch:
        argv = [
            self.runtime.definition.command,
            "infer",
            "model",
            "run",
            "--prompt",
            prompt,
            "--json",
        ]
        return Launch(argv, folder, {self.runtime.definition.home_variable: str(self.runtime.home)})

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        result = next((each for each in json_objects(ran.text) if "outputs" in each), {})
        text = dig(result, "outputs", 0, "text")
        return Answer(text) if ran.ok and isinstance(text, str) else Answer(failure=ran.complaint)
