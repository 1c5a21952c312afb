"""Where Claude Code looks for skills."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.skills import Skill, Skills

if TYPE_CHECKING:
    from akm.runtimes.builtin.claude_code import ClaudeCode


class ClaudeCodeSkills(Skills):
    runtime: "ClaudeCode"

    def found(self, cwd: Path | None, files: Files) -> list[Skill]:
        project = (
            [cwd / ".claude" / "skills"] if cwd and cwd / ".claude" != self.runtime.home else []
        )
        return self.below([self.runtime.home / "skills", *project], files)
