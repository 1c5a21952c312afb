"""The vault's guards beside this machine's."""

from dataclasses import dataclass
from typing import Literal

from akm.recall.approved import approved_guards
from akm.vault.catalog import Catalog
from akm.vault.guards import proposed_guards


@dataclass(frozen=True)
class GuardState:
    """One that is `withdrawn` has changed or left the vault, and stays in force as it was approved."""

    note: str
    effect: str
    kind: str
    pattern: str
    project: str | None
    text: str
    state: Literal["approved", "proposed", "withdrawn"]


def guard_states(catalog: Catalog) -> list[GuardState]:
    in_force = {guard["id"]: guard for guard in approved_guards(catalog.vault.root)}
    in_vault = {guard["id"]: guard for guard in proposed_guards(catalog)}
    return [
        GuardState(
            g["note"],
            g["effect"],
            g["kind"],
            g["pattern"],
            g["project"] or None,
            g["text"],
            "withdrawn" if key not in in_vault else "approved" if key in in_force else "proposed",
        )
        for key, g in (in_force | in_vault).items()
    ]
