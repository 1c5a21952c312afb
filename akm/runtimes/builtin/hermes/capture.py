"""Pointing Hermes at the recorder, and reading the prompt that it stored."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import DISK
from akm.runtimes.builtin.hermes.headless import sealed
from akm.runtimes.capture import Capture
from akm.runtimes.configs import as_number, dig
from akm.runtimes.headless import Launch, borrow, write_scratch

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes

_SHAPE_THE_PROMPT = ("agent", "context_file_max_chars", "hooks", "hooks_auto_accept", "skills")


class HermesCapture(Capture):
    runtime: "Hermes"

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        """In a scratch home that has no login, and no provider but the recorder."""
        borrow(
            self.runtime.home,
            scratch,
            self.runtime.definition.entry,
            "memories",
            "skills",
            "shell-hooks-allowlist.json",
        )
        config = self.runtime.config(DISK)
        window = as_number(
            dig(config, "model", "context_length"), self.runtime.caps["assumed_context_tokens"]
        )
        kept = {key: config[key] for key in _SHAPE_THE_PROMPT if key in config}
        kept["memory"] = sealed(config).get("memory", {})
        model = {
            "provider": "custom",
            "default": "recorder",
            "base_url": f"{url}/v1",
            "context_length": window,
        }
        write_scratch(scratch / "config.yaml", json.dumps(kept | {"model": model}, default=str))
        env = {
            self.runtime.definition.home_variable: str(scratch),
            "OPENAI_API_KEY": "dummy",
            "TERMINAL_CWD": None,
        }
        return Launch([self.runtime.definition.command, "-z", "ping"], cwd, env)

    def stored_prompt(self, cwd: Path) -> tuple[str, float] | None:
        sql = (
            "SELECT system_prompt, started_at FROM sessions WHERE system_prompt != '' AND source != 'subagent'"
            " AND (cwd = ?1 OR cwd IS NULL AND instr(system_prompt, ?1 || char(10))) ORDER BY started_at DESC LIMIT 1"
        )
        try:
            with closing(
                sqlite3.connect(f"{(self.runtime.home / 'state.db').as_uri()}?mode=ro", uri=True)
            ) as db:
                return next(
                    ((str(text), float(time)) for text, time in db.execute(sql, [str(cwd)])), None
                )
        except (sqlite3.Error, ValueError, TypeError):
            return None
