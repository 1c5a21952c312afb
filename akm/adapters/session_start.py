"""Whether a runtime's sessions would still start with a preference or a rule, once it is a stub."""

from functools import cached_property

from akm.adapters.ledger import Ledger
from akm.adapters.status import Target, status_of
from akm.changes.files import real
from akm.recall.brief import FOR_EVERY_SESSION, Choice, brief
from akm.runtimes.memory import MemoryFile
from akm.runtimes.runtime import Runtime
from akm.text import markdown
from akm.text.safety import is_order
from akm.text.similarity import letters
from akm.vault.cache.memo_store import memos_of
from akm.vault.cache.memos import Memos
from akm.vault.edit import VaultEdit
from akm.vault.layers import PROJECTS
from akm.vault.listing import is_note_path


class SessionStart:
    """Judged on the vault as the change would leave it. Make it once the notes are planned."""

    def __init__(self, edit: VaultEdit, ledger: Ledger) -> None:
        self._edit, self._ledger = edit, ledger
        self._given: dict[tuple[str, str | None], str] = {}

    def allows_stub(self, runtime: Runtime, file: MemoryFile, text: str) -> bool:
        """A fact can wait for recall, and so can a file that is read only on demand."""
        if file.form == "whole" or not (file.about == "user" or is_order(text)):
            return True
        return self.delivers(runtime, file, text)

    def delivers(self, runtime: Runtime, file: MemoryFile, text: str) -> bool:
        key = runtime.label, file.projects[0] if len(file.projects) == 1 else None
        if key not in self._given:
            status = status_of(Target(runtime), self._edit.changes, self._ledger)
            is_connected = status.loads != "no" and list(map(real, status.roots[:1])) == [
                self._edit.vault.root
            ]
            shared = bool(status.record and status.record.shared)
            self._given[key] = (
                letters(self.brief(key[1], shared=shared).briefing.text) if is_connected else ""
            )
        return all(letters(block.text) in self._given[key] for block in markdown.blocks(text))

    def brief(self, project: str | None = None, *, shared: bool = False) -> Choice:
        return brief(self._edit.vault, project=project, shared=shared, memos=self._memos)

    @cached_property
    def _memos(self) -> Memos:
        edit = self._edit
        planned = (edit.vault.name(each.path) for each in edit.changes.edits)
        paths = sorted({*edit.catalog.listing.notes, *filter(is_note_path, planned)})
        return memos_of(
            edit.note(path) for path in paths if path.startswith((*FOR_EVERY_SESSION, PROJECTS))
        )
