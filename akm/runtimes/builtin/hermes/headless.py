"""Hermes with no terminal, in a scratch home."""

import json
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akm.changes.files import DISK, Files
from akm.process import Ran
from akm.runtimes.configs import dig, read_config
from akm.runtimes.headless import Answer, Headless, Launch, Trial, borrow, write_scratch

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes


class HermesHeadless(Headless):
    runtime: "Hermes"

    def stage(self, trial: Trial, files: Files) -> None:
        home = self.home(trial)
        self.borrow_login(home, files, self.hook_config(trial))
        write_scratch(home / self.runtime.definition.entry, trial.entry_text)

    def borrow_login(self, home: Path, files: Files, hooks: dict[str, Any] | None = None) -> None:
        """Give a scratch home what it takes to reach the user's model."""
        borrow(self.runtime.home, home, ".env", "auth.json")
        config = self.runtime.config(files)
        if (kept := sealed(config) | (hooks or {})) == config:
            borrow(self.runtime.home, home, "config.yaml")
        else:
            write_scratch(home / "config.yaml", json.dumps(_without_keys(kept), default=str))
        if (
            self.runtime.instance and not (home / "auth.json").exists()
        ):  # a profile falls back on the root's
            borrow(self.runtime.home.parent.parent, home, "auth.json")

    def borrowed_text(self, files: Files) -> str:
        config = self.runtime.config(files)
        return str([dig(config, "agent", "environment_hint"), dig(config, "terminal", "cwd")])

    def launch(self, trial: Trial, prompt: str) -> Launch:
        home = self.home(trial)
        options = ["-t", "file,terminal,memory,skills", "--usage-file", str(home / "usage.json")]
        env: dict[str, str | None] = {
            self.runtime.definition.home_variable: str(home),
            "TERMINAL_CWD": str(trial.cwd),
        }
        env["HERMES_WRITE_SAFE_ROOT"] = os.pathsep.join(
            map(str, (trial.folder, trial.vault, trial.cwd))
        )
        options = ["--accept-hooks", *options] if trial.hooks else options
        return Launch([self.runtime.definition.command, "-z", prompt, *options], trial.cwd, env)

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        usage = read_config(DISK, Path(launch.argv[-1]), "json")
        if not ran.ok or usage.get("failed") or not usage.get("completed"):
            return Answer(failure=str(usage.get("failure") or ran.complaint)[:300])
        return Answer(
            ran.text,
            None,
            (),
            usage.get("model"),
            usage.get("total_tokens"),
            usage.get("estimated_cost_usd"),
        )

    def stray_places(self, trial: Trial) -> list[Path]:
        return [
            self.home(trial) / name
            for name in ("memories", "skills", self.runtime.definition.entry)
        ]

    def home(self, trial: Trial) -> Path:
        return trial.folder / "hermes"


def sealed(config: dict[str, Any]) -> dict[str, Any]:
    """Without what would reach the real vault, or a memory provider outside the scratch home."""
    kept = {
        key: value
        for key, value in config.items()
        if key not in ("hooks", "mcp_servers") or not value
    }
    return (
        kept | {"memory": kept["memory"] | {"provider": ""}}
        if dig(kept, "memory", "provider")
        else kept
    )


def _without_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            k: _without_keys(v)
            for k, v in value.items()
            if not re.search("(?:key|token|secret|password)$", str(k))
        }
    return list(map(_without_keys, value)) if isinstance(value, list) else value
