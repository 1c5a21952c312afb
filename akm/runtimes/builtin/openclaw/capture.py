"""Pointing OpenClaw at the recorder."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import DISK
from akm.runtimes.capture import Capture
from akm.runtimes.headless import Launch, write_scratch

if TYPE_CHECKING:
    from akm.runtimes.builtin.openclaw import OpenClaw

_SHAPE_THE_PROMPT = ("bootstrapMaxChars", "bootstrapTotalMaxChars", "contextInjection")


class OpenClawCapture(Capture):
    runtime: "OpenClaw"

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        """With a state folder of its own, which has no login in it."""
        files = DISK
        models = [
            {"id": "recorder", "name": "recorder", "contextWindow": 200_000, "maxTokens": 4096}
        ]
        provider = {
            "baseUrl": f"{url}/v1",
            "apiKey": "dummy",
            "api": "openai-completions",
            "models": models,
        }
        options = {
            key: value
            for key in _SHAPE_THE_PROMPT
            if (value := self.runtime.option(key, files)) is not None
        }
        config = {
            "models": {"providers": {"akm": provider}},
            "agents": {"defaults": {**options, "model": {"primary": "akm/recorder"}}},
            "skills": {"load": {"extraDirs": [str(self.runtime.home / "skills")]}},
        }
        env: dict[str, str | None] = {self.runtime.definition.home_variable: str(scratch)}
        env["OPENCLAW_CONFIG_PATH"] = str(
            write_scratch(scratch / "openclaw.json", json.dumps(config))
        )
        return Launch(
            [
                self.runtime.definition.command,
                "agent",
                "exec",
                "ping",
                "--cwd",
                str(self.runtime.workspace(files)),
            ],
            cwd,
            env,
        )
