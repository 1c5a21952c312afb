"""Bringing a vault from format 1 to format 2, in one change that undo takes back.

Format 1 kept no origin and no audience. What it imported, or took from a URL, gets those that it
would get today.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from akm.adapters.import_record import ImportRecord
from akm.adapters.ledger import Ledger
from akm.adapters.skills import refresh_skills
from akm.adapters.vaults import listener_of
from akm.changes.files import DISK, real
from akm.changes.transaction import Consent
from akm.config import expand, tilde
from akm.display import counted
from akm.errors import AkmError
from akm.guards.approved import approved_guards
from akm.importing.reading import memory_entries
from akm.importing.standing import of_all, of_memory
from akm.progress import warn
from akm.recall.sayings import Sayings
from akm.routing.regroup import follow_guards
from akm.routing.rescope import is_same, rescope
from akm.runtimes import registry
from akm.text.similarity import body_key
from akm.text.toml import with_values
from akm.vault import pins
from akm.vault.audience import Listener, Standing
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.foreign import is_foreign
from akm.vault.identity import stamp_id
from akm.vault.instances import label_of
from akm.vault.items import Item
from akm.vault.layers import PROJECTS
from akm.vault.lists import LOG, SET_ASIDE_IN_FORMAT_1
from akm.vault.memos import kind_of_list
from akm.vault.note import Note
from akm.vault.repositories import repository_at
from akm.vault.set_aside import FOR_GOOD, add_lines, in_present_form
from akm.vault.settings import FORMAT, SETTINGS, read_settings
from akm.vault.standing import address_in, standing_of
from akm.vault.undo import history
from akm.vault.vault import Vault

SUMMARY = "Upgrade to format 2"

# How ACCEPTED.md and PUT-OFF.md began.
_OPENING_LINES = (
    "# Accepted findings",
    "Delete a line to have its finding reported again.",
    "# Put off",
    "What you have put off in `akm review`, and until when. "
    "Delete a line to have its item come up again.",
    "# 미룬 항목",
    "`akm review`에서 미룬 항목과 그 기한. 줄을 지우면 그 항목이 다시 나온다.",
)
_CORRECTION_LINE = re.compile(
    r"(?m)^- (?P<until>[\w -]+) \| correction \| (?P<digest>[0-9a-f]{8})$"
)


def upgraded(vault: Vault, *, for_agent: bool = False, even_if_undone: bool = False) -> Vault:
    """Upgrades a vault that needs it, unless the user has taken that back.

    One that cannot be written stays as it is. An agent then gets it only if no note had to change.
    """
    if not vault.settings.is_outdated or (_was_undone(vault) and not even_if_undone):
        return vault
    _forget_dismissed_corrections(vault)
    try:
        outside = _reaches_outside(vault)
        account, receipt = edit_vault(vault, Consent(yes=True), _upgrade, outside=outside)
    except (AkmError, OSError) as error:
        problem = f"{tilde(vault.root)} could not be upgraded: {error}"
        if for_agent and edit_vault(vault, Consent(dry_run=True), _upgrade)[0]:
            remedy = "Ask the user to run `akm status` where the vault can be written."
            raise AkmError("upgrade-needed", f"{problem} {remedy}") from None
        if not for_agent:
            warn(problem)
        return vault
    if vault.root in map(real, vault.config.vaults):
        stamp_id(vault)
    _tidy_state(vault)
    if account and not for_agent:
        warn(f"{SUMMARY}: {account}. To take it back: akm undo {receipt.change}")
    return replace(vault, settings=replace(vault.settings, format=FORMAT))


def _was_undone(vault: Vault) -> bool:
    upgrades = (past for past in history(vault) if past.summary.startswith(SUMMARY))
    return next((past.undone for past in upgrades), False)


def _reaches_outside(vault: Vault) -> bool:
    """Whether this machine has records that name the vault's notes, and must follow them."""
    places = ImportRecord.load(DISK, vault.root).places
    return bool(places or approved_guards(vault.root) or Ledger.load().skills)


def _upgrade(edit: VaultEdit) -> str:
    """Plans the upgrade, and says what it does to the notes."""
    settings = read_settings(edit.vault.root)
    if settings is None or not settings.is_outdated:
        return ""  # another process has just done it
    past, tally = _Past(edit), Counter[str]()
    for address, standing in list(past.standings()):
        if not is_same(edit.standing(address), standing):
            moved = rescope(edit, address, standing)
            past.record.follow(str(address), str(moved))
            follow_guards(edit, address, moved)
        elif standing.origin == "outside":  # a source, which the index and a pin may still quote
            pins.unpin(edit, address, by_hand_too=False)
            if edit.index.remove(address.path) is not None:
                edit.list_in_index(address.path)
        else:
            continue
        tally[_in_words(standing)] += 1
    if past.record.places:
        past.record.save(edit.changes, edit.vault.root)
    if past.ledger.skills:
        refresh_skills(edit, past.ledger)
    _join_what_was_set_aside(edit)
    edit.write(SETTINGS, with_values(edit.text(SETTINGS), format=FORMAT))
    account = "; ".join(
        f"{counted(count, 'note')} {words}" for words, count in sorted(tally.items())
    )
    edit.changes.summary = f"{SUMMARY}: {account}" if account else SUMMARY
    return account


def _in_words(standing: Standing) -> str:
    if standing.is_kept:
        return f"kept to {standing.audience}"
    return "marked as from outside" if standing.origin == "outside" else "marked as an agent's"


