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
_NAMES_AKM = re.compile(r"(?<![a-z])akm(?![a-z])", re.IGNORECASE)
_BARE_ROOT = re.compile(
    r"(?:root|루트|경로)[^:\n]{0,20}:\s*((?:~|[A-Za-z]:)?[/\\]\S+)", re.IGNORECASE
)


@dataclass(frozen=True)
class Snippet:
    line: int  # of its heading
    root: Path  # the vault that it names
    own_lines: tuple[int, ...]  # the lines that are the snippet's, and not the user's


def find_snippets(text: str, path: Path) -> list[Snippet]:
    """Finds the sections of an entry file that are pasted snippets, outside akm's own block."""
    snippets = []
    for section in markdown.sections(markdown.without_code_blocks(blanked(text, path))):
        lines = section.text.split("\n")
        if section.headings and _NAMES_AKM.search(lines[0]):
            snippet = _snippet_in(lines, section.line)
            if snippet:
                snippets.append(snippet)
    return snippets


def _snippet_in(lines: list[str], first_number: int) -> Snippet | None:
    """Reads a section as a snippet, if it names a vault and one of the vault's files."""
    marked = {_first_index_with(mark, lines) for mark in _MARKS} - {0}
    if not marked:
        return None
    for root_index, line in enumerate(lines):
        root = _root_in(line)
        if root:
            own = {0, root_index, *marked}
            written = {index for index, each in enumerate(lines) if each.strip()}
            if written <= own:
                own = set(range(len(lines)))  # with the blank lines between them
            return Snippet(first_number, root, tuple(first_number + index for index in sorted(own)))
    return None


def _first_index_with(mark: str, lines: list[str]) -> int:
    """Returns the index of the first line that holds `mark`, or 0 if none does."""
    return next((index for index, line in enumerate(lines) if mark in line), 0)


def _root_in(line: str) -> Path | None:
    """Finds the vault's folder in a line, also in the path of one of its system files."""
    bare = _BARE_ROOT.search(line)
    if bare:
        return expand(bare[1])
    roots = roots_named(line)
    if not roots:
        return None
    return Path(re.sub(r"[/\\]\d\d-system\b.*", "", str(roots[0])))
