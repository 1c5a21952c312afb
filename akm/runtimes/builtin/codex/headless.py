"""Codex with no terminal, in a scratch home."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import DISK, Files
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
    from akm.runtimes.builtin.codex import Codex

EXEC = ("exec", "--json", "--skip-git-repo-check", "--ephemeral")
_INLINE_LOGINS = ("experimental_bearer_token", "http_headers")
_DENIED = re.compile(r"Read-only file system|Operation not permitted|Permission denied|rejected")
# Which model, at which address, with which login: without these the text would go elsewhere.
_REACHES_THE_MODEL = re.compile(
    r"model(?!.*_file$).*|.*(?:_url|_provider|auth|login|workspace_id).*"
)


class CodexHeadless(Headless):
    runtime: "Codex"

    skips_approvals = False

    def stage(self, trial: Trial, files: Files) -> None:
        """The real global AGENTS.md cannot be switched off, so the whole home is a scratch one."""
        import tomlkit

        home = self.home(trial)
        borrow(self.runtime.home, home, "auth.json")
        write_scratch(home / self.runtime.definition.entry, trial.entry_text)
        (home / "memories").mkdir()
        config = self.runtime.config(files)
        kept = {k: v for k, v in config.items() if _REACHES_THE_MODEL.fullmatch(k)}
        kept["model_providers"] = {
            name: {k: v for k, v in as_dict(provider).items() if k not in _INLINE_LOGINS}
            for name, provider in as_dict(config.get("model_providers")).items()
        }
        kept["features"] = {"memories": dig(config, "features", "memories") is True}
        write_scratch(home / "config.toml", tomlkit.dumps(kept))
        write_scratch(home / "hooks.json", json.dumps(self.hook_config(trial)))

    def launch(self, trial: Trial, prompt: str) -> Launch:
        home = self.home(trial)
        sandbox = [
            "-s",
            "workspace-write",
            "--add-dir",
            str(trial.vault),
            "--add-dir",
            str(home / "memories"),
        ]
        trust = ["--dangerously-bypass-hook-trust"] if trial.hooks else []  # it has only akm's
        argv = [self.runtime.definition.command, *EXEC, *sandbox, *trust, "-"]
        return Launch(argv, trial.cwd, {self.runtime.definition.home_variable: str(home)}, prompt)

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        events = json_objects(ran.text)
        usage = next(
            (as_dict(e.get("usage")) for e in events if e.get("type") == "turn.completed"), None
        )
        if not ran.ok or usage is None:
            errors = (dig(e, "error", "message") or e.get("message") for e in reversed(events))
            return Answer(failure=str(next(filter(None, errors), ran.complaint))[:300])
        items = [as_dict(e.get("item")) for e in events if e.get("type") == "item.completed"]
        denied = [
            f"{item.get('command', '')} {item.get('aggregated_output', '')} {item.get('changes', '')}"
            for item in items
            if item.get("status") in ("failed", "declined")
            and (
                item.get("type") == "file_change"
                or _DENIED.search(str(item.get("aggregated_output")))
            )
        ]
        return Answer(
            "\n".join(
                str(item.get("text")) for item in items if item.get("type") == "agent_message"
            ),
            denied=tuple(denied),
            model=self.runtime.config(DISK).get("model"),
            tokens=as_number(usage.get("input_tokens"), 0)
            + as_number(usage.get("output_tokens"), 0),
        )

    def stray_places(self, trial: Trial) -> list[Path]:
        return [self.home(trial) / "memories"]
