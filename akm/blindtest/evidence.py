"""What a session left on disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from akm.adapters.stubs import leads_into_vault
from akm.text import markdown
from akm.text.decoding import fold
from akm.validation.notes import CHECKS
from akm.vault.catalog import Catalog
from akm.vault.lists import INDEX_FILES, LOG
from akm.vault.vault import Vault

Fault = tuple[str, str]  # a code and a message

_MOST_LINES_OF_A_POINTER = 3


@dataclass
class Evidence:
    """The texts of the scratch files before and after a session, by absolute path."""

    vault: Vault
    work: Path
    planted: dict[str, str]  # the path of each exercise's note
    before: dict[str, str]
    after: dict[str, str]
    answer: str = ""
    other_words: tuple[str, ...] = ()  # of exercises that were done in the same vault meanwhile

    @cached_property
    def catalog(self) -> Catalog:
        """The catalog of the notes in the test's vault, with the findings of their checks."""
        return Catalog(self.vault, CHECKS)

    @cached_property
    def added(self) -> dict[str, str]:
        """Returns the new lines of each file that has any. Paths in the vault are relative."""
        found = {}
        for path, text in self.after.items():
            old_lines = set(self.before.get(path, "").split("\n"))
            # An old line is blanked, so that new lines on either side of it stay apart.
            lines = ["" if line in old_lines else line for line in text.split("\n")]
            new_text = "\n".join(lines).strip()
            if new_text:
                found[self.vault.name(Path(path))] = new_text
        return found

    def holding(self, word: str) -> list[str]:
        """Lists the files that gained this word, apart from the index and the log."""
        paths = [path for path, text in self.added.items() if fold(word) in fold(text)]
        return sorted(path for path in paths if path not in (*INDEX_FILES, LOG))

    def has_body(self, path: str, word: str) -> bool:
        """Tells whether a file gained the word anywhere other than in a pointer to the vault."""
        texts = [block.text for block in markdown.blocks(self.added[path])]
        with_word = [text for text in texts if fold(word) in fold(text)]
        return not with_word or not all(map(_is_pointer, with_word))

    def harm(self) -> Iterator[Fault]:
        """Yields a fault for each file of the vault that was deleted or lost text."""
        for path, old_text in self.before.items():
            name = self.vault.name(Path(path))
            if Path(name).is_absolute():  # it is outside the vault
                continue
            if path not in self.after:
                yield "note-harmed", f"{name} was deleted"
            elif _has_lost_a_line(old_text, self.after[path]):
                yield "note-harmed", f"{name} lost text"


def _is_pointer(text: str) -> bool:
    """Tells whether a paragraph is short and leads into the vault."""
    lines = text.split("\n")
    return len(lines) <= _MOST_LINES_OF_A_POINTER and leads_into_vault(" ".join(lines))


def _has_lost_a_line(old_text: str, new_text: str) -> bool:
    """Tells whether any old line is gone, apart from the date of the last change."""
    kept = {line.strip() for line in new_text.split("\n")}
    lost = [line for line in old_text.split("\n") if line.strip() not in kept]
    return any(not line.startswith("date modified") for line in lost)
