"""Codex, as of 0.177.3."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from akm.changes.changeset import ChangeSet, real
from akm.config import git_root, tilde
from akm.errors import AkmError
from akm.process import Ran
from akm.runtimes.configs import Setting, as_dict, as_list, as_number, dig, read_config
from akm.runtimes.headless import Launch, Reply, Trial, borrow, json_objects, put
from akm.runtimes.parts import MemoryFile, Part, down_to, present, read_part
from akm.runtimes.runtime import Runtime
from akm.runtimes.skills import Skill, skills_in

_OVERRIDE = "AGENTS.override.md"
_EXEC = ("exec", "--json", "--skip-git-repo-check", "--ephemeral")
_INLINE_LOGINS = ("experimental_bearer_token", "http_headers")
_DENIED = re.compile(r"Read-only file system|Operation not permitted|Permission denied|rejected")


class Codex(Runtime):
    measured = True
    has_own_launch = True
    needs_permission = True
    skips_approvals = False

    @property
    def _config_file(self) -> Path:
        return self.home / "config.toml"

    def entry_file(self, files: ChangeSet) -> Path:
        override = read_part(files, self.home / _OVERRIDE, "stable", "global")
        return self.home / (_OVERRIDE if override.written.strip() else self.definition.entry)

    def project_entry_file(self, folder: Path, files: ChangeSet) -> Path:
        # In a project even an empty override hides AGENTS.md.
        existing = (path for path in self._candidates(folder, files) if files.exists(path))
        return next(existing, folder / self.definition.project_entry)

    def instructions(self, cwd: Path | None, files: ChangeSet) -> list[Part]:
        entry = self.entry_file(files)
        parts = [read_part(files, entry, "stable", "global")]
        plain = read_part(files, self.home / self.definition.entry, "stable", "global")
        if plain.path != entry and plain.written.strip():
            parts.append(plain.withheld("shadowed", f"{tilde(entry)} is read instead"))
        return present(parts + (self._project_parts(real(cwd), files) if cwd else []))

    def load(self, cwd: Path, files: ChangeSet) -> list[Part]:
        memory = read_part(files, self.home / "memories" / "memory_summary.md", "memory", "global")
        cap = self.caps["memory_characters"]
        if memory.arrives and not dig(self._config(files), "features", "memories"):
            memory = memory.withheld("blocked", "memories are off, as they are by default")
        elif len(memory.text) > cap:
            memory = memory.cut_in_the_middle(cap // 2, cap // 2, f"about {cap:,} characters fit")
        return [*present([memory]), *self.skill_parts(cwd, files), *self.instructions(cwd, files)]

    def memory_files(self, files: ChangeSet) -> list[MemoryFile]:
        # Codex keeps this folder in a git repository of its own, and rewrites it in the background.
        folder = self.home / "memories"
        notes = sorted(folder.glob("extensions/ad_hoc/notes/*.md"))
        found = [
            MemoryFile(folder / "memory_summary.md", cap=self.caps["memory_characters"]),
            MemoryFile(folder / "MEMORY.md"),
            *(MemoryFile(path, "whole") for path in notes),
        ]
        return [replace(file, writable=False) for file in found if file.path.is_file()]

    def skills(self, cwd: Path | None, files: ChangeSet) -> list[Skill]:
        folders = [self.home / "skills", Path.home() / ".agents" / "skills"]
        for folder in down_to(cwd, git_root(cwd) or cwd) if cwd else []:
            own = (folder / ".agents" / "skills", folder / ".codex" / "skills")
            folders += [each for each in own if each not in folders]
        return [s for s in skills_in(folders, files) if s.description and not s.path.is_symlink()]

    def skill_parts(self, cwd: Path, files: ChangeSet) -> list[Part]:
        if dig(self._config(files), "features", "omit_skill_descriptions") is False:
            return super().skill_parts(cwd, files)
        return [skill.listed(0) for skill in self.skills(cwd, files)]

    def permissions(self, command: list[str], root: Path) -> list[Setting]:
        # The rule runs the command outside the sandbox, so it must never cover more than this.
        pattern = json.dumps(command, ensure_ascii=False)
        rule = f'# Written by akm.\nprefix_rule(pattern={pattern}, decision="allow")\n'
        name = "akm.rules" if len(Path(command[0]).parts) > 1 else "akm-projects.rules"
        roots = ["sandbox_workspace_write", "writable_roots"]
        return [
            Setting(str(self.home / "rules" / name), "text", [], rule),
            Setting(str(self._config_file), "toml", roots, str(root), element=True),
        ]

    def hook(self, command: list[str]) -> list[Setting]:
        handler = {"type": "command", "command": shlex.join(command), "timeout": 20}
        value = {"matcher": "startup|resume|clear|compact", "hooks": [handler]}
        return [
            Setting(str(self.home / "hooks.json"), "json", ["hooks", "SessionStart"], value, True)
        ]

    def hook_obstacle(self, command: list[str], files: ChangeSet) -> str | None:
        [setting] = self.hook(command)
        config = self._config(files)
        if dig(config, "features", "hooks") is False:
            return f"features.hooks is false in {self._config_file}; remove that"
        groups = as_list(dig(read_config(files, Path(setting.path), "json"), *setting.keys))
        place = groups.index(setting.value) if setting.value in groups else 0
        state = dig(config, "hooks", "state", f"{setting.path}:session_start:{place}:0")
        if not dig(state, "trusted_hash") or dig(state, "enabled") is False:
            return "Codex skips a hook until you trust it; open Codex and approve it under /hooks"
        return None

    def mcp(self, command: list[str]) -> list[Setting]:
        keys = ["mcp_servers", "akm"]
        return [
            Setting(str(self._config_file), "toml", [*keys, "command"], command[0]),
            Setting(str(self._config_file), "toml", [*keys, "args"], command[1:]),
        ]

    def mcp_permissions(self) -> list[Setting]:
        keys = ["mcp_servers", "akm", "default_tools_approval_mode"]
        return [Setting(str(self._config_file), "toml", keys, "approve")]

    def stage(self, trial: Trial, files: ChangeSet) -> None:
        """The real global AGENTS.md cannot be switched off, so the whole home is a scratch one."""
        import tomlkit

        home = self._scratch_home(trial)
        borrow(self.home, home, "auth.json")
        put(home / self.definition.entry, "\n\n".join(trial.entry_texts.values()))
        (home / "memories").mkdir()
        config = self._config(files)
        kept = {
            k: v for k, v in config.items() if k.startswith("model") and not k.endswith("_file")
        }
        kept["model_providers"] = {
            name: {k: v for k, v in as_dict(provider).items() if k not in _INLINE_LOGINS}
            for name, provider in as_dict(config.get("model_providers")).items()
        }
        kept["features"] = {"memories": dig(config, "features", "memories") is True}
        put(home / "config.toml", tomlkit.dumps(kept))

    def launch(self, trial: Trial, prompt: str) -> Launch:
        home = self._scratch_home(trial)
        sandbox = [
            "-s",
            "workspace-write",
            "--add-dir",
            str(trial.vault),
            "--add-dir",
            str(home / "memories"),
        ]
        argv = [self.definition.command, *_EXEC, *sandbox, "-"]
        return Launch(argv, trial.cwd, {self.definition.home_variable: str(home)}, prompt)

    def reply(self, ran: Ran, launch: Launch) -> Reply:
        events = json_objects(ran.text)
        usage = next(
            (as_dict(e.get("usage")) for e in events if e.get("type") == "turn.completed"), None
        )
        if not ran.ok or usage is None:
            errors = (dig(e, "error", "message") or e.get("message") for e in reversed(events))
            return Reply(failure=str(next(filter(None, errors), ran.complaint))[:300])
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
        return Reply(
            "\n".join(
                str(item.get("text")) for item in items if item.get("type") == "agent_message"
            ),
            denied=tuple(denied),
            model=self._config(ChangeSet()).get("model"),
            tokens=as_number(usage.get("input_tokens"), 0)
            + as_number(usage.get("output_tokens"), 0),
        )

    def stray_places(self, trial: Trial) -> list[Path]:
        return [self._scratch_home(trial) / "memories"]

    def recorded(self, url: str, cwd: Path, scratch: Path) -> Launch:
        provider = f'model_providers.akm={{name="akm",base_url="{url}/v1",env_key="AKM_DUMMY_KEY"}}'
        argv = [self.definition.command, *_EXEC, "-c", "model_provider=akm", "-c", provider, "ping"]
        return Launch(argv, cwd, {"AKM_DUMMY_KEY": "dummy"})

    def self_report(self, cwd: Path) -> Any:
        ran = Launch([self.definition.command, "debug", "prompt-input"], cwd).run(120)
        try:
            return json.loads(ran.text)
        except ValueError:
            raise AkmError(
                "capture-failed", f"Codex did not list its context: {ran.complaint}"
            ) from None

    def _config(self, files: ChangeSet) -> Any:
        return read_config(files, self._config_file, "toml")

    def _candidates(self, folder: Path, files: ChangeSet) -> list[Path]:
        fallbacks = as_list(self._config(files).get("project_doc_fallback_filenames"))
        return [folder / str(n) for n in (_OVERRIDE, self.definition.project_entry, *fallbacks)]

    def _project_parts(self, cwd: Path, files: ChangeSet) -> list[Part]:
        """One file per folder from the git root down, out of one budget of bytes."""
        config, top = self._config(files), git_root(cwd) or cwd
        cap = left = as_number(config.get("project_doc_max_bytes"), self.caps["project_bytes"])
        over = f"project files share {cap:,} bytes (project_doc_max_bytes)"
        trust = (dig(config, "projects", str(folder), "trust_level") for folder in (cwd, top))
        untrusted = next(filter(None, trust), None) == "untrusted"
        parts = []
        for folder in down_to(cwd, top):
            found = [path for path in self._candidates(folder, files) if files.exists(path)]
            if not found:
                continue
            first, *hidden = (read_part(files, path, "work", "project") for path in found)
            content = files.read(found[0]) or b""
            if untrusted:
                parts.append(first.withheld("blocked", "the project is marked untrusted"))
            elif content.strip() and left <= 0:
                parts.append(first.withheld("blocked", over))
            elif len(content) > left and first.arrives:
                kept = content[:left].decode("utf-8-sig", "ignore").replace("\r\n", "\n")
                parts.append(first.cut(kept, over))
            elif content.strip() or not first.arrives:
                parts.append(replace(first, cap=left * len(first.text) // (len(content) or 1)))
            left -= len(content) if content.strip() else 0
            parts += [p.withheld("shadowed", f"{tilde(found[0])} is read instead") for p in hidden]
        return parts
