"""Claude Code, as of 2.1.358."""

import sys
from pathlib import Path
from typing import Any

from akm.changes.files import Files, real
from akm.config import env_path, tilde
from akm.runtimes.builtin.claude_code.asking import ClaudeCodeAsking
from akm.runtimes.builtin.claude_code.capture import ClaudeCodeCapture
from akm.runtimes.builtin.claude_code.headless import ClaudeCodeHeadless
from akm.runtimes.builtin.claude_code.hooks import ClaudeCodeHooks
from akm.runtimes.builtin.claude_code.memory import ClaudeCodeMemory
from akm.runtimes.builtin.claude_code.settings import ClaudeCodeSettings
from akm.runtimes.builtin.claude_code.skills import ClaudeCodeSkills
from akm.runtimes.builtin.claude_code.transcripts import ClaudeCodeTranscripts
from akm.runtimes.builtin.claude_code.walk import Walk, imports_in, visible
from akm.runtimes.configs import as_list, dig, read_config
from akm.runtimes.parts import Part, down_to, markdown_below, read_part
from akm.runtimes.runtime import Runtime

_MANAGED = Path(
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)
_OWN_NAMES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_FALLBACK_NAMES = ("AGENTS.md", ".claude/AGENTS.md")


class ClaudeCode(Runtime):
    measured = True

    @property
    def settings_file(self) -> Path:
        return self.home / "settings.json"

    @property
    def state_file(self) -> Path:
        moved = env_path(self.definition.home_variable) or self.home != Path.home() / ".claude"
        return (self.home if moved else Path.home()) / ".claude.json"

    def config(self, cwd: Path | None, files: Files) -> dict[str, Any]:
        local = (
            [cwd / ".claude" / n for n in ("settings.json", "settings.local.json")] if cwd else []
        )
        merged: dict[str, Any] = {}
        for path in (self.settings_file, *local):
            for key, value in read_config(files, path, "json").items():
                merged[key] = as_list(merged.get(key)) + value if isinstance(value, list) else value
        return merged

    def project_entry_file(self, folder: Path, files: Files) -> Path:
        for name in _OWN_NAMES[:2]:
            if visible(read_part(files, folder / name, "work", "project").written):
                return folder / name
        parts = self.instructions(folder, files)
        # One CLAUDE.md would turn off every AGENTS.md on the way here.
        uses_fallback = any(p.arrives and p.path and p.path.name == "AGENTS.md" for p in parts)
        return folder / ("AGENTS.md" if uses_fallback else "CLAUDE.md")

    def objection(self, text: str) -> str | None:
        imports = any(imports_in(text))
        return "Claude Code would read its `@` word as a file to import" if imports else None

    def instructions(self, cwd: Path | None, files: Files) -> list[Part]:
        settings = self.config(cwd, files)
        walk = Walk(self.home, self.caps, cwd, files, settings, self.state_file)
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

    @property
    def memory(self) -> ClaudeCodeMemory:
        return ClaudeCodeMemory(self)

    @property
    def skills(self) -> ClaudeCodeSkills:
        return ClaudeCodeSkills(self)

    @property
    def settings(self) -> ClaudeCodeSettings:
        return ClaudeCodeSettings(self)

    @property
    def hooks(self) -> ClaudeCodeHooks:
        return ClaudeCodeHooks(self)

    @property
    def headless(self) -> ClaudeCodeHeadless:
        return ClaudeCodeHeadless(self)

    @property
    def asking(self) -> ClaudeCodeAsking:
        return ClaudeCodeAsking(self)

    @property
    def transcripts(self) -> ClaudeCodeTranscripts:
        return ClaudeCodeTranscripts(self)

    @property
    def capture(self) -> ClaudeCodeCapture:
        return ClaudeCodeCapture(self)


RUNTIME = ClaudeCode
