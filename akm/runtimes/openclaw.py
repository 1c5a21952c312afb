"""OpenClaw, as of 2026.9.6. Each agent is an instance; `home` is the state folder they share."""

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from akm.changes.changeset import ChangeSet, real
from akm.config import env_path
from akm.process import Ran
from akm.runtimes.configs import Setting, as_dict, as_list, as_number, dig, read_config
from akm.runtimes.definition import Definition
from akm.runtimes.headless import Launch, Reply, Trial, json_objects, put
from akm.runtimes.parts import MemoryFile, Part, Tier, markdown_below, read_part
from akm.runtimes.runtime import Runtime
from akm.runtimes.skills import Skill, skills_in

_LOADED: dict[str, Tier] = {
    "AGENTS.md": "stable",
    "SOUL.md": "stable",
    "IDENTITY.md": "stable",
    "USER.md": "memory",
    "BOOTSTRAP.md": "stable",
    "MEMORY.md": "memory",
}
_SHAPE_THE_PROMPT = ("bootstrapMaxChars", "bootstrapTotalMaxChars", "contextInjection")
_RETIRED = ("TOOLS.md", "HEARTBEAT.md", "CLAUDE.md")
_MARKER = 110  # about what its note on a cut takes of the cap
_DAILY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class OpenClaw(Runtime):
    given_workspace: Path | None = None

    measured = True
    has_own_launch = True
    needs_permission = False

    @classmethod
    def discover(cls, definition: Definition) -> list[Self]:
        profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
        name = f".openclaw-{profile}" if profile not in ("", "default") else ".openclaw"
        state = env_path(definition.home_variable) or _user_home() / name
        agents = cls(definition, state)._agents(ChangeSet()) or [definition.default_instance]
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
    def _config_file(self) -> Path:
        return env_path("OPENCLAW_CONFIG_PATH") or self.home / "openclaw.json"

    def workspace(self, files: ChangeSet) -> Path:
        if self.given_workspace:
            return self.given_workspace
        agents, agent = self._agents(files), self.instance or self.definition.default_instance
        if own := dig(agents, agent, "workspace"):
            return self._path(own)
        shared = dig(self._config(files), "agents", "defaults", "workspace")
        if len(agents) > 1:
            return self._path(shared) / agent if shared else self.home / f"workspace-{agent}"
        fallback = env_path("OPENCLAW_WORKSPACE_DIR") or self.home / "workspace"
        return self._path(shared) if shared else fallback

    def serves_chats(self, files: ChangeSet) -> bool:
        channels = as_dict(self._config(files).get("channels")).values()
        return any(channel and dig(channel, "enabled") is not False for channel in channels)

    def loads_in_groups(self, path: Path) -> bool:
        return path.name != "MEMORY.md"

    def entry_file(self, files: ChangeSet) -> Path:
        return self.workspace(files) / self.definition.entry

    def project_entry_file(self, folder: Path, files: ChangeSet) -> Path | None:
        configured = self._option("cwd", files)
        return (
            folder / "AGENTS.md" if configured and real(self._path(configured)) == folder else None
        )

    def seed(self, files: ChangeSet) -> str | None:
        """It writes its default rules only into a workspace that has no AGENTS.md."""
        return "" if files.exists(self.entry_file(files)) else None

    def instructions(self, cwd: Path | None, files: ChangeSet) -> list[Part]:
        return [part for part in self._workspace_parts(cwd, files) if part.tier != "memory"]

    def load(self, cwd: Path, files: ChangeSet) -> list[Part]:
        return [*self.skill_parts(cwd, files), *self._workspace_parts(cwd, files)]

    def memory_files(self, files: ChangeSet) -> list[MemoryFile]:
        workspace = self.workspace(files)
        cap = as_number(self._option("bootstrapMaxChars", files), self.caps["file_characters"])
        found = [
            MemoryFile(workspace / "MEMORY.md", cap=cap),
            MemoryFile(
                workspace / "USER.md", about="user", cap=min(cap, self.caps["user_characters"])
            ),
        ]
        for path in markdown_below(workspace / "memory"):
            found.append(MemoryFile(path, "log" if _DAILY.match(path.name) else "blocks"))
        for path in markdown_below(workspace / ".learnings"):
            found.append(MemoryFile(path, "sections", "failure" if "ERROR" in path.name else ""))
        for path in markdown_below(workspace / "shared-context"):
            feedback = "feedback" in path.name.lower()
            found.append(MemoryFile(path, "blocks" if feedback else "sections", "user"))
        return [file for file in found if file.path.is_file()]

    def skills_folder(self, files: ChangeSet) -> Path:
        return self.workspace(files) / self.definition.skills

    def skills(self, cwd: Path | None, files: ChangeSet) -> list[Skill]:
        shared = (
            [Path.home() / ".agents" / "skills"] if self.home == Path.home() / ".openclaw" else []
        )
        own = [self.skills_folder(files), self.workspace(files) / ".agents" / "skills"]
        extra = map(self._path, as_list(dig(self._config(files), "skills", "load", "extraDirs")))
        first: dict[str, Skill] = {}
        for skill in skills_in([*own, *shared, self.home / "skills", *extra], files):
            first.setdefault(skill.name, skill)
        return [skill for skill in first.values() if skill.description]

    def mcp(self, command: list[str]) -> list[Setting]:
        server = {"command": command[0], "args": command[1:]}
        return [Setting(str(self._config_file), "json5", ["mcp", "servers", "akm"], server)]

    def stage(self, trial: Trial, files: ChangeSet) -> None:
        """`agent exec` takes its folder for the workspace, with temporary state and stored logins."""
        for path, text in trial.entry_texts.items():
            if path.name != "BOOTSTRAP.md":  # it would demand onboarding first
                put(trial.cwd / path.name, text)
        servers = as_dict(dig(self._config(files), "mcp", "servers"))
        overrides: dict[str, Any] = {"tools": {"fs": {"workspaceOnly": False}}}
        if servers:
            overrides["mcp"] = {"servers": {name: {"enabled": False} for name in servers}}
        put(trial.folder / "openclaw.json", self._over_config(overrides))

    def launch(self, trial: Trial, prompt: str) -> Launch:
        argv = [self.definition.command, "agent", "exec", prompt, "--cwd", str(trial.cwd), "--json"]
        return Launch(argv, trial.cwd, self._with_config(trial.folder / "openclaw.json"))

    def reply(self, ran: Ran, launch: Launch) -> Reply:
        result = next((each for each in json_objects(ran.text) if "ok" in each), {})
        if not ran.ok or not result.get("ok"):
            return Reply(failure=str(dig(result, "error", "message") or ran.complaint)[:300])
        text = str(result.get("final") or "")
        return Reply(
            text,
            None,
            (),
            result.get("model"),
            dig(result, "usage", "total"),
            result.get("costUsd"),
        )

    def stray_places(self, trial: Trial) -> list[Path]:
        return []  # its memory is in the workspace

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        """With a state folder of its own, which has no login in it."""
        files = ChangeSet()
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
            if (value := self._option(key, files)) is not None
        }
        config = {
            "models": {"providers": {"akm": provider}},
            "agents": {"defaults": {**options, "model": {"primary": "akm/recorder"}}},
            "skills": {"load": {"extraDirs": [str(self.home / "skills")]}},
        }
        env: dict[str, str | None] = {self.definition.home_variable: str(scratch)}
        env["OPENCLAW_CONFIG_PATH"] = str(put(scratch / "openclaw.json", json.dumps(config)))
        return Launch(
            [self.definition.command, "agent", "exec", "ping", "--cwd", str(self.workspace(files))],
            cwd,
            env,
        )

    def _over_config(self, overrides: dict[str, Any]) -> str:
        included = {"$include": str(self._config_file)} if self._config_file.exists() else {}
        return json.dumps(included | overrides)

    def _with_config(self, file: Path) -> dict[str, str | None]:
        roots = [str(self._config_file.parent), os.environ.get("OPENCLAW_INCLUDE_ROOTS", "")]
        return {
            "OPENCLAW_CONFIG_PATH": str(file),
            "OPENCLAW_INCLUDE_ROOTS": os.pathsep.join(filter(None, roots)),
            self.definition.home_variable: str(self.home),
        }

    def _config(self, files: ChangeSet) -> dict[str, Any]:
        return as_dict(_included(self._config_file, files))

    def _agents(self, files: ChangeSet) -> dict[str, Any]:
        agents = self._config(files).get("agents")
        older = {str(dig(a, "id")): a for a in as_list(dig(agents, "list")) if dig(a, "id")}
        return as_dict(dig(agents, "entries")) or older

    def _option(self, key: str, files: ChangeSet) -> Any:
        own = dig(self._agents(files), self.instance or self.definition.default_instance, key)
        return dig(self._config(files), "agents", "defaults", key) if own is None else own

    def _path(self, value: object) -> Path:
        text = str(value)
        return _user_home() / text[2:] if text.startswith("~/") else self.home / text

    def _workspace_parts(self, cwd: Path | None, files: ChangeSet) -> list[Part]:
        workspace = self.workspace(files)
        parts = [
            read_part(files, workspace / name, tier, "global") for name, tier in _LOADED.items()
        ]
        unread = [(workspace / name, "OpenClaw does not load this file") for name in _RETIRED]
        if configured := self._option("cwd", files):
            parts.append(read_part(files, self._path(configured) / "AGENTS.md", "work", "project"))
        if cwd and cwd != workspace and not self.project_entry_file(cwd, files):
            unread.append(
                (cwd / "AGENTS.md", "OpenClaw reads its workspace, not the shell's folder")
            )

        per_file = as_number(self._option("bootstrapMaxChars", files), self.caps["file_characters"])
        left = as_number(
            self._option("bootstrapTotalMaxChars", files), self.caps["total_characters"]
        )
        taken = []
        for part in parts:
            if part.path is None or part.status == "missing":
                continue
            own = self.caps["user_characters"] if part.path.name == "USER.md" else per_file
            if reason := self._obstacle(part.path, left, files):
                taken.append(part.withheld("blocked", reason))
            else:
                cap = min(own, per_file, left)
                taken.append(_capped(replace(part, text=part.text.rstrip()), cap))
                left -= min(cap, len(part.text.rstrip()))
        for path, reason in unread:
            if (part := read_part(files, path, "work", "project")).written.strip():
                taken.append(part.withheld("shadowed", reason))
        return taken

    def _obstacle(self, path: Path, left: int, files: ChangeSet) -> str | None:
        if self._option("contextInjection", files) == "never":
            return 'contextInjection is "never" in openclaw.json'
        if path.is_symlink() or (path.exists() and path.stat().st_nlink > 1):
            return "OpenClaw refuses a file that is a link; put a real file there"
        if path.exists() and path.stat().st_size > self.caps["file_bytes"]:
            return f"it is larger than {self.caps['file_bytes'] >> 20} MiB"
        return "earlier files have spent bootstrapTotalMaxChars" if left < 64 else None


def _capped(part: Part, cap: int) -> Part:
    if len(part.text) <= cap:
        return replace(part, cap=cap)
    reason = f"OpenClaw keeps {cap:,} characters of it"
    if part.path and part.path.name == "AGENTS.md":
        reason += "; of the middle, only a digest of lines that look like policy"
        return part.cut_in_the_middle(int(cap * 0.45), int(cap * 0.15), reason)
    room = max(0, cap - _MARKER)
    return part.cut_in_the_middle(int(room * 0.75), int(room * 0.25), reason)


def _user_home() -> Path:
    return env_path("OPENCLAW_HOME") or Path.home()


def _included(path: Path, files: ChangeSet, depth: int = 0) -> Any:
    """A config file with every `$include` in it resolved."""

    def resolve(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        names = value.get("$include", []) if depth < 10 else []
        merged: Any = {}
        for name in names if isinstance(names, list) else [names]:
            merged = _merged(merged, _included(path.parent / str(name), files, depth + 1))
        return _merged(merged, {k: resolve(v) for k, v in value.items() if k != "$include"})

    return resolve(read_config(files, path, "json5"))


def _merged(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: _merged(base.get(key), value) for key, value in over.items()}
    return over
