"""The names of the projects, and telling a slip of the keys from a new name."""

import unicodedata
from collections.abc import Collection

from akm.errors import AkmError
from akm.store.lookups import ties
from akm.vault.audience import THE_USER
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.layers import LAYERS
from akm.vault.naming import project_key
from akm.vault.vault import Vault

_FOLDERS = tuple(LAYERS[name].folder for name in ("context", "action", "evaluation"))
_SHORTEST = 3  # letters; in a shorter name, one letter is no slip


def known_projects(vault: Vault) -> set[str]:
    """Lists the keys of the projects that the vault's listener may know of."""
    anywhere = vault.heard_by(vault.listener.working_on(None))
    known = fresh_memos(anywhere, *_FOLDERS).projects()
    if not vault.listener.in_group:
        known.update(map(project_key, ties().values()))
    return known


def is_new_project(vault: Vault, name: str) -> bool:
    """Tells whether no note of any audience, and no tie, has this project yet."""
    return project_key(name) not in known_projects(vault.heard_by(THE_USER))


def refuse_a_slip(vault: Vault, name: str, *, meant: Collection[str] = ()) -> None:
    """Refuses a name that is one slip from a known one. Those that are `meant` always pass."""
    key = project_key(name)
    known = known_projects(vault)
    if key in known or key in map(project_key, meant):
        return
    likely = [other for other in sorted(known) if _is_one_slip(key, other)]
    if likely:
        raise AkmError(
            "project-unknown",
            f"There is no project `{name}`. Did you mean {' or '.join(likely)}? "
            f"To start a new one of that name: akm project tie {key} DIR",
        )


def _is_one_slip(one: str, other: str) -> bool:
    """Tells whether a letter was added, dropped or changed, or two were swapped. Digits are meant."""
    one = unicodedata.normalize("NFD", one)  # so that Hangul is compared letter by letter
    other = unicodedata.normalize("NFD", other)
    if max(len(one), len(other)) < _SHORTEST:
        return False
    while one and one[:1] == other[:1]:
        one = one[1:]
        other = other[1:]
    while one and one[-1:] == other[-1:]:
        one = one[:-1]
        other = other[:-1]
    if any(letter.isdigit() for letter in one + other):
        return False
    is_swap = len(one) == 2 and one == other[::-1]
    return is_swap or (len(one) <= 1 and len(other) <= 1)
