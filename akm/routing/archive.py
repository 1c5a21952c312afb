"""Retiring a note or a single item to `90-archive/`, with or without a successor."""

from collections.abc import Callable

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.routing import relink
from akm.routing.authority import refuse_unless_may_retire
from akm.text.frontmatter import Value, render
from akm.validation.repair import header_repairs
from akm.vault import items, pins
from akm.vault.catalog import Address
from akm.vault.context import user_note
from akm.vault.cumulative import sister_of
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.items import Item
from akm.vault.layers import ARCHIVE, LAYERS, MEMORY, top_folder
from akm.vault.note import Note, stem_of
from akm.vault.settings import SETTINGS
from akm.vault.standing import audience_in, fields_for, standing_of, stored_origin
from akm.vault.template import phrase
from akm.vault.vault import Vault

# Plans what must follow a note outside the vault, in the same change.
Follow = Callable[[VaultEdit], None]


def archive(
    vault: Vault, reference: str, consent: Consent, follow: Follow | None = None
) -> tuple[Address, Receipt]:
    def plan(edit: VaultEdit) -> Address:
        old = find_movable(edit, reference)
        refuse_unless_may_retire(edit, old)
        address = retire(edit, old)
        if follow:
            follow(edit)
        return address

    return edit_vault(vault, consent, plan, outside=follow is not None)


def find_movable(edit: VaultEdit, reference: str) -> Address:
    address = edit.catalog.find(reference)
    if address.path not in edit.catalog.listing.notes:
        raise AkmError(
            "not-a-note", f"{address.path} is not a note in a layer; it stays where it is."
        )
    if address.anchor and not edit.note(address.path).item(address.item or ""):
        message = (
            f"{address.path} has no item {address.anchor}. `akm show` prints its items and ids."
        )
        raise AkmError("note-not-found", message)
    return address


def find_body(edit: VaultEdit, reference: str) -> Address:
    """As `find_movable`, but a pointer stands for the body that it points to."""
    address = find_movable(edit, reference)
    item = edit.note(address.path).item(address.item or "")
    body = (
        pins.body_of(edit, item)
        if item and (address.path.startswith(MEMORY) or item.remark.kind == "pin")
        else None
    )
    return (
        find_movable(edit, f"{body.path}#{body.anchor if body.item else ''}") if body else address
    )


def retire(edit: VaultEdit, old: Address, successor: Address | None = None) -> Address:
    """Archive `old` and its pointers. Links to a retired item follow it, or its successor."""
    if top_folder(old.path) == ARCHIVE:
        raise AkmError("archived-already", f"{old.path} is in the archive already.")
    if not edit.standing(old).is_quotable:  # in the archive, its pin would still quote it
        pins.unpin(edit, old, by_hand_too=False)
    for path, item in reversed(pins.pins_of(edit, old)):
        _retire_item(edit, path, item)
    links = relink.linking_to(edit, old)
    if item_to_retire := edit.note(old.path).item(old.item or ""):
        new = _retire_item(edit, old.path, item_to_retire, successor)
        relink.repoint(edit, links, old, successor or new)
    else:
        new = _retire_note(edit, old.path, successor)
        pinning = [path for path in links.links if path.startswith(MEMORY)]
        in_memory = relink.Inbound({path: links.links.pop(path) for path in pinning})
        relink.repoint(edit, in_memory, old, successor or new)
        relink.repoint(edit, links, old, new)
    edit.log("Superseded" if successor else "Archived", new)
    return new


def refuse_start_file(edit: VaultEdit, path: str, verb: str) -> None:
    """The settings name the user's note and the files that take pins, so those stay in place."""
    roles = (f"{MEMORY}/{name}" for name in edit.vault.settings.roles.values())
    if path in (user_note(edit.vault), *roles):
        message = f"{SETTINGS} relies on {path}. {verb} one item of it: {stem_of(path)}#^ID."
        raise AkmError("start-file", message)


def _retire_note(edit: VaultEdit, path: str, successor: Address | None) -> Address:
    note = edit.note(path)
    refuse_start_file(edit, path, "Archive")
    new = f"{ARCHIVE}/{path.partition('/')[2]}"
    if edit.exists(new):
        new = edit.new_path(ARCHIVE, note.stem)
    layer = LAYERS.get(note.layer, LAYERS["action"])  # from the inbox, it has none
    fields: dict[str, Value] = header_repairs(note, edit.today) | {"akmLayer": layer.name}
    if (fields.get("akmType") or note.get("akmType")) not in layer.types:
        fields["akmType"] = layer.types[0]
    if "sourcePath" in layer.required and not note.get("sourcePath"):
        fields["sourcePath"] = "unknown"
    fields |= edit.fields(note.description, layer.types[0], "") if not note.text.strip() else {}
    fields |= {"trustLevel": "deprecated", "date modified": edit.today, "akmReceived": None}
    fields |= {"akmSupersededBy": edit.link(successor)} if successor else {}
    edit.set_fields(path, {k: v for k, v in fields.items() if v != note.header.fields.get(k)})
    edit.move(path, new)
    relink.rebase(edit, path, new)
    return Address(new)


def _retire_item(
    edit: VaultEdit, path: str, item: Item, successor: Address | None = None
) -> Address:
    """Each cumulative note has one note in the archive for the items retired from it."""
    note = edit.note(path)
    standing = standing_of(note, item.id)
    retired = _retired_items(edit, note)
    edit.revise(path, items.without_item(edit.text(path), item))
    if not edit.exists(retired):
        layer = LAYERS.get(note.layer, LAYERS["action"])
        description = phrase(edit.vault.settings.language, "retired", name=note.stem)
        fields = edit.fields(description, layer.types[0], "deprecated")
        fields |= fields_for(standing._replace(origin="user"), "") | {
            "akmProject": note.project or None
        }
        edit.create(retired, render(fields))
    remark = item.remark
    if origin := stored_origin(standing.origin, remark.by):
        remark = remark._replace(date=remark.date or edit.today, origin=origin)
    return edit.append_item(
        retired,
        f"{item.text} → {edit.link(successor)}" if successor else item.text,
        remark=remark,
    )


def _retired_items(edit: VaultEdit, note: Note) -> str:
    """The note in the archive that takes a note's items. It has the same audience."""
    usual = f"{ARCHIVE}/{note.stem}-retired.md"
    return sister_of(edit, usual, audience_in(note)) if edit.exists(usual) else usual
