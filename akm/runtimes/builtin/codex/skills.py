"""Where Codex looks for skills. By default it lists only their names."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.config import git_root
from akm.runtimes.configs import dig
from akm.runtimes.parts import Part, down_to
from akm.runtimes.skills import Skill, Skills

if TYPE_CHECKING:
    from akm.runtimes.builtin.codex import Codex


class CodexSkills(Skills):
    runtime: "Codex"

    def found(self, cwd: Path | None, files: Files) -> list[Skill]:
        folders = [self.runtime.home / "skills", Path.home() / ".agents" / "skills"]
        for folder in down_to(cwd, git_root(cwd) or cwd) if cwd else []:
            own = (folder / ".agents" / "skills", folder / ".codex" / "skills")
            folders += [each for each in own if each not in folders]
        return [s for s in self.below(folders, files) if s.description and not s.path.is_symlink()]

    def listed(self, cwd: Path, files: Files) -> list[Part]:
        if dig(self.runtime.config(files), "features", "omit_skill_descriptions") is False:
            return super().listed(cwd, files)
        return [skill.listed(0) for skill in self.found(cwd, files)]
