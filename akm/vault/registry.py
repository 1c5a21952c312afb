"""Registering a vault in the user's config file."""

from pathlib import Path

from akm.changes.changeset import ChangeSet
from akm.changes.files import real
from akm.config import Config, config_file
from akm.text.toml import with_values


def register(changes: ChangeSet, config: Config, root: Path, *, default: bool) -> bool:
    """Adds a vault to the user's config, and returns whether it is the default. The first one is."""
    if root not in map(real, config.vaults):
        set_config(changes, "vaults", [*map(str, config.vaults), str(root)])
    if default or config.default is None:
        set_config(changes, "default", str(root))
        return True
    return real(config.default) == root


def set_config(changes: ChangeSet, key: str, value: str | list[str] | bool) -> None:
    """Plans to set one key of the user's config, and keeps the rest of its text."""
    changes.write_text(config_file(), with_values(changes.text(config_file()), **{key: value}))
