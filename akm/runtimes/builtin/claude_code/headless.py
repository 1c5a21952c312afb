"""Claude Code with no terminal. Its home stays the real one, for the login."""

import json
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akm.changes.files import DISK, Files, real
from akm.process import Ran
from akm.runtimes.builtin.claude_code.settings import rule_path
from akm.runtimes.configs import as_dict, as_list, dig
from akm.runtimes.headless import Answer, Headless, Launch, Trial, json_objects, write_scratch

if TYPE_CHECKING:
    from akm.runtimes.builtin.claude_code import ClaudeCode

_PROVIDER = re.compile(r"ANTHROPIC_|CLAUDE_CODE_USE_|AWS_|CLOUD_ML_|VERTEX_|\w+_PROXY$")


class ClaudeCodeHeadless(Headless):
    runtime: "ClaudeCode"

    skips_approvals = False

    def stage(self, trial: Trial, files: Files) -> None:
        """The entry text becomes the scratch folder's own."""
        write_scratch(trial.cwd / "CLAUDE.md", trial.entry_text)
        trial.memory.mkdir()
        rules = [
            *self.runtime.settings.permission_to_run(trial.agent),
            *self.runtime.settings.permission_to_edit(trial.vault, files),
        ]
        allowed = [rule.value for rule in rules]
        allowed += [f"Edit({rule_path(trial.cwd)}/**)"] if trial.may_write else []
        allowed += [f"Bash({shlex.join(trial.may_run)})"] if trial.may_run else []
        settings = {
            **login_settings(self.runtime, files),
            "autoMemoryDirectory": str(trial.memory),
            **self.hook_config(trial),
            "permissions": {"allow": allowed},
        }
        write_scratch(trial.folder / "settings.json", json.dumps(settings))

    def sees_real_entry(self, trial: Trial) -> bool:
        return self.runtime.home.name == ".claude" and trial.cwd.is_relative_to(
            real(self.runtime.home.parent)
        )

    def launch(self, trial: Trial, prompt: str) -> Launch:
        options = [
            "--setting-sources",
            "project",
            "--settings",
            str(trial.folder / "settings.json"),
        ]
        return Launch(
            [*quiet_command(self.runtime), *options],
            trial.cwd,
            provider_variables(self.runtime),
            prompt,
        )

    def answer(self, ran: Ran, launch: Launch) -> Answer:
        result = [{}, *json_objects(ran.text)][-1]
        text = str(result.get("result") or "")
        if not ran.ok or not result or result.get("is_error"):
            return Answer(failure=text[:300] or ran.complaint)
        usage = as_dict(result.get("usage"))
        denials = (dig(each, "tool_input") for each in as_list(result.get("permission_denials")))
        return Answer(
            text,
            denied=tuple(str(dig(call, "command") or dig(call, "file_path")) for call in denials),
            model=next(iter(as_dict(result.get("modelUsage"))), None),
            tokens=sum(
                n for key, n in usage.items() if key.endswith("_tokens") and isinstance(n, int)
            ),
            cost=result.get("total_cost_usd"),
        )

    def stray_places(self, trial: Trial) -> list[Path]:
        return [trial.memory]


def quiet_command(runtime: "ClaudeCode") -> list[str]:
    quiet = ["--strict-mcp-config", "--no-session-persistence", "--permission-mode", "dontAsk"]
    return [runtime.definition.command, "-p", "--output-format", "json", *quiet]


def provider_variables(runtime: "ClaudeCode") -> dict[str, str | None]:
    """Those in the user's settings, which are not loaded. Without them it would use another provider."""
    variables = as_dict(runtime.config(None, DISK).get("env")).items()
    return {name: str(value) for name, value in variables if _PROVIDER.match(name)}


def login_settings(runtime: "ClaudeCode", files: Files) -> dict[str, Any]:
    """Those that a session needs to reach the user's model, and that hold no key."""
    return {k: v for k, v in runtime.config(None, files).items() if k in ("model", "apiKeyHelper")}
