"""Pointing Gemini CLI at the recorder."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akm.changes.files import DISK
from akm.runtimes.capture import Capture, text_in
from akm.runtimes.configs import as_list, dig
from akm.runtimes.headless import Launch, write_scratch

if TYPE_CHECKING:
    from akm.runtimes.builtin.gemini import Gemini


class GeminiCapture(Capture):
    runtime: "Gemini"

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        """Settings for the whole system outrank the user's, so no login of theirs is used."""
        forced = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        file = write_scratch(scratch / "settings.json", json.dumps(forced))
        env: dict[str, str | None] = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy"}
        env["GEMINI_CLI_SYSTEM_SETTINGS_PATH"] = str(file)
        # With a model named, it asks no other model which one to take.
        model = dig(self.runtime.config(DISK), "model", "name") or "pro"
        return Launch(
            [self.runtime.definition.command, "--model", str(model), "--prompt", "ping"], cwd, env
        )

    def prompt_in(self, request: dict[str, Any]) -> str | None:
        if not dig(request, "tools", 0, "functionDeclarations"):
            return None
        messages = [request.get("systemInstruction"), *as_list(request.get("contents"))]
        return text_in([dig(message, "parts") for message in messages])
