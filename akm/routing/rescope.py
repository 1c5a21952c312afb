"""Giving a note or an item another project, audience, origin or topic."""

from akm.errors import AkmError
from akm.guards.proposed import FIELD
from akm.routing import relink
from akm.routing.kinds import PREFERENCE, Kind
from akm.text import gist, markdown
from akm.text.frontmatter import Value, render
from akm.text.remark import Remark, as_topic
from akm.vault import cumulative, items, pins
from akm.vault.audience import Standing
from akm.vault.catalog import Address
from akm.vault.context import project_folder
from akm.vault.edit import VaultEdit
from akm.vault.items import Item
from akm.vault.layers import ARCHIVE, MEMORY, PROJECTS, is_live
from akm.vault.memos import governing_words, kind_of_list
from akm.vault.naming import project_key
from akm.vault.note import Note
from akm.vault.standing import ORIGIN, TOPIC, fields_for, stored_origin

_DOMAINS = Kind("context", "domain").folder


def rescope(edit: VaultEdit, old: Address, standing: Standing) -> Address:
    """Gives a body this standing, and returns where it is afterwards. Its pin and links follow."""
    if is_same(edit.standing(old), standing):
        return old
    note = edit.note(old.path)
    item = note.item(old.item)
    was_pinned = pins.unpin(edit, old, by_hand_too=False)
    if item:
        new = _rescope_item(edit, old, standing)
    else:
        new = _rescope_note(edit, note, standing)
    is_preference = item and _kind_of(note, item) == PREFERENCE
    if (was_pinned or is_preference) and is_live(new.path) and not new.path.startswith(MEMORY):
        pins.pin(edit, new, gist.description(item.text) if item else note.description)
    return new


def is_same(one: Standing, other: Standing) -> bool:
    """Whether two standings are equal, however their projects are spelled."""
    return one[:2] == other[:2] and project_key(one.project) == project_key(other.project)


def set_topic(edit: VaultEdit, address: Address, topic: str) -> None:
    if item := edit.note(address.path).item(address.item):
        edit.amend_remark(address.path, item, topic=as_topic(topic))
    else:
        edit.set_fields(address.path, {TOPIC: as_topic(topic) or None})


def _rescope_note(edit: VaultEdit, note: Note, standing: Standing) -> Address:
    old = Address(note.path)
    fields = fields_for(standing, note.get("akmBy")) | {"akmProject": standing.project or None}
    if standing.origin != edit.standing(old).origin:
        fields[ORIGIN] = standing.origin  # a source or a clipping is from outside unless it says so
    elif note.get(ORIGIN):
        del fields[ORIGIN]
    remark = edit.index.remove(note.path)
    if standing.origin != edit.standing(old).origin:
        remark = None
    edit.set_fields(note.path, {k: v for k, v in fields.items() if v != note.header.fields.get(k)})
    edit.list_in_index(note.path, remark)
    new = Address(_path_for(edit, note, standing.project))
    if new != old:
        links = relink.linking_to(edit, old)
        edit.move(old.path, new.path)
        relink.repoint(edit, links, old, new)
        relink.rebase(edit, old.path, new.path)
    return new


def _path_for(edit: VaultEdit, note: Note, project: str) -> str:
    """A project's context is in the project's folder, which would otherwise name the old one."""
    is_moving = project_key(project) != project_key(note.project)
    if not is_moving or not note.path.startswith((f"{PROJECTS}/", f"{_DOMAINS}/")):
        return note.path
    folder = project_folder(edit.vault, project) if project else _DOMAINS
    path = f"{folder}/{note.stem}.md"
    if path != note.path and edit.exists(path):
        raise AkmError("exists", f"{path} exists already; nothing was changed. Rename one of them.")
    return path


