"""Hermes Agent, as of 0.19.0. Each profile is an instance, and inherits nothing from the root."""

import ast
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from akm.changes.files import Files, real
from akm.config import env_path, git_root, tilde
from akm.runtimes.builtin.hermes import scanner
from akm.runtimes.builtin.hermes.asking import HermesAsking
from akm.runtimes.builtin.hermes.capture import HermesCapture
from akm.runtimes.builtin.hermes.headless import HermesHeadless
from akm.runtimes.builtin.hermes.hooks import HermesHooks
from akm.runtimes.builtin.hermes.memory import HermesMemory
from akm.runtimes.builtin.hermes.settings import HermesSettings
from akm.runtimes.builtin.hermes.skills import HermesSkills
from akm.runtimes.builtin.hermes.transcripts import HermesTranscripts
from akm.runtimes.configs import as_number, dig, read_config
from akm.runtimes.definition import Definition
from akm.runtimes.parts import Part, down_to, present, read_part
from akm.runtimes.runtime import Runtime
from akm.text.frontmatter import without_header

_OWN_NAMES = (".hermes.md", "HERMES.md")
_OTHER_NAMES = ("AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules")


class Hermes(Runtime):
    measured = True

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
    def config_file(self) -> Path:
        return self.home / "config.yaml"

    def config(self, files: Files) -> Any:
        return read_config(files, self.config_file, "yaml")

    def project_entry_file(self, folder: Path, files: Files) -> Path:
        sources = self._project_sources(folder, files)
        return sources[0] if sources else folder / self.definition.project_entry

    def seed(self, files: Files) -> str | None:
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

    def objection(self, text: str) -> str | None:
        hit = scanner.objection(text, in_memory=False)
        return hit and f"Hermes's scanner drops the whole file for {hit}"

    def instructions(self, cwd: Path | None, files: Files) -> list[Part]:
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

    def load(self, cwd: Path, files: Files) -> list[Part]:
        instructions = self.instructions(cwd, files)
        soul = [part for part in instructions if part.scope == "global"]
        project = [part for part in instructions if part.scope == "project"]
        return [*soul, *self.skills.listed(cwd, files), *project, *self.memory.loaded(cwd, files)]

    def _project_sources(self, cwd: Path, files: Files) -> list[Path]:
        """The files with text in them, best first. Only the first is read."""
        folders = reversed(down_to(cwd, git_root(cwd) or cwd))
        own = [folder / name for folder in folders for name in _OWN_NAMES]
        # Where the file system ignores case, agents.md would be AGENTS.md a second time.
        spelled = {path.name for path in cwd.glob("*")} | {"AGENTS.md", "CLAUDE.md"}
        others = [cwd / name for name in _OTHER_NAMES if name in spelled]
        paths = [*[p for p in own if files.exists(p)][:1], *others]
        paths += sorted(cwd.glob(".cursor/rules/*.mdc"))
        return [path for path in paths if read_part(files, path, "work", "project").written.strip()]

    def _screened(self, part: Part, files: Files, heading: str = "") -> Part:
        if part.status == "truncated" or "\ufffd" in part.text:
            content = files.read(part.path) if part.path else None
            if content and content.decode("utf-8", "ignore").encode() != content:
                return part.withheld("blocked", "Hermes skips a file that is not valid UTF-8")
        part = replace(part, text=part.text.strip())
        if reason := self.objection(part.text):
            return part.withheld("blocked", reason)
        config = self.config(files)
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

    @property
    def memory(self) -> HermesMemory:
        return HermesMemory(self)

    @property
    def skills(self) -> HermesSkills:
        return HermesSkills(self)

    @property
    def settings(self) -> HermesSettings:
        return HermesSettings(self)

    @property
    def hooks(self) -> HermesHooks:
        return HermesHooks(self)

    @property
    def headless(self) -> HermesHeadless:
        return HermesHeadless(self)

    @property
    def asking(self) -> HermesAsking:
        return HermesAsking(self)

    @property
    def transcripts(self) -> HermesTranscripts:
        return HermesTranscripts(self)

    @property
    def capture(self) -> HermesCapture:
        return HermesCapture(self)


RUNTIME = Hermes
