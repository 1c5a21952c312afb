"""The list of each time that the user said a saved thing again, with their words.

No session may read the list. A line reaches one only in the story of the note that it links to, so
its quote always has that note's audience and project, also after those have changed.
"""

import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from akm.secrets import refuse_secrets
from akm.text.remark import as_quote
from akm.vault.catalog import Address, Catalog
from akm.vault.lists import SAID_AGAIN
from akm.vault.template import phrase
from akm.vault.vault import Vault

if TYPE_CHECKING:
    from akm.vault.edit import VaultEdit

_LINE = re.compile(r'(?m)^- (\S+) \| ([^|\n]+) \| (\S+) \| (\[\[.+?\]\]|`.+?`) \| "(.*)"\s*$')


class Retold(NamedTuple):
    """One line of the list. `note` is a wikilink, or the path of a note that is read in place."""

    moment: str
    event: str
    instance: str
    note: str
    quote: str

    @property
    def day(self) -> str:
        """The date on which it was said, where it was said."""
        return self.moment.partition("T")[0]


def moment_of(time: float) -> str:
    """Spells a time so that it starts with the local date."""
    return datetime.fromtimestamp(time, UTC).astimezone().isoformat(timespec="milliseconds")


def add_retold(edit: "VaultEdit", retold: Retold) -> None:
    """Adds a line to the list, and begins the list if the vault has none."""
    *facts, quote = retold
    line = f'- {" | ".join(facts)} | "{as_quote(quote)}"'
    refuse_secrets(SAID_AGAIN, line)
    opening = phrase(edit.vault.settings.language, "said_again")
    edit.append_lines(SAID_AGAIN, [line], opening=opening)


def retold_in(text: str) -> list[Retold]:
    """Reads the lines of the list. A line in any other form is passed over."""
    return [Retold(*found) for found in _LINE.findall(text)]


def retold_of(vault: Vault, address: Address, catalog: Catalog) -> list[Retold]:
    """Lists the times that the user said this note or item again."""
    lines = retold_in(vault.read(SAID_AGAIN).text)
    names = {name for name in {line.note for line in lines} if address_of(name, catalog) == address}
    return [line for line in lines if line.note in names]


def address_of(name: str, catalog: Catalog) -> Address | None:
    """Finds the note or item that a line names. It is None if a link leads nowhere."""
    if not name.startswith("[["):
        path, _, item = name.strip("`").partition("#^")
        return Address.of_item(path, item)
    target, _, item = name[2:-2].partition("|")[0].partition("#^")
    paths = catalog.resolve(target)
    if len(paths) != 1:
        return None
    return Address.of_item(paths[0], item)
