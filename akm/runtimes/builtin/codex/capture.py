"""Pointing Codex at the recorder, and asking it for its own context."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from akm.errors import AkmError
from akm.runtimes.builtin.codex.headless import EXEC
from akm.runtimes.capture import Capture, text_in
from akm.runtimes.headless import Launch

if TYPE_CHECKING:
    from akm.runtimes.builtin.codex import Codex


class CodexCapture(Capture):
    runtime: "Codex"

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        provider = f'model_providers.akm={{name="akm",base_url="{url}/v1",env_key="AKM_DUMMY_KEY"}}'
        argv = [
            self.runtime.definition.command,
            *EXEC,
            "-c",
            "model_provider=akm",
            "-c",
            provider,
            "ping",
        ]
        return Launch(argv, cwd, {"AKM_DUMMY_KEY": "dummy"})

    def self_report(self, cwd: Path) -> str:
        ran = Launch([self.runtime.definition.command, "debug", "prompt-input"], cwd).run(120)
        try:
            return text_in(json.loads(ran.text))
        except ValueError:
            raise AkmError(
                "capture-failed", f"Codex did not list its context: {ran.complaint}"
            ) from None
