"""What follows when the user has to say a saved thing again."""

from datetime import date
from typing import NamedTuple

from akm.vault.cache.memos import Memo
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit


class Repeat(NamedTuple):
    """One turn in which the user said a saved thing again. `guard` is a model's glob for a command."""

    quote: str
    instance: str
    session: str
    time: float
    guard: str = ""


def said_again(edit: VaultEdit, rule: Memo, repeat: Repeat) -> None:
    """Records a repeat in the vault's log."""
    day = date.fromtimestamp(repeat.time)
    edit.log(f"Said again to {repeat.instance} on {day}", Address.of_item(rule.path, rule.item))
