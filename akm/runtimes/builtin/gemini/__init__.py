"""Gemini CLI, as of 0.72.0."""

import os
from pathlib import Path
from typing import Any, Self

from akm.changes.files import Files, real
from akm.config import env_path, git_root
from akm.runtimes.builtin.gemini.capture import GeminiCapture
from akm.runtimes.builtin.gemini.headless import GeminiHeadless
from akm.runtimes.builtin.gemini.hooks import GeminiHooks
from akm.runtimes.builtin.gemini.imports import imports_in, with_imports
from akm.runtimes.builtin.gemini.memory import GeminiMemory
from akm.runtimes.builtin.gemini.settings import GeminiSettings
from akm.runtimes.builtin.gemini.skills import GeminiSkills
from akm.runtimes.builtin.gemini.transcripts import GeminiTranscripts
from akm.runtimes.configs import as_list, dig, read_config
from akm.runtimes.definition import Definition
from akm.runtimes.parts import Part, down_to, present, read_part
from akm.runtimes.runtime import Runtime


class Gemini(Runtime):
    measured = True

    @classmethod
    def discover(cls, definition: Definition) -> list[Self]:
        moved = env_path("GEMINI_CLI_HOME")
        return [cls(definition, moved / ".gemini" if moved else definition.home_folder)]

    @property
    def settings_file(self) -> Path:
        return self.home / "settings.json"

    def config(self, files: Files) -> Any:
        return read_config(files, self.settings_file, "json5")  # it allows comments

    def trusts(self, folder: Path, files: Files) -> bool:
        """In any other folder it reads no project's files. The longest rule that fits decides."""
        config = self.config(files)
        if (
            os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true"
            or dig(config, "security", "folderTrust", "enabled") is False
        ):
            return True
        rules = read_config(files, self.home / "trustedFolders.json", "json5")
        fitting = [
            name
            for name, level in rules.items()
            if real(folder).is_relative_to(
                real(Path(name).parent if level == "TRUST_PARENT" else Path(name))
            )
        ]
        return bool(fitting) and rules[max(fitting, key=len)] != "DO_NOT_TRUST"

    def project_entry_file(self, folder: Path, files: Files) -> Path:
        existing = (folder / name for name in self._names(files) if files.exists(folder / name))
        return next(existing, folder / self.definition.project_entry)

    def objection(self, text: str) -> str | None:
        return (
            "Gemini CLI would read its `@` word as a file to import"
            if any(imports_in(text))
            else None
        )

    def instructions(self, cwd: Path | None, files: Files) -> list[Part]:
        names, hops = self._names(files), self.caps["import_hops"]
        own = [read_part(files, self.home / name, "stable", "global") for name in names]
        parts = [each for part in present(own) for each in with_imports(part, files, hops)]
        folders = down_to(real(cwd), git_root(real(cwd)) or real(cwd)) if cwd else []
        for path in sorted(
            folder / name for folder in folders if folder != self.home for name in names
        ):
            for part in present([read_part(files, path, "work", "project")]):
                trusted = cwd is not None and self.trusts(cwd, files)
                parts += (
                    with_imports(part, files, hops)
                    if trusted
                    else [part.withheld("blocked", "the folder is not trusted")]
                )
        return parts

    @property
    def memory(self) -> GeminiMemory:
        return GeminiMemory(self)

    @property
    def skills(self) -> GeminiSkills:
        return GeminiSkills(self)

    @property
    def settings(self) -> GeminiSettings:
        return GeminiSettings(self)

    @property
    def hooks(self) -> GeminiHooks:
        return GeminiHooks(self)

    @property
    def headless(self) -> GeminiHeadless:
        return GeminiHeadless(self)

    @property
    def transcripts(self) -> GeminiTranscripts:
        return GeminiTranscripts(self)

    @property
    def capture(self) -> GeminiCapture:
        return GeminiCapture(self)

    def _names(self, files: Files) -> list[str]:
        named = dig(self.config(files), "context", "fileName") or []
        return list(
            dict.fromkeys(
                [*map(str, as_list(named) or [named] if named else []), self.definition.entry]
            )
        )


RUNTIME = Gemini
