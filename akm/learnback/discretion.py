"""Keeping what is private out of a recorded audit and its failures, which every session may hear."""

import os
import re
from dataclasses import dataclass, replace
from functools import cached_property

from akm.config import tilde
from akm.findings import CODES, Finding
from akm.learnback.fingerprints import ASSISTANT_FILES
from akm.text.decoding import fold
from akm.vault.edit import VaultEdit
from akm.vault.handles import handle_of
from akm.vault.instances import is_assistant
from akm.vault.note import stem_of
from akm.vault.standing import standing_of

_WITHHELD = "not every session may hear the details; akm audit shows them"
_ABOUT_THE_ADAPTER = ("root", "loads")  # the columns whose findings quote only akm's own text


@dataclass
class Discretion:
    """Decides what a note for all sessions may say about a finding."""

    edit: VaultEdit

    def censored(self, finding: Finding) -> Finding:
        """Returns the finding, without its place and its words if they tell of something private."""
        if self._is_in_private_file(finding) or self._names_private_note(finding.message):
            return replace(finding, path=None, line=None, message=_WITHHELD, fix=None)
        return finding

    def target_of(self, finding: Finding) -> str | None:
        """Names the file that must change. A private one gets a name that tells nothing of it."""
        if finding.path is None:
            return None
        if not self._is_in_private_file(finding):
            return tilde(finding.path)
        if os.path.isabs(finding.path):
            return ASSISTANT_FILES
        return handle_of(finding.path)

    def _is_in_private_file(self, finding: Finding) -> bool:
        """Tells whether a finding lies in an assistant's own text, or in a note that is not for all.

        A note that is gone or cannot be read counts as private, because its audience is unknown.
        """
        if finding.path is None:
            return False
        if os.path.isabs(finding.path):
            if finding.runtime is None or CODES[finding.code].column in _ABOUT_THE_ADAPTER:
                return False
            return is_assistant(finding.runtime.lower())
        note = self.edit.vault.read(finding.path)
        if note.unreadable or not self.edit.exists(finding.path):
            return True
        return not standing_of(note).is_quotable

    def _names_private_note(self, message: str) -> bool:
        """Tells whether a message has the name of a note that is not for all, alone or in a path."""
        text = fold(message)
        candidates = [stem for stem in self._private_stems if stem in text]
        return any(re.search(rf"(?<![\w-]){re.escape(s)}(?![\w-])", text) for s in candidates)

    @cached_property
    def _private_stems(self) -> set[str]:
        """The folded names, without `.md`, of the notes that not every session may read."""
        notes = self.edit.catalog.notes()
        return {fold(stem_of(note.path)) for note in notes if not note.standing.is_quotable}
