"""Hermes Agent, as of 0.19.0. Each profile is an instance, and inherits nothing from the root."""

import ast
import json
import os
import re
import shlex
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from akm.changes.changeset import ChangeSet, real
from akm.config import env_path, expand, git_root, tilde
from akm.process import Ran
from akm.runtimes import hermes_scanner
from akm.runtimes.configs import Setting, as_dict, as_list, as_number, dig, read_config
from akm.runtimes.definition import Definition
from akm.runtimes.headless import Launch, Reply, Trial, borrow, put
from akm.runtimes.parts import (
    MemoryFile,
    Part,
    down_to,
    markdown_below,
    present,
    read_part,
)
from akm.runtimes.runtime import Runtime
from akm.runtimes.skills import Skill, skills_in
from akm.text.frontmatter import without_header

_SHAPE_THE_PROMPT = (
    "agent",
    "context_file_max_chars",
    "hooks",
    "hooks_auto_accept",
    "skills",
)
_OWN_NAMES = (".hermes.md", "HERMES.md")
_OTHER_NAMES = ("AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules")


class Hermes(Runtime):
    measured = True
    has_own_launch = True
    needs_permission = False
    memory_separator = "\n§\n"

    @classmethod
    def discover(cls, definition: Definition) -> list[Self]:
        root = definition.home_folder
        if sys.platform == "win32" and not env_path(definition.home_variable):
            root = (env_path("LOCALAPPDATA") or Path.home()) / "hermes"
        if root.parent.name == "profiles":
            root = root.parent.parent
        profiles = sorted(p for p in root.glob("profiles/[!.]*") if p.is_dir())
        return [cls(definition, root), *(cls(definition, p, p.name) for p in profiles)]

    @classmethod
    def recognise(cls, definition: Definition, folder: Path) -> Self | None:
        memories = any((folder / "memories" / name).is_file() for name in ("MEMORY.md", "USER.md"))
        return cls(definition, folder) if memories else None

    @property
    def _config_file(self) -> Path:
        return self.home / "config.yaml"

    def serves_chats(self, files: ChangeSet) -> bool:
        """Judged by the config and the gateway's own files; the logins in `.env` are not read."""
        platforms = as_dict(self._config(files).get("platforms")).values()
        ran = any(
            (self.home / n).exists() for n in ("gateway_state.json", "channel_directory.json")
        )
        return ran or any(dig(platform, "enabled") for platform in platforms)

    def project_entry_file(self, folder: Path, files: ChangeSet) -> Path:
        sources = self._project_sources(folder, files)
        return sources[0] if sources else folder / self.definition.project_entry

    def seed(self, files: ChangeSet) -> str | None:
        """Any text in SOUL.md replaces the default identity, so a blank one gets that first."""
        soul = files.text(self.entry_file(files))
        if re.sub(r"<!--.{0,2000}?-->|# Hermes Agent Persona", "", soul, flags=re.DOTALL).strip():
            return ""
        return self.default_identity()

    def default_identity(self) -> str | None:
        """Read, not imported, from the Hermes that is installed."""
        prefix = real(Path(self.program)).parent.parent if self.program else self.home
        packages = (*prefix.glob("lib/python*/site-packages"), prefix / "Lib" / "site-packages")
        for folder in (*packages, prefix.parent, self.home / "hermes-agent"):
            try:
                module = ast.parse((folder / "hermes_cli" / "default_soul.py").read_bytes())
            except (OSError, SyntaxError):
                continue
            for node in module.body:
                match node:
                    case ast.Assign([ast.Name("DEFAULT_SOUL_MD")], ast.Constant(str(text))):
                        return text
        return None

    def objection(self, text: str, *, in_memory: bool = False) -> str | None:
        hit = hermes_scanner.objection(text, in_memory=in_memory)
        what = "entry" if in_memory else "file"
        return hit and f"Hermes's scanner drops the whole {what} for {hit}"

    def instructions(self, cwd: Path | None, files: ChangeSet) -> list[Part]:
        parts = [
            self._screened(read_part(files, self.entry_file(files), "stable", "global"), files)
        ]
        sources = self._project_sources(real(cwd), files) if cwd else []
        for path in sources:
            part = read_part(files, path, "work", "project")
            if path == sources[0] or (path.suffix == ".mdc" and sources[0].suffix != ".md"):
                if path.name in _OWN_NAMES:
                    part = replace(part, text=without_header(part.text))
                parts.append(self._screened(part, files, heading=f"## {path.name}\n\n"))
            else:
                parts.append(part.withheld("shadowed", f"{tilde(sources[0])} is read instead"))
        return present(parts)

    def load(self, cwd: Path, files: ChangeSet) -> list[Part]:
        instructions = self.instructions(cwd, files)
        soul = [part for part in instructions if part.scope == "global"]
        project = [part for part in instructions if part.scope == "project"]
        memory = [
            self._memory_part(name, switch, files)
            for name, switch in (
                ("MEMORY.md", "memory_enabled"),
                ("USER.md", "user_profile_enabled"),
            )
        ]
        return [*soul, *self.skill_parts(cwd, files), *project, *present(memory)]

    def memory_files(self, files: ChangeSet) -> list[MemoryFile]:
        limits, folder = as_dict(self._config(files).get("memory")), self.home / "memories"
        memory_cap = as_number(limits.get("memory_char_limit"), self.caps["memory_characters"])
        user_cap = as_number(limits.get("user_char_limit"), self.caps["user_characters"])
        found = [
            MemoryFile(folder / "MEMORY.md", cap=memory_cap, lock=folder / "MEMORY.md.lock"),
            MemoryFile(
                folder / "USER.md", about="user", cap=user_cap, lock=folder / "USER.md.lock"
            ),
            *(MemoryFile(path, "sections") for path in markdown_below(self.home / "brain")),
        ]
        return [file for file in found if file.path.is_file()]

    def skills(self, cwd: Path | None, files: ChangeSet) -> list[Skill]:
        options = as_dict(self._config(files).get("skills"))
        named = options.get("external_dirs") or []
        external = (os.path.expandvars(str(name)) for name in as_list(named) or [named] if name)
        folders = [
            self.home / "skills",
            *(self.home / expand(name) for name in external),
        ]
        disabled = as_list(options.get("disabled"))
        return [
            replace(skill, hidden=skill.name in disabled) for skill in skills_in(folders, files)
        ]

    def hook(self, command: list[str]) -> list[Setting]:
        value = {"command": self._hook_line(command)}
        return [Setting(str(self._config_file), "yaml", ["hooks", "pre_llm_call"], value, True)]

    def hook_obstacle(self, command: list[str], files: ChangeSet) -> str | None:
        allowed = read_config(files, self.home / "shell-hooks-allowlist.json", "json")
        commands = [dig(approval, "command") for approval in as_list(allowed.get("approvals"))]
        if self._hook_line(command) in commands or self._config(files).get("hooks_auto_accept"):
            return None
        return "Hermes skips a hook until you accept it; start Hermes once with --accept-hooks"

    def hook_reply(self, event: dict[str, Any], brief: str) -> str:
        """`on_session_start` drops its output, and `pre_llm_call` fires on every turn."""
        first = dig(event, "extra", "is_first_turn") is not False
        return json.dumps({"context": brief} if first else {}, ensure_ascii=False)

    def mcp(self, command: list[str]) -> list[Setting]:
        server = {"command": command[0], "args": command[1:]}
        return [Setting(str(self._config_file), "yaml", ["mcp_servers", "akm"], server)]

    def stage(self, trial: Trial, files: ChangeSet) -> None:
        home = self._scratch_home(trial)
        borrow(self.home, home, ".env", "auth.json")
        config = self._config(files)
        if (sealed := _sealed(config)) == config:
            borrow(self.home, home, "config.yaml")
        else:
            put(home / "config.yaml", json.dumps(_without_keys(sealed), default=str))
        if (
            self.instance and not (home / "auth.json").exists()
        ):  # a profile falls back on the root's
            borrow(self.home.parent.parent, home, "auth.json")
        put(home / self.definition.entry, "\n\n".join(trial.entry_texts.values()))

    def borrowed_text(self, files: ChangeSet) -> str:
        config = self._config(files)
        return str([dig(config, "agent", "environment_hint"), dig(config, "terminal", "cwd")])

    def launch(self, trial: Trial, prompt: str) -> Launch:
        home = self._scratch_home(trial)
        options = ["-t", "file,terminal,memory,skills", "--usage-file", str(home / "usage.json")]
        env: dict[str, str | None] = {
            self.definition.home_variable: str(home),
            "TERMINAL_CWD": str(trial.cwd),
        }
        env["HERMES_WRITE_SAFE_ROOT"] = str(trial.folder)
        return Launch([self.definition.command, "-z", prompt, *options], trial.cwd, env)

    def reply(self, ran: Ran, launch: Launch) -> Reply:
        usage = read_config(ChangeSet(), Path(launch.argv[-1]), "json")
        if not ran.ok or usage.get("failed") or not usage.get("completed"):
            return Reply(failure=str(usage.get("failure") or ran.complaint)[:300])
        return Reply(
            ran.text,
            None,
            (),
            usage.get("model"),
            usage.get("total_tokens"),
            usage.get("estimated_cost_usd"),
        )

    def stray_places(self, trial: Trial) -> list[Path]:
        return [
            self._scratch_home(trial) / name
            for name in ("memories", "skills", self.definition.entry)
        ]

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        """In a scratch home that has no login, and no provider but the recorder."""
        borrow(
            self.home,
            scratch,
            self.definition.entry,
            "memories",
            "skills",
            "shell-hooks-allowlist.json",
        )
        config = self._config(ChangeSet())
        window = as_number(
            dig(config, "model", "context_length"), self.caps["assumed_context_tokens"]
        )
        kept = {key: config[key] for key in _SHAPE_THE_PROMPT if key in config}
        kept["memory"] = _sealed(config).get("memory", {})
        model = {
            "provider": "custom",
            "default": "recorder",
            "base_url": f"{url}/v1",
            "context_length": window,
        }
        put(scratch / "config.yaml", json.dumps(kept | {"model": model}, default=str))
        env = {
            self.definition.home_variable: str(scratch),
            "OPENAI_API_KEY": "dummy",
            "TERMINAL_CWD": None,
        }
        return Launch([self.definition.command, "-z", "ping"], cwd, env)

    def stored_prompt(self, cwd: Path) -> tuple[str, float] | None:
        sql = (
            "SELECT system_prompt, started_at FROM sessions WHERE system_prompt != '' AND source != 'subagent'"
            " AND (cwd = ?1 OR cwd IS NULL AND instr(system_prompt, ?1 || char(10))) ORDER BY started_at DESC LIMIT 1"
        )
        try:
            with closing(
                sqlite3.connect(f"{(self.home / 'state.db').as_uri()}?mode=ro", uri=True)
            ) as db:
                return next(
                    ((str(text), float(time)) for text, time in db.execute(sql, [str(cwd)])), None
                )
        except (sqlite3.Error, ValueError, TypeError):
            return None

    def _scratch_home(self, trial: Trial) -> Path:
        return trial.folder / "hermes"

    def _hook_line(self, command: list[str]) -> str:
        return shlex.join([*command, "--hook", self.name])

    def _config(self, files: ChangeSet) -> Any:
        return read_config(files, self._config_file, "yaml")

    def _project_sources(self, cwd: Path, files: ChangeSet) -> list[Path]:
        """The files with text in them, best first. Only the first is read."""
        folders = reversed(down_to(cwd, git_root(cwd) or cwd))
        own = [folder / name for folder in folders for name in _OWN_NAMES]
        # Where the file system ignores case, agents.md would be AGENTS.md a second time.
        spelled = {path.name for path in cwd.glob("*")} | {"AGENTS.md", "CLAUDE.md"}
        others = [cwd / name for name in _OTHER_NAMES if name in spelled]
        paths = [*[p for p in own if files.exists(p)][:1], *others]
        paths += sorted(cwd.glob(".cursor/rules/*.mdc"))
        return [path for path in paths if read_part(files, path, "work", "project").written.strip()]

    def _screened(self, part: Part, files: ChangeSet, heading: str = "") -> Part:
        if part.status == "truncated" or "\ufffd" in part.text:
            content = files.read(part.path) if part.path else None
            if content and content.decode("utf-8", "ignore").encode() != content:
                return part.withheld("blocked", "Hermes skips a file that is not valid UTF-8")
        part = replace(part, text=part.text.strip())
        if reason := self.objection(part.text):
            return part.withheld("blocked", reason)
        config = self._config(files)
        window = as_number(dig(config, "model", "context_length"), 0)
        scaled = (window or self.caps["assumed_context_tokens"]) * 24 // 100
        scaled = min(max(scaled, self.caps["file_least"]), self.caps["file_most"])
        cap = as_number(config.get("context_file_max_chars"), 0) or scaled
        if len(heading) + len(part.text) <= cap:
            return replace(part, cap=cap)
        reason = f"Hermes keeps the first 70% and the last 20% of {cap:,} characters"
        if cap == scaled and not window:
            reason += f", with a model of {self.caps['assumed_context_tokens']:,} tokens"
        return part.cut_in_the_middle(int(cap * 0.7) - len(heading), int(cap * 0.2), reason)

    def _memory_part(self, name: str, switch: str, files: ChangeSet) -> Part:
        part = read_part(files, self.home / "memories" / name, "memory", "global")
        if part.arrives and dig(self._config(files), "memory", switch) is False:
            return part.withheld("blocked", f"memory.{switch} is false")
        entries = part.text.split(self.memory_separator)
        reasons = [self.objection(entry, in_memory=True) for entry in entries]
        if part.path and part.arrives and files.decoded(part.path).bom:
            reasons[0] = "Hermes's scanner drops the first entry for the byte order mark before it"
        if reason := next(filter(None, reasons), None):
            kept = (entry for entry, hit in zip(entries, reasons, strict=True) if not hit)
            return part.cut(self.memory_separator.join(kept), reason)
        return part


def _sealed(config: dict[str, Any]) -> dict[str, Any]:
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
