"""What only the user can widen or approve: proposals, notes from outside, and what an import kept back."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from akm.adapters.skills import follow_moves
from akm.display import command
from akm.errors import AkmError
from akm.review.items import Action, Item, archiving
from akm.routing.archive import find_movable
from akm.routing.regroup import Wish, regroup_one
from akm.text import gist
from akm.vault.audience import MINE, joined
from akm.vault.cache.memos import Memo
from akm.vault.catalog import Catalog
from akm.vault.edit import VaultEdit
from akm.vault.note import Note
from akm.vault.standing import address_in, place_of, standing_of
from akm.vault.waiting import REPLACES, waiting_notes

_PLURALS = {"preference": "preferences", "rule": "rules", "failure": "lessons", "fact": "facts"}


def proposals(catalog: Catalog) -> Iterator[Item]:
    """In no group: each would retire something that the user said."""
    for note, _ in waiting_notes(catalog.vault):
        if not note.get(REPLACES):
            continue
        old = quoted(catalog, note.get(REPLACES))
        writer = note.get("akmBy") or "an agent"
        if standing_of(note).origin == "outside":
            writer += f", with a text from {place_of(note)},"
        replacing = _moving(note.path, "y", "replace it", Wish(approve=True), "--approve")
        yield Item(
            "proposal",
            note.path,
            note.path,
            None,
            note.body,
            f"{writer} wants this to supersede {old}",
            [archiving(note.path, "keep yours, and archive this"), replacing],
            is_urgent=True,
            evidence=[old],
        )


def from_outside(catalog: Catalog, memos: list[Memo]) -> Iterator[Item]:
    """Not the sources, which are meant to stay as they are."""
    for memo in memos:
        if memo.origin != "outside" or memo.layer == "source" or not _has_an_address(memo):
            continue
        note = catalog.vault.read_listed(memo.path)
        is_kept = memo.standing.is_kept
        place = f"{memo.audience}, where others write" if is_kept else _web_or_files(note)
        audience = joined(memo.audience, MINE)
        options = ("--approve", *(("--audience", audience) if is_kept else ()))
        wish = Wish(audience=audience, approve=True)
        yield Item(
            "outside",
            memo.address,
            memo.path,
            memo.item,
            memo.text if memo.item else note.body,
            f"it came from {place}, so your own sessions get none of its words",
            [
                _moving(memo.address, "y", "take it as your word", wish, *options),
                archiving(memo.address),
            ],
            [f"from {place}"],
            suggests_keeping=True,
            evidence=_where_from(note),
        )


def kept_back(catalog: Catalog, memos: list[Memo]) -> Iterator[Item]:
    """What was imported from an assistant. Sharing is never the suggestion."""
    wish = Wish(audience=MINE)
    order = [*_PLURALS]
    for memo in sorted(memos, key=lambda each: [*order, each.kind].index(each.kind)):
        is_imported = memo.imported and memo.origin == "agent" and _has_an_address(memo)
        if not is_imported or not memo.standing.is_kept:
            continue
        sharing = _moving(
            memo.address, "y", "share it with all your runtimes", wish, "--audience", MINE
        )
        whose = f"kept to {memo.audience}"
        yield Item(
            "kept",
            memo.address,
            memo.path,
            memo.item,
            memo.text,
            f"it is from the memory of {memo.audience}, and no other runtime is told",
            [sharing, archiving(memo.address)],
            [whose, f"{_PLURALS.get(memo.kind, 'other notes')} {whose}"],
            suggests_keeping=True,
            evidence=_where_from(catalog.vault.read_listed(memo.path)),
        )


def quoted(catalog: Catalog, link: str) -> str:
    """The text that a link leads to, with its address. Where it leads nowhere, the link itself."""
    with suppress(AkmError):
        address = catalog.find(link)
        note = catalog.vault.read(address.path)
        item = note.item(address.item or "")
        return f'"{gist.shorten(item.text if item else note.description, 200)}" ({address})'
    return link


def _moving(address: str, key: str, label: str, wish: Wish, *options: str) -> Action:
    return Action(key, label, command("mv", address, *options), partial(_move, address, wish))


def _move(address: str, wish: Wish, edit: VaultEdit) -> None:
    body = regroup_one(edit, find_movable(edit, address), wish)
    if edit.note(body.path).layer == "procedure":
        follow_moves(edit)


def _has_an_address(memo: Memo) -> bool:
    """Whether a memo can be moved. A pin cannot, and an addition goes with its document."""
    is_addition = memo.item is not None and memo.layer != "context"
    return not memo.target and not is_addition


def _web_or_files(note: Note) -> str:
    return (
        "a repository's files"
        if not address_in(note) and note.get_list("akmOrigins")
        else place_of(note)
    )


def _where_from(note: Note) -> list[str]:
    return list(
        filter(None, [note.get("sourcePath") or address_in(note), *note.get_list("akmOrigins")])
    )
