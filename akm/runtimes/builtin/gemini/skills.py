"""Where Gemini CLI looks for skills. It skips one with no description."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.skills import Skill, Skills

if TYPE_CHECKING:
    from akm.runtimes.builtin.gemini import Gemini


class GeminiSkills(Skills):
    runtime: "Gemini"

    def found(self, cwd: Path | None, files: Files) -> list[Skill]:
        places = [
            self.runtime.home.parent,
            *([cwd] if cwd and self.runtime.trusts(cwd, files) else []),
        ]
        folders = [place / name / "skills" for place in places for name in (".gemini", ".agents")]
        return [
            skill for skill in self.below(list(dict.fromkeys(folders)), files) if skill.description
        ]
