"""OpenClaw's memory: files in the workspace, daily logs, and what its skills keep beside them."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from akm.changes.files import Files
from akm.runtimes.builtin.openclaw.loading import workspace_parts
from akm.runtimes.configs import as_number
from akm.runtimes.memory import Memory, MemoryFile
from akm.runtimes.parts import Part, markdown_below, read_part
from akm.text import markdown
from akm.text.frontmatter import without_header
from akm.text.markdown import Passage

if TYPE_CHECKING:
    from akm.runtimes.builtin.openclaw import OpenClaw

_DAILY = re.compile(r"\d{4}-\d\d-\d\d")
_LIST_NAME = r"(?:memory|memories|lessons|learned|learnings|rules|facts|insights|decisions|knowledge)$|^notes$"
_LEARNINGS_INTRO = re.compile(
    r"\*\*(?:Categories|Areas|Statuses)\*\*|captured during development"
    r"|^Command failures|^Capabilities requested",
    re.MULTILINE,
)


class OpenClawMemory(Memory):
    runtime: "OpenClaw"

    def files(self, files: Files) -> list[MemoryFile]:
        workspace = self.runtime.workspace(files)
        cap = as_number(
            self.runtime.option("bootstrapMaxChars", files), self.runtime.caps["file_characters"]
        )
        found = [
            MemoryFile(workspace / "MEMORY.md", cap=cap),
            MemoryFile(
                workspace / "USER.md",
                about="user",
                cap=min(cap, self.runtime.caps["user_characters"]),
            ),
        ]
        for path in markdown_below(workspace / "memory"):
            found.append(
                MemoryFile(path, "log" if _DAILY.match(path.name) else _form_of(path, files))
            )
        for path in markdown_below(workspace / ".learnings"):
            found.append(MemoryFile(path, "sections", "failure" if "ERROR" in path.name else ""))
        for path in markdown_below(workspace / "shared-context"):
            feedback = "feedback" in path.name.lower()
            found.append(MemoryFile(path, "blocks" if feedback else "sections", "user"))
        return [file for file in found if file.path.is_file()]

    def loads_in_groups(self, path: Path) -> bool:
        return path.name != "MEMORY.md"

    def loaded(self, cwd: Path, files: Files) -> list[Part]:
        return [part for part in workspace_parts(self.runtime, cwd, files) if part.tier == "memory"]

    def is_template(self, entry: Passage) -> bool:
        is_intro = len(entry.headings) == 1 and _LEARNINGS_INTRO.search(entry.text) is not None
        return is_intro or super().is_template(entry)


def _form_of(path: Path, files: Files) -> Literal["blocks", "whole"]:
    """A page in `memory/` is a document, unless it is named as a list of memories or is bare bullets."""
    text = without_header(read_part(files, path, "memory", "global").written)
    is_list = re.search(_LIST_NAME, path.stem.lower()) or (
        len(markdown.HEADING.findall(text)) < 2
        and all(markdown.BULLET.match(b.text) for b in markdown.blocks(text))
    )
    return "blocks" if is_list else "whole"
