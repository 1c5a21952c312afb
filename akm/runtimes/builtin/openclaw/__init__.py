"""OpenClaw, as of 2026.9.6. Each agent is an instance; `home` is the state folder they share."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from akm.changes.files import DISK, Files, real
from akm.config import env_path
from akm.runtimes.builtin.openclaw.asking import OpenClawAsking
from akm.runtimes.builtin.openclaw.capture import OpenClawCapture
from akm.runtimes.builtin.openclaw.config import read_with_includes
from akm.runtimes.builtin.openclaw.headless import OpenClawHeadless
from akm.runtimes.builtin.openclaw.hooks import OpenClawHooks
from akm.runtimes.builtin.openclaw.loading import workspace_parts
from akm.runtimes.builtin.openclaw.memory import OpenClawMemory
from akm.runtimes.builtin.openclaw.settings import OpenClawSettings
from akm.runtimes.builtin.openclaw.skills import OpenClawSkills
from akm.runtimes.builtin.openclaw.transcripts import OpenClawTranscripts
from akm.runtimes.configs import as_dict, as_list, dig
from akm.runtimes.definition import Definition
from akm.runtimes.parts import Part
from akm.runtimes.runtime import Runtime


@dataclass(frozen=True)
class OpenClaw(Runtime):
    given_workspace: Path | None = None

    measured = True

    @classmethod
    def discover(cls, definition: Definition) -> list[Self]:
        profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
        name = f".openclaw-{profile}" if profile not in ("", "default") else ".openclaw"
        state = env_path(definition.home_variable) or _user_home() / name
        agents = cls(definition, state).agents(DISK) or [definition.default_instance]
        return [
            cls(definition, state, None if a == definition.default_instance else a) for a in agents
        ]

    @classmethod
    def recognise(cls, definition: Definition, folder: Path) -> Self | None:
        signs = (
            "AGENTS.md",
            "SOUL.md",
            "USER.md",
            "MEMORY.md",
            "memory",
            ".learnings",
            "shared-context",
        )
        present = {path.name for path in folder.iterdir()} & set(signs)
        return cls(definition, folder, given_workspace=folder) if len(present) >= 2 else None

    @property
    def config_file(self) -> Path:
        return env_path("OPENCLAW_CONFIG_PATH") or self.home / "openclaw.json"

    def config(self, files: Files) -> dict[str, Any]:
        return as_dict(read_with_includes(self.config_file, files))

    def agents(self, files: Files) -> dict[str, Any]:
        agents = self.config(files).get("agents")
        older = {str(dig(a, "id")): a for a in as_list(dig(agents, "list")) if dig(a, "id")}
        return as_dict(dig(agents, "entries")) or older

    def option(self, key: str, files: Files) -> Any:
        own = dig(self.agents(files), self.instance or self.definition.default_instance, key)
        return dig(self.config(files), "agents", "defaults", key) if own is None else own

    def path(self, value: object) -> Path:
        """As OpenClaw reads one in its config: a relative path starts at the working folder."""
        text = re.sub(r"\$\{(\w+)\}", lambda name: os.environ.get(name[1]) or name[0], str(value))
        return (
            _user_home() / text[2:]
            if text == "~" or text.startswith("~/")
            else Path(text).absolute()
        )

    def workspace(self, files: Files) -> Path:
        """As `openclaw agents list` has it. Only the default agent gets the shared one itself."""
        if self.given_workspace:
            return self.given_workspace
        agents, agent = self.agents(files), self.instance or self.definition.default_instance
        if own := dig(agents, agent, "workspace"):
            return self.path(own)
        shared = dig(self.config(files), "agents", "defaults", "workspace")
        if len(agents) > 1 and dig(agents, agent, "default") is not True:
            return self.path(shared) / agent if shared else self.home / f"workspace-{agent}"
        fallback = env_path("OPENCLAW_WORKSPACE_DIR") or self.home / "workspace"
        return self.path(shared) if shared else fallback

    def entry_file(self, files: Files) -> Path:
        return self.workspace(files) / self.definition.entry

    def project_entry_file(self, folder: Path, files: Files) -> Path | None:
        configured = self.option("cwd", files)
        return (
            folder / "AGENTS.md" if configured and real(self.path(configured)) == folder else None
        )

    def seed(self, files: Files) -> str | None:
        """It writes its default rules only into a workspace that has no AGENTS.md."""
        return "" if files.exists(self.entry_file(files)) else None

    def instructions(self, cwd: Path | None, files: Files) -> list[Part]:
        return [part for part in workspace_parts(self, cwd, files) if part.tier != "memory"]

    def load(self, cwd: Path, files: Files) -> list[Part]:
        return [*self.skills.listed(cwd, files), *workspace_parts(self, cwd, files)]

    @property
    def memory(self) -> OpenClawMemory:
        return OpenClawMemory(self)

    @property
    def skills(self) -> OpenClawSkills:
        return OpenClawSkills(self)

    @property
    def settings(self) -> OpenClawSettings:
        return OpenClawSettings(self)

    @property
    def hooks(self) -> OpenClawHooks:
        return OpenClawHooks(self)

    @property
    def headless(self) -> OpenClawHeadless:
        return OpenClawHeadless(self)

    @property
    def asking(self) -> OpenClawAsking:
        return OpenClawAsking(self)

    @property
    def transcripts(self) -> OpenClawTranscripts:
        return OpenClawTranscripts(self)

    @property
    def capture(self) -> OpenClawCapture:
        return OpenClawCapture(self)


def _user_home() -> Path:
    return env_path("OPENCLAW_HOME") or Path.home()


RUNTIME = OpenClaw
