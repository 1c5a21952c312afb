"""Codex, as of 0.177.3."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from akm.changes.files import Files, real
from akm.config import git_root, tilde
from akm.runtimes.builtin.codex.capture import CodexCapture
from akm.runtimes.builtin.codex.headless import CodexHeadless
from akm.runtimes.builtin.codex.hooks import CodexHooks
from akm.runtimes.builtin.codex.memory import CodexMemory
from akm.runtimes.builtin.codex.settings import CodexSettings
from akm.runtimes.builtin.codex.skills import CodexSkills
from akm.runtimes.builtin.codex.transcripts import CodexTranscripts
from akm.runtimes.configs import as_list, as_number, dig, read_config
from akm.runtimes.parts import Part, down_to, present, read_part
from akm.runtimes.runtime import Runtime

_OVERRIDE = "AGENTS.override.md"


class Codex(Runtime):
    measured = True

    @property
    def config_file(self) -> Path:
        return self.home / "config.toml"

    def config(self, files: Files) -> Any:
        return read_config(files, self.config_file, "toml")

    def entry_file(self, files: Files) -> Path:
        override = read_part(files, self.home / _OVERRIDE, "stable", "global")
        return self.home / (_OVERRIDE if override.written.strip() else self.definition.entry)

    def project_entry_file(self, folder: Path, files: Files) -> Path:
        # In a project even an empty override hides AGENTS.md.
        existing = (path for path in self._candidates(folder, files) if files.exists(path))
        return next(existing, folder / self.definition.project_entry)

    def instructions(self, cwd: Path | None, files: Files) -> list[Part]:
        entry = self.entry_file(files)
        parts = [read_part(files, entry, "stable", "global")]
        plain = read_part(files, self.home / self.definition.entry, "stable", "global")
        if plain.path != entry and plain.written.strip():
            parts.append(plain.withheld("shadowed", f"{tilde(entry)} is read instead"))
        return present(parts + (self._project_parts(real(cwd), files) if cwd else []))

    def load(self, cwd: Path, files: Files) -> list[Part]:
        return [
            *self.memory.loaded(cwd, files),
            *self.skills.listed(cwd, files),
            *self.instructions(cwd, files),
        ]

    def _candidates(self, folder: Path, files: Files) -> list[Path]:
        fallbacks = as_list(self.config(files).get("project_doc_fallback_filenames"))
        return [folder / str(n) for n in (_OVERRIDE, self.definition.project_entry, *fallbacks)]

    def _project_parts(self, cwd: Path, files: Files) -> list[Part]:
        """One file per folder from the git root down, out of one budget of bytes."""
        config, top = self.config(files), git_root(cwd) or cwd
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

    @property
    def memory(self) -> CodexMemory:
        return CodexMemory(self)

    @property
    def skills(self) -> CodexSkills:
        return CodexSkills(self)

    @property
    def settings(self) -> CodexSettings:
        return CodexSettings(self)

    @property
    def hooks(self) -> CodexHooks:
        return CodexHooks(self)

    @property
    def headless(self) -> CodexHeadless:
        return CodexHeadless(self)

    @property
    def transcripts(self) -> CodexTranscripts:
        return CodexTranscripts(self)

    @property
    def capture(self) -> CodexCapture:
        return CodexCapture(self)


RUNTIME = Codex
