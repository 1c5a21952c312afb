"""Where a note of an imported folder goes: its layer, and its path in the vault."""

import posixpath
from collections.abc import Mapping, Sequence

from akm.exporting.headers import exported_from
from akm.importing.entries import Placement
from akm.importing.folder_kinds import BY_MAP, kinds_of_folders, parse_map
from akm.importing.notes_folder import Folder
from akm.routing.decide import Decision, decide, settled
from akm.routing.examples import lessons_in
from akm.routing.header import incoming_note
from akm.routing.kinds import Kind, kind_at, kind_named
from akm.routing.request import Request
from akm.vault.edit import VaultEdit
from akm.vault.layers import CONTEXT, INBOX, LAYERS
from akm.vault.lists import EXAMPLES
from akm.vault.naming import safe_name
from akm.vault.note import Note, stem_of

# From this many files on, an unsure note at the top goes where its neighbours do.
_FILES_OF_A_VAULT = 20


class NotePlacer:
    """Decides the layer of each new note of a folder. `texts` has those notes, by name."""

    def __init__(
        self,
        edit: VaultEdit,
        folder: Folder,
        texts: Mapping[str, str],
        mapped: Sequence[str],
        placements: Mapping[str, Placement],
    ) -> None:
        self._folder = folder
        self._texts = texts
        self._judged = {name: placement.kind for name, placement in placements.items()}
        self._notes = {name: incoming_note(text) for name, text in texts.items()}
        by_map = parse_map(mapped, folder.files)
        self._by_folder = kinds_of_folders(self._notes, by_map, self._judged)
        self._lessons = lessons_in(edit.vault.read(EXAMPLES).text)

    def decision_for(self, name: str) -> Decision:
        """Decides a note's layer by its folder, or by itself if it names one or is in no folder."""
        note = self._notes[name]
        parent = posixpath.dirname(name)
        kind, reason = self._by_folder[parent]
        names_its_kind = self._folder.is_bundle or note.get("akmLayer") or note.get("akmType")
        stands_alone = not parent and reason != BY_MAP
        if names_its_kind or stands_alone:
            own = self._by_itself(name)
            if own.kind or len(self._folder.files) < _FILES_OF_A_VAULT:
                return own
        return settled(kind, note.body, reason)

    def _by_itself(self, name: str) -> Decision:
        """Decides a note's layer by its own header and text, or else by the model's answer."""
        note = self._notes[name]
        text = self._texts[name]
        if self._folder.is_bundle and (kind := _kind_in_bundle(note)):
            return settled(kind, note.body, "the bundle names its type")
        if not note.body.strip():
            reason = "it is an empty note that others link to"
            return settled(Kind("knowledge", "concept"), text, reason)
        guess = decide(Request(text), note, self._lessons)
        if guess.confidence < 1 and name in self._judged:
            return settled(self._judged[name], text, "a model judged so")
        return guess


def reserve_path(edit: VaultEdit, folder: Folder, name: str, kind: Kind | None) -> str:
    """Reserves a path in the vault for a note. One with no kind goes to the inbox.

    The file keeps its name where it can, so that most links stay as they were written.
    """
    ascii_only = edit.vault.settings.ascii_names
    stem = safe_name(stem_of(name), ascii_only=ascii_only)
    if kind and kind.layer == "source" and not stem[: len("YYYY")].isdigit():
        stem = f"{edit.today}-{stem}"
    subfolders = []
    if not folder.is_bundle:
        subfolders = [safe_name(part, ascii_only=ascii_only) for part in name.split("/")[:-1]]
    path = f"{_folder_in_vault(kind, subfolders)}/{edit.namer.distinct(stem)}.md"
    edit.catalog.reserve(path)
    return path


def _folder_in_vault(kind: Kind | None, subfolders: list[str]) -> str:
    """Returns the folder for a note. Its own subfolders take the place of the folder for its type."""
    if kind is None:
        return INBOX
    if not subfolders or kind.layer in ("context", "operational-memory"):
        return "/".join([kind.folder, *subfolders])
    return "/".join([LAYERS[kind.layer].folder, *subfolders])


def _kind_in_bundle(note: Note) -> Kind | None:
    """Reads the kind that a bundle's note names. For context, its old path tells whom it is about."""
    kind = kind_named(note.get("type"))
    old_path = exported_from(note) or note.get("resource")
    if kind and kind.layer == "context" and old_path.startswith(f"{CONTEXT}/"):
        return kind_at(old_path, kind.layer, "")
    return kind
