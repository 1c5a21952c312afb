"""Gemini CLI with no terminal, in a scratch home."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.process import Ran
from akm.runtimes.configs import as_dict, as_number, dig
from akm.runtimes.headless import (
    Answer,
    Headless,
    Launch,
    Trial,
    borrow,
    json_objects,
    write_scratch,
)

if TYPE_CHECKING:
    from akm.runtimes.builtin.gemini import Gemini


class GeminiHeadless(Headless):
    runtime: "Gemini"

    skips_approvals = False

    def home(self, trial: Trial) -> Path:
        return trial.folder / "home" / ".gemini"

    def stage(self, trial: Trial, files: Files) -> None:
        home, config = self.home(trial), self.runtime.config(files)
        borrow(self.runtime.home, home, ".env", "oauth_creds.json", "google_accounts.json")
        write_scratch(home / self.runtime.definition.entry, trial.entry_text)
        kept = {key: config[key] for key in ("security", "model", "privacy") if key in config}
        write_scratch(home / "settings.json", json.dumps(kept | self.hook_config(trial)))
        for number, command in enumerate(filter(None, [trial.agent, trial.may_run])):
            for policy in self.runtime.settings.permission_to_run(command):
                write_scratch(home / "policies" / f"akm-{number}.toml", policy.value)

    def launch(self, trial: Trial, prompt: str) -> Launch:
        """A command of the user's own, from their `gemini.toml`, comes first."""
        argv = super().launch(trial, prompt).argv or [
            *(self.program, "--prompt", prompt, "--output-format", "json"),
            *("--include-directories", str(trial.vault)),
            *(["--approval-mode", "auto_edit"] if trial.may_write else []),
        ]
        env: dict[str, str | None] = {"GEMINI_CLI_HOME": str(self.home(trial).parent)}
        return Launch(argv, trial.cwd, env | {"GEMINI_CLI_TRUST_WORKSPACE": "true"})

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        result = next((each for each in json_objects(ran.text) if "response" in each), None)
        if result is None or not ran.ok:
            return super().answer(ran, launch)
        models = as_dict(dig(result, "stats", "models"))
        tokens = sum(as_number(dig(usage, "tokens", "total"), 0) for usage in models.values())
        return Answer(str(result["response"]), model=next(iter(models), None), tokens=tokens)

    def stray_places(self, trial: Trial) -> list[Path]:
        home = self.home(trial)
        return [home / self.runtime.definition.entry, home / "skills", *home.glob("tmp/*/memory")]
