"""The unmarked AKM snippet that people pasted into their entry files before there was akm."""

import re
from dataclasses import dataclass
from pathlib import Path

from akm.adapters.block import blanked
from akm.adapters.wording import roots_named
from akm.config import expand
from akm.text import markdown

# A translated snippet keeps its file names. The first line with each belongs to the snippet, and
# any other line is the user's own.
_MARKS = (
    *("INDEX.md", "ROUTER.md", "LOOP.md", "LOG.md", "SCHEMA.md", "SECURITY.md", "VERIFICATION.md"),
    *("40-memory", "70-evaluation", "10-sources"),
)
_BARE_ROOT = re.compile(
    r"(?:root|루트|경로)[^:\n]{0,20}:\s*((?:~|[A-Za-z]:)?[/\\]\S+)", re.IGNORECASE
)


@dataclass(frozen=True)
class Snippet:
    line: int
    root: Path
    own_lines: tuple[int, ...]


def find_snippets(text: str, path: Path) -> list[Snippet]:
    found = []
    for section in markdown.sections(markdown.without_code_blocks(blanked(text, path))):
        lines = section.text.split("\n")
        titled = section.headings and re.search(r"(?<![a-z])akm(?![a-z])", lines[0], re.IGNORECASE)
        marked = {next((i for i, line in enumerate(lines) if mark in line), 0) for mark in _MARKS}
        roots = [(i, root) for i, line in enumerate(lines) if (root := _root_in(line))][:1]
        if titled and roots and marked - {0}:
            own = marked | {0, roots[0][0]}
            if all(i in own for i, line in enumerate(lines) if line.strip()):
                own = set(range(len(lines)))  # with the blank lines between them
            numbers = tuple(section.line + i for i in sorted(own))
            found.append(Snippet(section.line, roots[0][1], numbers))
    return found


def _root_in(line: str) -> Path | None:
    if bare := _BARE_ROOT.search(line):
        return expand(bare[1])
    roots = roots_named(line)
    return Path(re.sub(r"[/\\]\d\d-system\b.*", "", str(roots[0]))) if roots else None
