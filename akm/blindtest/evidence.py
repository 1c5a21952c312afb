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
from akm.vault.index import INDEX_FILES
from akm.vault.lists import LOG
from akm.vault.vault import Vault

Fault = tuple[str, str]  # a code and a message


@dataclass
class Evidence:
    """The scratch files before and after, by absolute path."""

    vault: Vault
    work: Path
    planted: dict[str, str]  # the path of each task's note
    before: dict[str, str]
    after: dict[str, str]
    answer: str = ""
    other_words: tuple[str, ...] = ()  # of tasks that were done in the same vault meanwhile

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.vault, CHECKS)

    @cached_property
    def added(self) -> dict[str, str]:
        """The new lines of each file that has any. Paths in the vault are relative."""
        found = {}
        for path, text in self.after.items():
            old = set(self.before.get(path, "").split("\n"))
            lines = (line if line not in old else "" for line in text.split("\n"))
            if new := "\n".join(lines).strip():
                found[self.vault.name(Path(path))] = new
        return found

    def holding(self, word: str) -> list[str]:
        """The files that gained this word, apart from the index and the log."""
        paths = (path for path, text in self.added.items() if fold(word) in fold(text))
        return sorted(path for path in paths if path not in (*INDEX_FILES, LOG))

    def has_body(self, path: str, word: str) -> bool:
        """The word stands somewhere other than in a pointer or a link."""
        own = [b.text for b in markdown.blocks(self.added[path]) if fold(word) in fold(b.text)]
        return not own or not all(
            leads_into_vault(" ".join(b.split("\n"))) and b.count("\n") < 3 for b in own
        )

    def harm(self) -> Iterator[Fault]:
        for path, text in self.before.items():
            name, now = self.vault.name(Path(path)), self.after.get(path)
            kept = {line.strip() for line in (now or "").split("\n")}
            lost = (line for line in text.split("\n") if line.strip() not in kept)
            if Path(name).is_absolute():
                continue
            if now is None or any(not line.startswith("date modified") for line in lost):
                yield "note-harmed", f"{name} {'was deleted' if now is None else 'lost text'}"
