"""Where OpenClaw looks for skills. Of two with one name, the first counts."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import as_list, dig
from akm.runtimes.skills import Skill, Skills

if TYPE_CHECKING:
    from akm.runtimes.builtin.openclaw import OpenClaw


class OpenClawSkills(Skills):
    runtime: "OpenClaw"

    def folder(self, files: Files) -> Path:
        return self.runtime.workspace(files) / self.runtime.definition.skills

    def found(self, cwd: Path | None, files: Files) -> list[Skill]:
        shared = (
            [Path.home() / ".agents" / "skills"]
            if self.runtime.home == Path.home() / ".openclaw"
            else []
        )
        own = [self.folder(files), self.runtime.workspace(files) / ".agents" / "skills"]
        extra = map(
            self.runtime.path,
            as_list(dig(self.runtime.config(files), "skills", "load", "extraDirs")),
        )
        first: dict[str, Skill] = {}
        for skill in self.below([*own, *shared, self.runtime.home / "skills", *extra], files):
            first.setdefault(skill.name, skill)
        return [skill for skill in first.values() if skill.description]
