"""Claude Code, as of 2.1.358."""

import json
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from akm.changes.changeset import ChangeSet, real
from akm.config import env_path, expand, git_root, tilde
from akm.process import Ran
from akm.runtimes.claude_code_walk import Walk, imports_in, is_on, visible
from akm.runtimes.configs import Setting, as_dict, as_list, dig, read_config
from akm.runtimes.headless import Launch, Reply, Trial, json_objects, put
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
from akm.text.frontmatter import foreign_fields

_MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)
_OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_FALLBACK_NAMES = ("AGENTS.md", ".claude/AGENTS.md")
_PROVIDER = re.compile(r"ANTHROPIC_|CLAUDE_CODE_USE_|AWS_|CLOUD_ML_|VERTEX_|\w+_PROXY$")
_SESSION_START = "startup|resume|clear|compact"


class ClaudeCode(Runtime):
    measured = True
    has_own_launch = True
    needs_permission = True
    skips_approvals = False

    @property
    def _settings_file(self) -> Path:
        return self.home / "settings.json"

    @property
    def _state_file(self) -> Path:
        moved = env_path(self.definition.home_variable) or self.home != Path.home() / ".claude"
        return (self.home if moved else Path.home()) / ".claude.json"

    def project_entry_file(self, folder: Path, files: ChangeSet) -> Path:
        for name in _OWN_NAMES[:2]:
            if visible(read_part(files, folder / name, "work", "project").written):
                return folder / name
        parts = self.instructions(folder, files)
        # One CLAUDE.md would turn off every AGENTS.md on the way here.
        uses_fallback = any(p.arrives and p.path and p.path.name == "AGENTS.md" for p in parts)
        return folder / ("AGENTS.md" if uses_fallback else "CLAUDE.md")

    def objection(self, text: str, *, in_memory: bool = False) -> str | None:
        imports = not in_memory and any(imports_in(text))
        return "Claude Code would read its `@` word as a file to import" if imports else None

    def instructions(self, cwd: Path | None, files: ChangeSet) -> list[Part]:
        settings = self._settings(cwd, files)
        walk = Walk(self.home, self.caps, cwd, files, settings, self._state_file)
        parts = walk.take([_MANAGED / "CLAUDE.md", self.entry_file(files)], "global")
        parts += walk.take(markdown_below(self.home / "rules"), "global")
        folders = down_to(real(cwd)) if cwd else []
        own = [folder / name for folder in folders for name in _OWN_NAMES]
        hider = next((path for path in own if walk.adds_text(path)), None)
        option = dig(settings, "pluginConfigs", "agents-md@builtin", "options", "instructionFiles")
        for folder in folders:
            rules = markdown_below(folder / ".claude" / "rules")
            first, second, local = (folder / name for name in _OWN_NAMES)
            parts += walk.take([first, second, *rules, local], "project")
        fallbacks = [folder / name for folder in folders for name in _FALLBACK_NAMES]
        if hider and option != "claude-md-and-agents-md":
            unread = (
                read_part(files, p, "work", "project") for p in fallbacks if walk.adds_text(p)
            )
            return parts + [
                part.withheld("shadowed", f"{tilde(hider)} is read instead") for part in unread
            ]
        return parts + walk.take(fallbacks, "project")

    def load(self, cwd: Path, files: ChangeSet) -> list[Part]:
        instructions = self.instructions(cwd, files)
        return [*instructions, *self._memory_parts(cwd, files), *self.skill_parts(cwd, files)]

    def memory_files(self, files: ChangeSet) -> list[MemoryFile]:
        known = [
            Path(p) for p in as_dict(dig(read_config(files, self._state_file, "json"), "projects"))
        ]
        folders = sorted((self.home / "projects").glob("*/memory"))
        if moved := self._moved_memory(self._settings(None, files)):
            folders.append(moved)
        found = []
        for folder in folders:
            # A slug cannot be turned back into a path, and Korean names of one length share it.
            places = {p for p in (*known, Path.cwd()) if _slug(p) == folder.parent.name}
            projects = tuple(sorted(p.name for p in places if p != Path.home() and p.name))
            for path in markdown_below(folder):
                found.append(self._memory_file(path, projects, files))
        return found

    def skills(self, cwd: Path | None, files: ChangeSet) -> list[Skill]:
        project = [cwd / ".claude" / "skills"] if cwd and cwd / ".claude" != self.home else []
        return skills_in([self.home / "skills", *project], files)

    def permissions(self, command: list[str], root: Path) -> list[Setting]:
        # An absolute path in a rule needs two slashes, and is read as a gitignore pattern.
        vault = "//" + re.sub(r"([*?\[\]])", r"\\\1", root.as_posix().lstrip("/"))
        rules = [f"Bash({shlex.join(command)} *)", f"Read({vault}/**)", f"Edit({vault}/**/*.md)"]
        return [self._allow(rule) for rule in rules]

    def hook(self, command: list[str]) -> list[Setting]:
        handler = {"type": "command", "command": shlex.join(command), "timeout": 20}
        value = {"matcher": _SESSION_START, "hooks": [handler]}
        return [Setting(str(self._settings_file), "json", ["hooks", "SessionStart"], value, True)]

    def hook_obstacle(self, command: list[str], files: ChangeSet) -> str | None:
        if self._settings(None, files).get("disableAllHooks"):
            return f"disableAllHooks is set in {self._settings_file}; remove it"
        return None

    def mcp(self, command: list[str]) -> list[Setting]:
        server = {"type": "stdio", "command": command[0], "args": command[1:]}
        return [Setting(str(self._state_file), "json", ["mcpServers", "akm"], server)]

    def mcp_permissions(self) -> list[Setting]:
        return [self._allow("mcp__akm")]

    def stage(self, trial: Trial, files: ChangeSet) -> None:
        """Its home stays, for the login. The entry text becomes the scratch folder's own."""
        put(trial.cwd / "CLAUDE.md", "\n\n".join(trial.entry_texts.values()))
        trial.memory.mkdir()
        settings = {
            **self._login_settings(files),
            "autoMemoryDirectory": str(trial.memory),
            "permissions": {
                "allow": [rule.value for rule in self.permissions(trial.agent, trial.vault)]
            },
        }
        put(trial.folder / "settings.json", json.dumps(settings))

    def sees_real_entry(self, trial: Trial) -> bool:
        return self.home.name == ".claude" and trial.cwd.is_relative_to(real(self.home.parent))

    def launch(self, trial: Trial, prompt: str) -> Launch:
        options = [
            "--setting-sources",
            "project",
            "--settings",
            str(trial.folder / "settings.json"),
        ]
        return Launch([*self._headless, *options], trial.cwd, self._provider_variables(), prompt)

    def reply(self, ran: Ran, launch: Launch) -> Reply:
        result = [{}, *json_objects(ran.text)][-1]
        text = str(result.get("result") or "")
        if not ran.ok or not result or result.get("is_error"):
            return Reply(failure=text[:300] or ran.complaint)
        usage = as_dict(result.get("usage"))
        denials = (dig(each, "tool_input") for each in as_list(result.get("permission_denials")))
        return Reply(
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

    def question(self, folder: Path, prompt: str) -> Launch:
        settings = {
            **self._login_settings(ChangeSet()),
            "disableAllHooks": True,
            "autoMemoryEnabled": False,
        }
        options = [
            "--setting-sources",
            "",
            "--settings",
            json.dumps(settings),
            "--disable-slash-commands",
        ]
        off = {f"CLAUDE_CODE_DISABLE_{what}": "1" for what in ("CLAUDE_MDS", "ATTACHMENTS")}
        env = self._provider_variables() | off
        return Launch([*self._headless, *options, "--tools", ""], folder, env, prompt)

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        """Given as settings too, because an `env` in the user's settings outranks the environment."""
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_AUTH_TOKEN": ""}
        env |= {f"CLAUDE_CODE_USE_{cloud}": "" for cloud in ("BEDROCK", "VERTEX", "FOUNDRY")}
        env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_OAUTH_TOKEN": ""}
        settings = json.dumps({"env": env, "apiKeyHelper": ""})
        argv = [
            self.definition.command,
            "-p",
            "ping",
            "--no-session-persistence",
            "--settings",
            settings,
        ]
        return Launch(argv, cwd, {**env})

    @property
    def _headless(self) -> list[str]:
        quiet = ["--strict-mcp-config", "--no-session-persistence", "--permission-mode", "dontAsk"]
        return [self.definition.command, "-p", "--output-format", "json", *quiet]

    def _provider_variables(self) -> dict[str, str | None]:
        """Those in the user's settings, which are not loaded. Without them it would use another provider."""
        variables = as_dict(self._settings(None, ChangeSet()).get("env")).items()
        return {name: str(value) for name, value in variables if _PROVIDER.match(name)}

    def _login_settings(self, files: ChangeSet) -> dict[str, Any]:
        """Those that a session needs to reach the user's model, and that hold no key."""
        return {
            k: v for k, v in self._settings(None, files).items() if k in ("model", "apiKeyHelper")
        }

    def _allow(self, rule: str) -> Setting:
        return Setting(str(self._settings_file), "json", ["permissions", "allow"], rule, True)

    def _settings(self, cwd: Path | None, files: ChangeSet) -> dict[str, Any]:
        local = (
            [cwd / ".claude" / n for n in ("settings.json", "settings.local.json")] if cwd else []
        )
        merged: dict[str, Any] = {}
        for path in (self._settings_file, *local):
            for key, value in read_config(files, path, "json").items():
                merged[key] = as_list(merged.get(key)) + value if isinstance(value, list) else value
        return merged

    def _moved_memory(self, settings: dict[str, Any]) -> Path | None:
        folder = settings.get("autoMemoryDirectory")
        return expand(folder) if folder and isinstance(folder, str) else None

    def _memory_file(self, path: Path, projects: tuple[str, ...], files: ChangeSet) -> MemoryFile:
        if path.name == "MEMORY.md":
            cap, lines = self.caps["memory_characters"], self.caps["memory_lines"]
            return MemoryFile(path, projects=projects, per_project=True, cap=cap, line_cap=lines)
        header = foreign_fields(read_part(files, path, "memory", "project").written)
        topic = dig(header, "metadata", "type") or header.get("type")
        if topic == "user":
            return MemoryFile(path, "whole", "user")
        return MemoryFile(
            path, "whole", "project" if topic == "project" else "", projects, per_project=True
        )

    def _memory_parts(self, cwd: Path, files: ChangeSet) -> list[Part]:
        settings = self._settings(cwd, files)
        default = self.home / "projects" / _slug(_main_checkout(real(cwd))) / "memory"
        path = (self._moved_memory(settings) or default) / "MEMORY.md"
        part = read_part(files, path, "memory", "project")
        if not part.arrives:
            return present([part])
        if settings.get("autoMemoryEnabled") is False or is_on("DISABLE_AUTO_MEMORY", settings):
            return [part.withheld("blocked", "auto-memory is switched off")]
        part = replace(part, text=visible(part.text))
        lines, limit = self.caps["memory_lines"], self.caps["memory_characters"]
        kept = "\n".join(part.text.split("\n")[:lines])
        if len(kept) > limit:
            kept = kept[: limit + 1].rpartition("\n")[0] or kept[:limit]
        reason = f"only {lines} lines and {limit:,} characters of MEMORY.md are read"
        return [part if kept == part.text else part.cut(kept, reason)]


def _main_checkout(cwd: Path) -> Path:
    """Worktrees share the memory of the checkout that they belong to."""
    root = git_root(cwd)
    if root and (root / ".git").is_file():
        linked = re.match(r"gitdir: (.+)/\.git/worktrees/", (root / ".git").read_text("utf-8"))
        return real(root / linked[1]) if linked else root
    return root or cwd


def _slug(folder: Path) -> str:
    data = str(folder).encode("utf-16-le", "surrogatepass")
    units = [int.from_bytes(data[i : i + 2], "little") for i in range(0, len(data), 2)]
    slug = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(slug) <= 200:
        return slug
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{slug[:200]}-{digits}"
