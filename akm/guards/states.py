"""The vault's guards beside this machine's."""

import shlex
from dataclasses import dataclass
from typing import Literal

from akm.changes.files import DISK, Files
from akm.guards.approved import approved_guards
from akm.guards.proposed import proposed_guards
from akm.guards.reasons import may_quote
from akm.store.records import Guard
from akm.vault.audience import Standing
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.catalog import Catalog
from akm.vault.note import stem_of
from akm.vault.vault import Vault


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


def guards_in_force(catalog: Catalog, files: Files = DISK) -> list[Guard]:
    """Each under the name that its note has now, after a move or a rename."""

    def followed(guard: Guard) -> Guard:
        path, mark, item = guard["note"].partition("#")
        now = catalog.resolve(path) or catalog.resolve(stem_of(path))
        return guard | {"note": now[0] + mark + item} if len(now) == 1 else guard

    return list(map(followed, approved_guards(catalog.vault.root, files)))


def withdrawn_advice(vault: Vault) -> list[str]:
    """For a command that has retired a note: its guards do not go with it."""
    states = guard_states(Catalog(vault)) if approved_guards(vault.root) else []
    return [
        f"The guard `{guard.pattern}` stays in force, with its old note, until the user runs: "
        f"akm guard remove {shlex.quote(guard.note)}"
        for guard in states
        if guard.state == "withdrawn"
    ]


def guard_states(catalog: Catalog) -> list[GuardState]:
    """Lists the guards of the notes that the vault's listener may hear."""
    heard = guards_in_force(catalog)
    if not (listener := catalog.vault.listener).is_user:
        memos = fresh_memos(catalog.vault)
        heard = [
            guard
            for guard in heard
            if may_quote(guard, listener, memos)
            and listener.hears(Standing(project=guard["project"]))
        ]
    in_force = {guard["id"]: guard for guard in heard}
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
