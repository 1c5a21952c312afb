"""Finding a vault, and opening it."""

import os
from pathlib import Path

from akm.changes.files import real
from akm.config import Config, env_path, expand, tilde
from akm.errors import AkmError
from akm.store.records import trials_folder
from akm.vault.instances import blocks_of, installed
from akm.vault.layers import NOTE_FOLDERS, SYSTEM
from akm.vault.settings import Settings, read_settings
from akm.vault.vault import Vault


def is_vault(folder: Path) -> bool:
    """Tells whether a folder has `99-system/`, or at least three of a vault's note folders."""
    present = [name for name in (SYSTEM, *NOTE_FOLDERS) if os.path.isdir(folder / name)]
    return SYSTEM in present or len(present) >= 3


def locate(config: Config, given: Path | None = None) -> Path:
    """Gives the vault's folder: the one named, else `AKM_VAULT`, else the user's default."""
    folder = given or env_path("AKM_VAULT") or config.default
    if folder is None:
        raise AkmError("no-vault", "There is no vault yet. Run `akm setup`, or pass --vault DIR.")
    return real(expand(folder))


def open_vault(config: Config, given: Path | None = None, *, recover: bool = True) -> Vault:
    """Finds the vault and opens it with its settings, or raises an error if it is not there.

    With `recover`, it first mends what a crash left. That takes the lock, for which a hook must
    not wait.
    """
    root = locate(config, given)
    if not is_vault(root):
        raise AkmError(
            "vault-missing",
            f"There is no vault at {tilde(root)}. If it is on another disk, mount that. If it "
            "moved, run `akm init NEW_PLACE --default`. To start one there, run `akm init DIR`.",
        )
    if recover:
        from akm.changes.transaction import recover_quietly

        recover_quietly(Vault(root, Settings(), config))
    settings = read_settings(root)
    if settings is None:
        from akm.vault.survey import survey

        settings = survey(Vault(root, Settings(), config))
    return Vault(root, settings, config)


def open_for_agent(config: Config, given: Path | None, instance: str) -> Vault:
    """Opens a vault that the user registered: by default, the one that this instance is pointed at.

    An instance never gets into a vault that only others are pointed at.
    """
    own = [
        Path(each.vault) for each in blocks_of(instance, Path.cwd()) if is_vault(Path(each.vault))
    ]
    root = locate(config, given or env_path("AKM_VAULT") or next(iter(own), None))
    if root.parent.parent == real(trials_folder()):
        return open_vault(config, root)
    if root not in (real(vault) for vault in (*config.vaults, config.default) if vault):
        raise AkmError(
            "vault-not-registered",
            f"{tilde(root)} is not a registered vault. Ask the user to run `akm init` on it.",
        )
    if own and root not in own and any(Path(each.vault) == root for each in installed()):
        raise AkmError(
            "vault-not-registered",
            f"{tilde(root)} is another runtime's vault. Leave out --vault to use your own.",
        )
    return open_vault(config, root)
