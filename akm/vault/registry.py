"""The vaults that the user registered, in their config file. Agents can reach only these."""

from pathlib import Path

from akm.changes.changeset import ChangeSet, real
from akm.config import config_file, load_config, tilde
from akm.errors import AkmError
from akm.state import trials_folder
from akm.vault.vault import Vault, locate, open_vault


def open_registered(given: Path | None) -> Vault:
    root, config = locate(given), load_config()
    registered = [real(vault) for vault in (*config.vaults, config.default) if vault]
    if root not in registered and root.parent.parent != real(trials_folder()):
        raise AkmError(
            "vault-not-registered",
            f"{tilde(root)} is not a registered vault. Ask the user to run `akm init` on it.",
        )
    return open_vault(root)


def register(changes: ChangeSet, root: Path, *, default: bool) -> bool:
    """The first vault becomes the default. Returns whether this one is."""
    config = load_config()
    if root not in map(real, config.vaults):
        set_config(changes, "vaults", [*map(str, config.vaults), str(root)])
    if default or config.default is None:
        set_config(changes, "default", str(root))
    return default or config.default is None or real(config.default) == root


def set_config(changes: ChangeSet, key: str, value: str | list[str]) -> None:
    import tomlkit

    document = tomlkit.parse(changes.text(config_file()))
    document[key] = value
    changes.write_text(config_file(), tomlkit.dumps(document))
