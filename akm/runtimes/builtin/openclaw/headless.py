"""OpenClaw with no terminal, in a scratch workspace."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akm.changes.files import Files
from akm.process import Ran
from akm.runtimes.configs import as_dict, dig
from akm.runtimes.headless import Answer, Headless, Launch, Trial, json_objects, write_scratch

if TYPE_CHECKING:
    from akm.runtimes.builtin.openclaw import OpenClaw


class OpenClawHeadless(Headless):
    runtime: "OpenClaw"

    runs_hooks = False  # `agent exec` calls no hook of a plugin

    def stage(self, trial: Trial, files: Files) -> None:
        """`agent exec` takes its folder for the workspace, with temporary state and stored logins."""
        for path, text in trial.entry_texts.items():
            if path.name != "BOOTSTRAP.md":  # it would demand onboarding first
                write_scratch(trial.cwd / path.name, text)
        servers = as_dict(dig(self.runtime.config(files), "mcp", "servers"))
        overrides: dict[str, Any] = {"tools": {"fs": {"workspaceOnly": False}}}
        ours = [
            name
            for name in as_dict(dig(self.runtime.config(files), "plugins", "entries"))
            if name.startswith("akm")
        ]
        if ours:  # they would give the session the real vault
            overrides["plugins"] = {"entries": {name: {"enabled": False} for name in ours}}
        if servers:
            overrides["mcp"] = {"servers": {name: {"enabled": False} for name in servers}}
        write_scratch(trial.folder / "openclaw.json", self._over_config(overrides))

    def launch(self, trial: Trial, prompt: str) -> Launch:
        argv = [
            self.runtime.definition.command,
            "agent",
            "exec",
            prompt,
            "--cwd",
            str(trial.cwd),
            "--json",
        ]
        return Launch(argv, trial.cwd, self._with_config(trial.folder / "openclaw.json"))

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        result = next((each for each in json_objects(ran.text) if "ok" in each), {})
        if not ran.ok or not result.get("ok"):
            return Answer(failure=str(dig(result, "error", "message") or ran.complaint)[:300])
        text = str(result.get("final") or "")
        return Answer(
            text,
            None,
            (),
            result.get("model"),
            dig(result, "usage", "total"),
            result.get("costUsd"),
        )

    def stray_places(self, trial: Trial) -> list[Path]:
        return []  # its memory is in the workspace

    def _over_config(self, overrides: dict[str, Any]) -> str:
        included = (
            {"$include": str(self.runtime.config_file)} if self.runtime.config_file.exists() else {}
        )
        return json.dumps(included | overrides)

    def _with_config(self, file: Path) -> dict[str, str | None]:
        roots = [str(self.runtime.config_file.parent), os.environ.get("OPENCLAW_INCLUDE_ROOTS", "")]
        return {
            "OPENCLAW_CONFIG_PATH": str(file),
            "OPENCLAW_INCLUDE_ROOTS": os.pathsep.join(filter(None, roots)),
            self.runtime.definition.home_variable: str(self.runtime.home),
        }
