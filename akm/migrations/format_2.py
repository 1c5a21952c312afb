"""Bringing a vault from format 1 to format 2, in one change that undo takes back.

Format 1 kept no origin and no audience. What it imported, or took from a URL, gets those that it
would get today.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from akm.adapters.import_record import ImportRecord
from akm.adapters.ledger import Ledger
from akm.adapters.skills import refresh_skills
from akm.changes.files import DISK, real
from akm.changes.transaction import Consent
from akm.config import expand, tilde
from akm.display import counted
from akm.errors import AkmError
from akm.guards.approved import approved_guards
from akm.migrations.origins import Origins
from akm.progress import warn
from akm.recall.sayings import Sayings
from akm.routing.regroup import follow_guards
from akm.routing.rescope import is_same
from akm.routing.rescope_many import rescope_many
from akm.text.toml import with_values
from akm.validation.overheard import check_overheard
from akm.validation.repair import repair
from akm.vault import pins
from akm.vault.audience import Standing
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.identity import stamp_id
from akm.vault.layers import PROJECTS
from akm.vault.lists import SET_ASIDE_IN_FORMAT_1
from akm.vault.repositories import repository_at
from akm.vault.set_aside import FOR_GOOD, add_lines, in_present_form
from akm.vault.settings import FORMAT, SETTINGS, read_settings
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
    _remember_clones(vault)
    if account and not for_agent:
        warn(f"{SUMMARY}: {account}. To take it back: akm undo {receipt.change}")
    return replace(vault, settings=replace(vault.settings, format=FORMAT))


def _was_undone(vault: Vault) -> bool:
    """Tells whether the user has taken the latest upgrade back."""
    upgrades = (past for past in history(vault) if past.summary.startswith(SUMMARY))
    return next((past.undone for past in upgrades), False)


def _reaches_outside(vault: Vault) -> bool:
    """Tells whether this machine has records that name the vault's notes, and must follow them."""
    places = ImportRecord.load(DISK, vault.root).places
    return bool(places or approved_guards(vault.root) or Ledger.load().skills)


def _upgrade(edit: VaultEdit) -> str:
    """Plans the upgrade, and says what it does to the notes."""
    settings = read_settings(edit.vault.root)
    if settings is None or not settings.is_outdated:
        return ""  # another process has just done it
    origins = Origins(edit)
    repair(edit, list(check_overheard(edit.catalog)))
    origins.tie_projects()
    tally = Counter(map(_in_words, _give_standings(edit, origins)))
    if origins.record.places:
        origins.record.save(edit.changes, edit.vault.root)
    if origins.ledger.skills:
        refresh_skills(edit, origins.ledger)
    _join_what_was_set_aside(edit)
    edit.write(SETTINGS, with_values(edit.text(SETTINGS), format=FORMAT))
    counts = [f"{counted(count, 'note')} {words}" for words, count in sorted(tally.items())]
    account = "; ".join(counts)
    edit.changes.summary = SUMMARY
    if account:
        edit.changes.summary += f": {account}"
    return account


def _give_standings(edit: VaultEdit, origins: Origins) -> list[Standing]:
    """Gives each text its standing, and lists those of the texts that sessions get differently now."""
    changing = {}
    sources = {}
    for address, standing in origins.standings():
        if not is_same(edit.standing(address), standing):
            changing[address] = standing
        elif standing.origin == "outside":
            sources[address] = standing
    for old, new in rescope_many(edit, changing).items():
        origins.record.follow(str(old), str(new))
        follow_guards(edit, old, new)
    for address in sources:  # they need no new field, but the index and a pin may still quote them
        pins.unpin(edit, address, by_hand_too=False)
        if edit.index.remove(address.path) is not None:
            edit.list_in_index(address.path)
    return [*changing.values(), *sources.values()]


def _in_words(standing: Standing) -> str:
    """Says what the upgrade did to the notes of this standing."""
    if standing.is_kept:
        return f"kept to {standing.audience}"
    if standing.origin == "outside":
        return "marked as from outside"
    return "marked as an agent's"


def _remember_clones(vault: Vault) -> None:
    """Records each clone that a project knows by its path, so that it is known after a move too."""
    for _, name in fresh_memos(vault, PROJECTS).repositories():
        folder = expand(name)
        if not folder.is_absolute():
            continue
        repository = repository_at(folder)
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
