"""Pins: a gist and a link each. Global ones share the budget of `40-memory/`; a project's live with it."""

import re
from collections import Counter
from dataclasses import dataclass

from akm.text import gist
from akm.text.links import links_in
from akm.text.remark import NO_REMARK, Remark
from akm.text.safety import is_vital
from akm.text.terms import terms
from akm.vault import template
from akm.vault.cache.usage import Usage
from akm.vault.catalog import Address
from akm.vault.context import project_notes
from akm.vault.cumulative import project_note, rules_note
from akm.vault.edit import VaultEdit
from akm.vault.items import Item, is_made_by_akm, neutral_end, without_item
from akm.vault.layers import FAILURES, MEMORY, MEMORY_BUDGET, PROJECTS, USERS

_ORDER = re.compile(
    r"(?i)\b(?:never|always|must|do not|don't)\b|절대|항상|반드시|금지|않는다|말 것"
)
_GIST = 120
# A role may use what the others leave. When room is short, the one furthest over its share gives way.
_SHARES = {"preferences": 0.4, "rules": 0.25, "failures": 0.25, "projects": 0.1}
_ITEM_OVERHEAD = len("-  ^123456\n")


@dataclass(frozen=True)
class Pinned:
    """Where the pointer is. `advice` says what gave way, or why there is none."""

    address: Address | None
    advice: str = ""


def start_files(edit: VaultEdit) -> list[str]:
    on_disk = {path for path in edit.catalog.listing.notes if path.startswith(MEMORY)}
    of_roles = {f"{MEMORY}/{name}" for name in edit.vault.settings.roles.values()}
    return [path for path in sorted(on_disk | of_roles) if edit.exists(path)]


def pins_of(edit: VaultEdit, body: Address) -> list[tuple[str, Item]]:
    """The items that only point to this item, or to any part of this note."""
    project = edit.note(body.path).project
    places = [*start_files(edit), *(project_notes(edit.vault, project) if project else [])]
    return [
        (path, item)
        for path in places
        for item in edit.note(path).items
        if (path.startswith(MEMORY) or item.remark.kind == "pin")
        and (led := body_of(edit, item))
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
    """Point to a body from the start file for its kind, unless a pin is there already."""
    standing = edit.standing(body)
    if not standing.is_quotable:
        why = f"is kept to {standing.audience}" if standing.is_kept else "came from outside"
        return Pinned(None, f"It got no pin: every session reads the pins, and it {why}.")
    for path, item in pins_of(edit, body):
        return Pinned(Address.of_item(path, item.id))
    note = edit.note(body.path)
    line = f"{gist.shorten(gist.plain(summary), _GIST)} {edit.link(body)}"
    if note.project and (home := project_note(edit, note.project)) != body.path:
        return Pinned(
            edit.append_item(home, line, note.project, remark=Remark(edit.today, kind="pin"))
        )
    if note.project and (own := note.item(body.item or "")):
        edit.amend_remark(body.path, own, pinned=True)
        return Pinned(body)
    roles = {USERS: "preferences", PROJECTS: "projects", FAILURES: "failures"}
    role = next((role for folder, role in roles.items() if body.path.startswith(folder)), "rules")
    return remember(edit, role, line)


def unpin(edit: VaultEdit, body: Address, *, by_hand_too: bool = True) -> bool:
    """The body stays, and can still be recalled. Returns whether it had a pin."""
    found = [pin for pin in pins_of(edit, body) if by_hand_too or is_made_by_akm(pin[1].id)]
    own = edit.note(body.path).item(body.item or "")
    for path, item in reversed(found):
        edit.revise(path, without_item(edit.text(path), item))
    if own and own.remark.pinned:
        edit.amend_remark(body.path, own, pinned=False)
    return bool(found or (own and own.remark.pinned))


def remember(edit: VaultEdit, role: str, line: str, remark: Remark = NO_REMARK) -> Pinned:
    """Add one item to the start file that has this role. Less valuable ones give way to it."""
    path = f"{MEMORY}/{edit.vault.settings.roles[role]}"
    leaving = _to_give_way(
        edit, path, len(line) + len(str(remark)) + _ITEM_OVERHEAD, is_vital(line)
    )
    if leaving is None:
        return Pinned(
            None, f"{MEMORY}/ is full, so it got no pin. The brief and recall read it where it is."
        )
    for file, item in sorted(leaving, key=lambda each: -each[1].line):
        edit.revise(file, without_item(edit.text(file), item))
        if body_of(edit, item) is None:  # a rule is its own body, and moves
            edit.append_item(rules_note(edit), item.text, remark=item.remark)
    if not edit.exists(path):
        edit.create(path, template.start_file(edit.vault.settings.language, role, edit.today))
    gone = "; ".join(f'"{gist.shorten(gist.plain(item.text), 50)}"' for _, item in leaving[:3])
    advice = gone and f"To make room in {MEMORY}/, this gave way, and is still in the vault: {gone}"
    return Pinned(edit.append_item(path, line, remark=remark), advice)


def _to_give_way(
    edit: VaultEdit, wanted: str, size: int, vital: bool
) -> list[tuple[str, Item]] | None:
    """None where there can be no room. What the user wrote by hand never gives way."""
    spent = Counter({path: len(edit.note(path).body) for path in start_files(edit)}) + Counter(
        {wanted: size}
    )
    if spent.total() <= MEMORY_BUDGET:
        return []
    shares = Counter[str]()
    for role, share in _SHARES.items():
        shares[f"{MEMORY}/{edit.vault.settings.roles[role]}"] += int(share * MEMORY_BUDGET)
    uses, leaving = Usage(edit.vault.root).counts(), []
    queues = {path: _least_valuable_first(edit, path, uses, even_vital=vital) for path in shares}
    while spent.total() > MEMORY_BUDGET:
        able = [p for p, queue in queues.items() if queue and (p == wanted or spent[p] > shares[p])]
        if not able:
            return None
        path = max(able, key=lambda path: spent[path] - shares[path])
        item = queues[path].pop(0)
        spent[path] -= len(item.text) + len(str(item.remark)) + _ITEM_OVERHEAD
        leaving.append((path, item))
    return leaving


def _least_valuable_first(
    edit: VaultEdit, path: str, uses: dict[str, int], *, even_vital: bool
) -> list[Item]:
    ranked = []
    note = edit.note(path)
    governed = neutral_end(note.text) or len(note.text)
    for item in note.items:
        is_ours = is_made_by_akm(item.id) and item.line <= governed
        if is_ours and (even_vital or not is_vital(item.text)):
            body = body_of(edit, item) or Address.of_item(path, item.id)
            is_global = not edit.note(body.path).project
            ranked.append(
                ((is_global, is_vital(item.text), uses.get(str(body), 0), item.line), item)
            )
    return [item for _, item in sorted(ranked, key=lambda each: each[0])]
