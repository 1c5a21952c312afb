"""Which vault an instance belongs to, where the user has several, and what it may hear of it."""

from collections.abc import Sequence
from pathlib import Path

from akm.adapters.ledger import Ledger
from akm.adapters.status import Target
from akm.changes.files import real
from akm.config import tilde
from akm.errors import AkmError
from akm.runtimes import registry
from akm.runtimes.runtime import Runtime
from akm.vault.audience import Listener
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.layers import PROJECTS
from akm.vault.opening import is_vault
from akm.vault.projects import projects_at, with_named
from akm.vault.vault import Vault


def other_vault_of(target: Target, vault: Vault, ledger: Ledger) -> Path | None:
    """The other registered vault that a block is pointed at on purpose, if there is one.

    A block that was installed for the default vault, and stayed behind when that changed, is drift.
    """
    record, config = target.recorded(ledger), vault.config
    if record is None or (root := Path(record.vault)) == vault.root or not is_vault(root):
        return None
    if config.default and root == real(config.default):
        return root
    return root if root in map(real, config.vaults) and not record.follows_default else None


def runtimes_of(vault: Vault, names: Sequence[str] = ()) -> list[Runtime]:
    """The instances that are named, or all that are present, without those of another vault."""
    ledger = Ledger.load()
    found = registry.select(vault.config, names)
    others = {r.label: root for r in found if (root := other_vault_of(Target(r), vault, ledger))}
    own = [runtime for runtime in found if runtime.label not in others]
    if names and not own:
        label, root = others.popitem()
        raise AkmError(
            "other-vault", f"{label} belongs to the vault {tilde(root)}. Add --vault {tilde(root)}."
        )
    return own


def listener_of(runtime: Runtime, ledger: Ledger) -> Listener:
    """An instance as a listener, in whatever project."""
    record = Target(runtime).recorded(ledger)
    return Listener(runtime.label.lower(), in_group=bool(record and record.shared))


def session_of(runtime: Runtime, cwd: Path, vault: Vault) -> Listener:
    """The listener of an instance's session in `cwd`."""
    ledger = Ledger.load()
    record = Target(runtime).recorded(ledger)
    here = projects_at(cwd, vault.root, lambda: fresh_memos(vault, PROJECTS))
    projects = with_named(record.project if record else None, here)
    return listener_of(runtime, ledger).working_on(projects)
