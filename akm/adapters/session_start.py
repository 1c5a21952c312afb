"""Whether a runtime's sessions would still start with a preference or a rule, once it is a stub."""

from functools import cached_property
from pathlib import Path

from akm.adapters.ledger import Ledger
from akm.adapters.status import Target, status_of
from akm.adapters.vaults import listener_of
from akm.changes.files import real
from akm.recall.brief import Choice, brief
from akm.runtimes.memory import MemoryFile
from akm.runtimes.runtime import Runtime
from akm.store import records
from akm.text import markdown
from akm.text.safety import is_order
from akm.text.similarity import letters
from akm.vault.audience import THE_USER, Listener
from akm.vault.cache.memo_store import fresh_memos, memos_of
from akm.vault.cache.memos import Memos
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.layers import PROJECTS
from akm.vault.listing import is_note_path
from akm.vault.projects import projects_at


class SessionStart:
    """Judges what sessions would start with after a change. Make it once the notes are planned."""

    def __init__(self, edit: VaultEdit, ledger: Ledger) -> None:
        self._edit = edit
        self._ledger = ledger
        self._given: dict[tuple[str, str | None], str] = {}

    def allows_stub(self, runtime: Runtime, file: MemoryFile, text: str, body: Address) -> bool:
        """Says whether a stub may replace this text in a runtime's memory.

        A fact can wait for recall, and so can a file that is read only on demand. A preference or
        an order must be in the brief.
        """
        if self.listener(runtime).share_of(self._edit.standing(body)) != "text":
            return False
        if file.form == "whole" or not (file.about == "user" or is_order(text)):
            return True
        return self.delivers(runtime, file, text)

    def delivers(self, runtime: Runtime, file: MemoryFile, text: str) -> bool:
        """Says whether the brief of the runtime's sessions holds all of this text."""
        project = self._project_of(file)
        key = (runtime.label, project)
        if key not in self._given:
            self._given[key] = letters(self._brief_text(runtime, project))
        return all(letters(block.text) in self._given[key] for block in markdown.blocks(text))

    def listener(self, runtime: Runtime) -> Listener:
        """Returns an instance as the vault's listener: its name, and whether it is in a group."""
        return listener_of(runtime, self._ledger)

    def brief(self, listener: Listener) -> Choice:
        """Chooses what this listener's session would start with, once the change is made."""
        return brief(self._edit.vault, listener, memos=self._memos)

    def _brief_text(self, runtime: Runtime, project: str | None) -> str:
        """Returns what a session's brief gives in full, which is nothing if no block leads to this vault."""
        status = status_of(Target(runtime), self._edit.changes, self._ledger)
        if (
            status.loads == "no"
            or not status.roots
            or real(status.roots[0]) != self._edit.vault.root
        ):
            return ""
        projects: tuple[str, ...] = ()
        if project:
            projects = (project,)
        given = self.brief(self.listener(runtime).working_on(projects)).given
        return "\n".join(memo.summary for memo in given)

    def _project_of(self, file: MemoryFile) -> str | None:
        """Finds the project in whose sessions a memory file is read."""
        if file.folder:
            planned = records.project_ties().read(self._edit.changes)
            tied = {Path(folder): name for folder, name in planned.items()}
            here = projects_at(file.folder, self._edit.vault.root, lambda: self._memos)
            return tied.get(file.folder) or next(iter(here), None)
        if len(file.projects) == 1:
            return file.projects[0]
        return None

    @cached_property
    def _memos(self) -> Memos:
        """The memos that a brief draws on, as the change would leave them."""
        edit = self._edit
        names = (edit.vault.name(each.path) for each in edit.changes.edits)
        planned = set(filter(is_note_path, names))
        stored = fresh_memos(edit.vault.heard_by(THE_USER)).all()
        of_projects = {path for path in edit.catalog.listing.notes if path.startswith(PROJECTS)}
        to_read = planned | of_projects  # a project's note also names its repositories
        beside = [memo for memo in stored if memo.path not in to_read]
        return memos_of(map(edit.note, sorted(to_read)), beside)
