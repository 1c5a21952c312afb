"""Telling, at `akm init`, whether a folder is a known vault that has moved.

The state folder says where each vault is, and only `akm init` changes that. The id that a vault
carries is a mere claim, which counts only while the vault with that id is gone from its place. So a
copy or a stranger's vault gets records of its own, and a vault that loses its id keeps its records.
"""

import os
from contextlib import suppress
from pathlib import Path

from akm.changes.changeset import ChangeSet
from akm.changes.files import real
from akm.config import Config, tilde
from akm.errors import AkmError
from akm.store import records
from akm.store.records import KnownVault
from akm.vault.opening import is_vault
from akm.vault.vault import Vault

_ID_BYTES = 16

KnownVaults = dict[str, KnownVault]


def enrol(
    changes: ChangeSet, config: Config, root: Path, *, is_new: bool, as_default: bool
) -> str | None:
    """Plans which records belong to the vault at `root`, and returns a remark for the user, if any.

    A new vault gets records of its own, also in the place of one that is gone.
    """
    known = records.known_vaults().read(changes)
    for vault in (*config.vaults, config.default):
        if vault and real(vault) != root:
            _add_if_unknown(known, real(vault))
    remark = None
    if is_new:
        if root in map(real, config.vaults):
            _add_if_unknown(known, root)
        _vacate(known, root)
    else:
        remark = _follow_a_move(changes, known, config, root, as_default=as_default)
    _add_if_unknown(known, root)
    records.known_vaults().write(known, changes)
    return remark


def stamp_id(vault: Vault) -> None:
    """Writes a vault's id into it, and gives it one first if need be. A read-only vault has none."""
    with suppress(OSError, AkmError):
        known = records.known_vaults().read()
        if _id_at(known, vault.root) is None:
            _add_if_unknown(known, vault.root)
            records.known_vaults().write(known)
        own_id = _id_at(known, vault.root)
        if own_id and own_id != _carried_id(vault.root):
            vault.journal.prepare()
            records.vault_id(vault.root).write({"id": own_id})


def _follow_a_move(
    changes: ChangeSet, known: KnownVaults, config: Config, root: Path, *, as_default: bool
) -> str | None:
    """Gives the folder the records of the vault that it claims to be, if that one is gone."""
    own_id = _id_at(known, root)
    default_id = None
    if as_default and config.default:
        default_id = _id_at(known, real(config.default))
    claimed_id = _carried_id(root)
    if claimed_id is None and own_id is None and _may_be(root, known.get(default_id or "")):
        claimed_id = default_id
    if claimed_id is None or claimed_id == own_id or claimed_id not in known:
        return None

    claimed = known[claimed_id]
    old_place = tilde(claimed["root"] or claimed["key"])
    if claimed["root"] and is_vault(Path(claimed["root"])):
        return f"This is a copy of {old_place}. Approved guards and akm's other records stay there."
    is_announced = claimed_id == default_id and own_id is None  # by `akm init NEW --default`
    if not (is_announced and _may_be(root, claimed)):
        changes.ask(
            f"{tilde(root)} seems to be the vault that was at {old_place}, and takes over its "
            "approved guards and akm's other records. "
            f"If it is another vault, first delete {tilde(records.vault_id(root).path)}."
        )
    _vacate(known, root)
    claimed["root"] = str(root)
    return (
        f"This vault has moved from {old_place}, and its approved guards and other records follow "
        "it. To point the runtimes here, run `akm audit --fix`."
    )


def _may_be(root: Path, vault: KnownVault | None) -> bool:
    """Says whether a folder may be a vault that is gone.

    It is not, if it has none of the notes that the guards and the imports of that vault name.
    """
    if vault is None or vault["root"] is None or is_vault(Path(vault["root"])):
        return False
    old_root = Path(vault["root"])
    notes = [guard["note"] for guard in records.guards(old_root).read().get("guards", [])]
    notes += records.imports(old_root, records.ImportedPlaces).read().get("places", {}).values()
    return not notes or any((root / note.partition("#")[0]).is_file() for note in notes)


def _carried_id(root: Path) -> str | None:
    """Reads the vault id that this folder carries with it, or gives None if it has none."""
    return records.vault_id(root).read().get("id")


def _id_at(known: KnownVaults, root: Path) -> str | None:
    """Finds the id of the vault that is known to be at `root`."""
    for vault_id, vault in known.items():
        if vault["root"] == str(root):
            return vault_id
    return None


def _add_if_unknown(known: KnownVaults, root: Path) -> None:
    """Gives the vault at `root` an id, with the key that its records have had without one."""
    if _id_at(known, root) is None:
        key = records.unused_key(root, known)
        known[os.urandom(_ID_BYTES).hex()] = {"root": str(root), "key": key}


def _vacate(known: KnownVaults, root: Path) -> None:
    """Notes that the vault which was at `root` has left. Its records wait until it turns up."""
    for vault in known.values():
        if vault["root"] == str(root):
            vault["root"] = None
