"""The names of the projects, and telling a slip of the keys from a new name."""

import unicodedata
from collections.abc import Collection

from akm.errors import AkmError
from akm.store.lookups import ties
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.layers import LAYERS
from akm.vault.naming import project_key
from akm.vault.vault import Vault

_FOLDERS = tuple(LAYERS[name].folder for name in ("context", "action", "evaluation"))
_SHORTEST = 3  # letters; in a shorter name, one letter is no slip


def known_projects(vault: Vault) -> set[str]:
    """The keys of the projects that the vault's listener may know of."""
    anywhere = vault.heard_by(vault.listener.working_on(None))
    tied = [] if vault.listener.in_group else ties().values()
    return fresh_memos(anywhere, *_FOLDERS).projects() | set(map(project_key, tied))


def refuse_a_slip(vault: Vault, name: str, *, meant: Collection[str] = ()) -> None:
    """Refuses a name that is one slip from a known one. Those that are `meant` always pass."""
    key = project_key(name)
    known = known_projects(vault)
    if key in known or key in map(project_key, meant):
        return
    if likely := [other for other in sorted(known) if _is_one_slip(key, other)]:
        raise AkmError(
            "project-unknown",
            f"There is no project `{name}`. Did you mean {' or '.join(likely)}? "
            f"To start a new one of that name: akm project tie {key} DIR",
        )


def _is_one_slip(one: str, other: str) -> bool:
    """Whether a letter was added, dropped or changed, or two were swapped. Digits are meant."""
    one, other = (unicodedata.normalize("NFD", name) for name in (one, other))  # Hangul by letter
    if max(len(one), len(other)) < _SHORTEST:
        return False
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    while one and one[-1:] == other[-1:]:
        one, other = one[:-1], other[:-1]
    if any(letter.isdigit() for letter in one + other):
        return False
    is_swap = len(one) == 2 and one == other[::-1]
    return is_swap or (len(one) <= 1 and len(other) <= 1)
