"""The start pointers in `40-memory/`: a gist and a link each, within one shared budget."""

import re
from dataclasses import dataclass

from akm.text import gist
from akm.text.links import links_in
from akm.text.terms import terms
from akm.vault import template
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.items import Item
from akm.vault.layers import FAILURES, MEMORY, MEMORY_BUDGET, PROJECTS, USERS
from akm.vault.note import stem_of

_ORDER = re.compile(
    r"(?i)\b(?:never|always|must|do not|don't)\b|절대|항상|반드시|금지|않는다|말 것"
)
_GIST = 120
_ITEM_OVERHEAD = len("-  ^123456\n")


@dataclass(frozen=True)
class Pinned:
    """Where the pointer is. With none, `advice` says how to make room."""

    address: Address | None
    advice: str = ""


def start_files(edit: VaultEdit) -> list[str]:
    on_disk = {path for path in edit.catalog.listing.notes if path.startswith(MEMORY)}
    of_roles = {f"{MEMORY}/{name}" for name in edit.vault.settings.roles.values()}
    return [path for path in sorted(on_disk | of_roles) if edit.exists(path)]


def pins_of(edit: VaultEdit, body: Address) -> list[tuple[str, Item]]:
    """The memory items that only point to this item, or to any part of this note."""
    return [
        (path, item)
        for path in start_files(edit)
        for item in edit.note(path).items
        if (led := body_of(edit, item))
        and led.path == body.path
        and body.anchor in ("", led.anchor)
    ]


def body_of(edit: VaultEdit, item: Item) -> Address | None:
    """What a memory item stands for. None for a rule in its own right, which may cite notes too."""
    links = links_in(item.text)
    found = edit.catalog.resolve(links[0].target, f"{MEMORY}/") if len(links) == 1 else []
    if len(found) != 1 or not found[0].endswith(".md"):
        return None
    words = item.text[: links[0].start]
    if _ORDER.search(words):
        own = set(terms(words))
        if len(own & set(terms(edit.note(found[0]).text))) < 0.8 * len(own):
            return None
    return Address(found[0], links[0].anchor)


def pin(edit: VaultEdit, body: Address, summary: str) -> Pinned:
    """Point to a body from the start file for its kind, unless a pointer is there already."""
    for path, item in pins_of(edit, body):
        return Pinned(Address.of_item(path, item.id))
    roles = {USERS: "preferences", PROJECTS: "projects", FAILURES: "failures"}
    role = next((role for folder, role in roles.items() if body.path.startswith(folder)), "rules")
    return remember(edit, role, f"{gist.shorten(gist.plain(summary), _GIST)} {edit.link(body)}")


def remember(edit: VaultEdit, role: str, line: str) -> Pinned:
    """Add one item to the start file that has this role."""
    path = f"{MEMORY}/{edit.vault.settings.roles[role]}"
    spent = sum(len(edit.note(file).body) for file in start_files(edit))
    if spent + len(line) + _ITEM_OVERHEAD > MEMORY_BUDGET:
        return Pinned(None, _advice(edit, path))
    if not edit.exists(path):
        edit.create(path, template.start_file(edit.vault.settings.language, role, edit.today))
    return Pinned(edit.append_item(path, line))


def _advice(edit: VaultEdit, wanted: str) -> str:
    full = f"{MEMORY}/ has spent its {MEMORY_BUDGET:,} characters, so no pointer was added."
    for path in sorted(start_files(edit), key=lambda path: path != wanted):
        for item in edit.note(path).items:
            if item.id:
                oldest = gist.shorten(gist.plain(item.text), 50)
                return f'{full} Retire the oldest, "{oldest}": akm archive "{stem_of(path)}#^{item.id}"'
    return f"{full} Shorten the files there."