class _Past:
    """What the vault and this machine still know of where each text came from."""

    def __init__(self, edit: VaultEdit) -> None:
        self._edit = edit
        self.record = ImportRecord.load(edit.changes, edit.vault.root)
        self.ledger = Ledger.load(edit.changes)
        self._runtimes = {runtime.label.lower(): runtime for runtime in registry.all_runtimes()}

    def standings(self) -> Iterator[tuple[Address, Standing]]:
        """A note that cannot be edited, for a secret or a broken header, stays as it is."""
        for note in map(self._edit.vault.read_listed, sorted(self._edit.catalog.listing.notes)):
            if note.unreadable or note.header.problem or note.secrets:
                continue
            if standing := self._of_note(note):
                yield Address(note.path), standing._replace(project=note.project)
                continue
            is_list = kind_of_list(note) or note.stem.endswith("-retired")
            for item in note.items if is_list else []:
                if item.id and item.remark.imported and item.remark.by:
                    standing = of_all(map(self._of_memory, self._holders(note, item)))
                    yield (
                        Address.of_item(note.path, item.id),
                        standing._replace(project=note.project),
                    )

    def _of_note(self, note: Note) -> Standing | None:
        places = [place.partition(": ") for place in note.get_list("akmOrigins")]
        memories = [(label_of(label), file) for label, _, file in places if file]
        # A later import also lists its files on a note that held the same text already.
        writers = {label.partition(":")[0] for label, _ in memories}
        was_imported = note.get("akmBy") in writers if note.get("akmBy") else note.get("title")
        if memories and was_imported:
            standing = of_all(self._of_memory(label, expand(file)) for label, file in memories)
            return standing._replace(origin="outside") if note.layer == "source" else standing
        folders = [expand(label).parent for label, _, file in places if not file]
        was_filed = places or note.stem in self._logged
        is_from_the_web = was_filed and (address_in(note) or note.layer == "source")
        if is_from_the_web or any(map(is_foreign, folders)):
            return standing_of(note)._replace(origin="outside")
        return None

    def _of_memory(self, label: str, file: Path | None = None) -> Standing:
        if file and file.name == "SKILL.md":
            return Standing("agent")
        runtime = self._runtimes.get(label)
        listener = listener_of(runtime, self.ledger) if runtime else Listener(label)
        return of_memory(listener, in_repository=file in self._files_in_repositories)

    def _holders(self, note: Note, item: Item) -> set[str]:
        """The instances whose memory an item came from. Its remark names only one runtime."""
        address = str(Address.of_item(note.path, item.id))
        files = {
            key.rpartition("@")[0] for key, place in self.record.places.items() if place == address
        }
        found = set(self._remembering.get(body_key(item.text), ()))
        for label, runtime in self._runtimes.items():
            for file in self._memory_files[label]:
                if str(file) in files or f"{note.stem}#^{item.id}" in self._text_of(file):
                    found.add(runtime.label.lower())
        is_named = any(label.partition(":")[0] == item.remark.by for label in found)
        return found if is_named else found | {item.remark.by}

    @cached_property
    def _remembering(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for label, runtime in self._runtimes.items():
            for entry in memory_entries(runtime, DISK):
                found.setdefault(body_key(entry.as_item), set()).add(label)
        return found

    @cached_property
    def _memory_files(self) -> dict[str, list[Path]]:
        return {
            label: [file.path for file in runtime.memory.files(DISK)]
            for label, runtime in self._runtimes.items()
        }

    @cached_property
    def _files_in_repositories(self) -> set[Path]:
        files = (file for runtime in self._runtimes.values() for file in runtime.memory.files(DISK))
        return {file.path for file in files if file.in_repository}

    @cached_property
    def _logged(self) -> set[str]:
        """The stems of the notes that akm filed. Any other was written by hand."""
        return set(re.findall(r"\[\[([^\]#|]+)\]\]", self._edit.text(LOG)))

    def _text_of(self, file: Path) -> str:
        with suppress(AkmError, OSError):
            return self._edit.changes.text(file)
        return ""


def _tidy_state(vault: Vault) -> None:
    """Notes the clones that are known by path."""
    for _, name in fresh_memos(vault, PROJECTS).repositories():
        folder = expand(name)
        repository = repository_at(folder) if folder.is_absolute() else None
        if repository and repository.checkout == folder:
            repository.remember([*repository.former_names(), name])


def _forget_dismissed_corrections(vault: Vault) -> None:
    """Deletes the words of the corrections that were dismissed, also of those in PUT-OFF.md."""
    sayings = Sayings(vault.root)
    digests = sayings.dismissed()
    for path in SET_ASIDE_IN_FORMAT_1:
        for line in _CORRECTION_LINE.finditer(vault.read(path).text):
            if line["until"] == FOR_GOOD:
                digests.add(line["digest"])
    if digests:
        with suppress(OSError):
            sayings.dismiss(digests)


def _join_what_was_set_aside(edit: VaultEdit) -> None:
    """Moves the lines of ACCEPTED.md and PUT-OFF.md, the user's own too, to SET-ASIDE.md."""
    for path in SET_ASIDE_IN_FORMAT_1:
        old = edit.vault.read(path)
        if not old.text or old.secrets:
            continue
        lines = [_line_in_format_2(edit, line.rstrip()) for line in old.text.split("\n")]
        add_lines(edit, [line for line in lines if line and line not in _OPENING_LINES])
        edit.changes.delete(edit.vault.root / path)


def _line_in_format_2(edit: VaultEdit, line: str) -> str | None:
    """Rewrites one line for SET-ASIDE.md. A correction loses the digest of its words, or its line."""
    correction = _CORRECTION_LINE.fullmatch(line)
    if correction is None:
        return in_present_form(line)
    for saying in Sayings(edit.vault.root).all():
        if saying.digest.startswith(correction["digest"]):
            return f"- {correction['until']} | correction | {saying.id}"
    return None