def _rescope_item(edit: VaultEdit, old: Address, standing: Standing) -> Address:
    note = edit.note(old.path)
    item = note.item(old.item)
    assert item is not None
    remark = item.remark._replace(
        date=item.remark.date or note.get("date created")[:10] or edit.today,
        origin=stored_origin(standing.origin, item.remark.by),
    )
    whole = edit.standing(Address(old.path))
    stays = is_same(whole._replace(origin=standing.origin), standing)
    if stays and not (old.path.startswith(MEMORY) and standing.origin == "outside"):
        edit.write(old.path, items.with_remark(edit.text(old.path), item, remark))
        if edit.standing(old).origin == standing.origin:
            return old
    is_archived = note.path.startswith(ARCHIVE)
    if stays or (kind_of_list(note) is None and not is_archived):
        raise AkmError(
            "usage",
            f"{old} is a part of its note, and goes with it. Name the whole note: {note.stem}",
        )
    links = relink.linking_to(edit, old)
    text = _with_what_governs(note, item)
    edit.revise(old.path, items.without_item(edit.text(old.path), item))
    edit.catalog.remove_body(old.path, item.id)
    if is_archived:
        new = _put_in_archive(edit, note, text, remark, standing)
    else:
        new = _put(edit, text, _kind_of(note, item), remark, standing)
    relink.repoint(edit, links, old, new)
    _carry_guards(edit, old, new)
    return new


def _put(edit: VaultEdit, text: str, kind: str, remark: Remark, standing: Standing) -> Address:
    """Adds an item to the list for its kind and standing. A fact of no project becomes a note."""
    if standing.project:
        path = cumulative.project_note(edit, standing.project, standing.audience)
        remark = remark._replace(kind="" if kind == "fact" else kind)
    elif kind == PREFERENCE:
        path = cumulative.own_note(edit, standing.audience)
        remark = remark._replace(kind="")
    elif kind == "rule":
        path = cumulative.rules_note(edit, standing.audience)
        remark = remark._replace(kind="")
    else:
        return _as_note(edit, text, remark, standing)
    return edit.append_item(path, text, standing.project, remark=remark._replace(pinned=False))


def _put_in_archive(
    edit: VaultEdit, note: Note, text: str, remark: Remark, standing: Standing
) -> Address:
    path = cumulative.sister_of(edit, note.path, standing.audience)
    if not edit.exists(path):
        edit.create(path, note.text[: note.header.end])
        edit.set_fields(path, fields_for(standing._replace(origin="user"), ""))
    return edit.append_item(path, text, remark=remark)


def _as_note(edit: VaultEdit, text: str, remark: Remark, standing: Standing) -> Address:
    own: dict[str, Value] = {
        "date created": remark.date,
        "akmBy": remark.by or None,
        "akmWhen": remark.cue or None,
        TOPIC: remark.topic or None,
    }
    fields = edit.fields(gist.description(text), "context", "unverified") | own
    path = edit.new_path(_DOMAINS, gist.title(text))
    edit.create(path, f"{render(fields | fields_for(standing, remark.by))}\n{text}\n")
    return Address(path)


def _kind_of(note: Note, item: Item) -> str:
    return item.remark.kind or kind_of_list(note) or "fact"


def _with_what_governs(note: Note, item: Item) -> str:
    """An item that stood under `Never:` must say so in its new place."""
    blocks = markdown.blocks(note.body, note.body_line)
    block = next(block for block in blocks if block.line == item.line)
    return governing_words(note, block) + item.text


def _carry_guards(edit: VaultEdit, old: Address, new: Address) -> None:
    """An item's guards are lines in the header of its note."""
    lines = edit.note(old.path).get_list(FIELD)
    own = [line for line in lines if line.startswith(f"{old.anchor} ")]
    if not own:
        return
    edit.set_fields(old.path, {FIELD: [line for line in lines if line not in own] or None})
    moved = [(new.anchor + line.removeprefix(old.anchor)).strip() for line in own]
    edit.set_fields(new.path, {FIELD: [*edit.note(new.path).get_list(FIELD), *moved]})
