"""Where Hermes looks for skills."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.config import expand
from akm.runtimes.configs import as_dict, as_list
from akm.runtimes.skills import Skill, Skills

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes


class HermesSkills(Skills):
    runtime: "Hermes"

    def found(self, cwd: Path | None, files: Files) -> list[Skill]:
        options = as_dict(self.runtime.config(files).get("skills"))
        named = options.get("external_dirs") or []
        external = (os.path.expandvars(str(name)) for name in as_list(named) or [named] if name)
        folders = [
            self.runtime.home / "skills",
            *(self.runtime.home / expand(name) for name in external),
        ]
        disabled = as_list(options.get("disabled"))
        return [
            replace(skill, hidden=skill.name in disabled) for skill in self.below(folders, files)
        ]
