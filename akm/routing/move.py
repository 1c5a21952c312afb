"""`akm mv`: rename, refile or pin a note or an item. A refiling teaches the router."""

import re
from dataclasses import dataclass, replace

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.routing import relink
from akm.routing.archive import Follow, find_body, refuse_start_file, retire
from akm.routing.authority import refuse_unless_may_retire
from akm.routing.decide import Decision, settled
from akm.routing.examples import keep_example
from akm.routing.filing import KEPT_BY_AN_ITEM, Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import PREFERENCE, Kind, parse_kind
from akm.routing.request import Request
from akm.secrets import refuse_secrets
from akm.text import gist
from akm.text.decoding import fold
from akm.text.frontmatter import Value
from akm.text.remark import Remark
from akm.validation.repair import header_repairs
from akm.vault import items, pins
from akm.vault.audience import covers
from akm.vault.catalog import Address
from akm.vault.context import project_folder
from akm.vault.cumulative import rules_note
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import ARCHIVE, INBOX, LAYER_OF_TYPE, MEMORY, NOTE_SCHEMA, is_live, top_folder
from akm.vault.naming import safe_name
from akm.vault.note import Note, source_hash
from akm.vault.standing import ORIGIN, TOPIC, audience_in, standing_of
from akm.vault.vault import Vault

_UNPINNED = (
    "It has no pin now. The brief and recall still read it where it is; `akm archive` retires it."
)


@dataclass(frozen=True)
class Moved:
    path: str
    item: str | None
    advice: list[str]


def move(
    vault: Vault,
    reference: str,
    consent: Consent,
    *,
    name: str | None,
    as_: str | None,
    pin: bool,
    follow: Follow | None = None,
) -> tuple[Moved, Receipt]:
    if not (name or as_ or pin):
        raise AkmError(
            "usage",
            "Say what to do: give a new name, --as, --pin, --project, --global, --audience, "
            "--approve or --topic.",
        )
    refuse_secrets("the name", name)
    kind = parse_kind(as_) if as_ else None

    def plan(edit: VaultEdit) -> Moved:
        old = find_body(edit, reference)
        if kind and not old.path.startswith(INBOX):
            refuse_unless_may_retire(edit, old)
        moved = move_one(edit, old, name=name, kind=kind, pin=pin)
        if follow:
            follow(edit)
        return moved

    return edit_vault(vault, consent, plan, outside=follow is not None)


def unpin(vault: Vault, reference: str, consent: Consent) -> tuple[Moved, Receipt]:
    return edit_vault(vault, consent, lambda edit: unpin_one(edit, reference))


def unpin_one(edit: VaultEdit, reference: str) -> Moved:
    body = find_body(edit, reference)
    refuse_unless_may_retire(edit, body)
    if body.path.startswith(MEMORY) and (rule := edit.note(body.path).item(body.item or "")):
        edit.revise(body.path, items.without_item(edit.text(body.path), rule))
        body = edit.append_item(rules_note(edit), rule.text, remark=rule.remark)
    elif not pins.unpin(edit, body):
        return Moved(body.path, body.item, ["It had no pin."])
    edit.log("Unpinned", body)
    return Moved(body.path, body.item, [_UNPINNED])


def move_one(
    edit: VaultEdit,
    old: Address,
    *,
    name: str | None = None,
    kind: Kind | None = None,
    pin: bool = False,
) -> Moved:
    note = edit.note(old.path)
    item = note.item(old.item or "")
    text = item.text if item else note.body
    if kind:
        decision = settled(kind, text, "chosen by the user", chosen=True)
        keep_example(edit, text, decision.kind or kind, edit.standing(old))
        if item or top_folder(old.path) == INBOX or _becomes_an_item(note, kind):
            return refile(edit, old, decision, title=name, pin=pin)
        kind = decision.kind
    elif item and name:
        raise AkmError("usage", "An item has no name. Add --as to make it a note of its own.")
    new, advice = _relocate(edit, note, name, kind) if name or kind else (old, [])
    if not (pin or (kind and kind.belongs_in_memory)):
        return Moved(new.path, new.item, advice)
    if top_folder(new.path) in (INBOX, ARCHIVE, MEMORY):
        raise AkmError("usage", f"{new.path} cannot be pinned where it is. Add --as to file it.")
    pinned = pins.pin(edit, new, gist.description(text) if item else note.description)
    if new == old and edit.changes.edits:
        edit.log("Pinned", new)
    return Moved(new.path, new.item, [*advice, *filter(None, [pinned.advice])])


def refile(
    edit: VaultEdit,
    old: Address,
    decision: Decision,
    *,
    title: str | None = None,
    pin: bool = False,
) -> Moved:
    """Take a text out of its place and send it through the gates, as if it were routed anew."""
    note = edit.note(old.path)
    item = note.item(old.item or "")
    refuse_secrets(old.path, item.text if item else note.text)
    holders = [] if item or _is_plain(note) else edit.catalog.holders(note.body)
    audience = standing_of(note).audience
    others = (body for body in holders if body.path != old.path and is_live(body.path))
    twins = [body for body in others if covers(audience_in(edit.note(body.path)), audience)]
    if twins:  # the archive keeps its header
        retire(edit, old, Address(twins[0].path))
        return Moved(
            twins[0].path, twins[0].item, ["Its text was there already, so it went to the archive."]
        )
    had_pointers = pins.pins_of(edit, old)
    if decision.chosen and decision.kind and decision.kind.belongs_in_memory:  # it gets a new one
        for path, pointer in reversed(had_pointers):
            edit.revise(path, items.without_item(edit.text(path), pointer))
        had_pointers = []
    links = relink.linking_to(edit, old)
    if item:
        edit.revise(old.path, items.without_item(edit.text(old.path), item))
        edit.catalog.remove_body(old.path, item.id)
    else:
        edit.delete(old.path)
    text = (
        item.text if item else note.body if _is_plain(note) and note.get("akmLayer") else note.text
    )
    by_hand = not item and not note.get("akmReceived") and top_folder(old.path) == INBOX
    request = Request(text, title=title, pin=pin, project=note.get("akmProject") or None)
    of_the_note = Remark(by=note.get("akmBy"), cue=note.get("akmWhen"), topic=note.get(TOPIC))
    said = item.remark if item else of_the_note
    request = replace(
        request,
        file=old.path if by_hand else None,
        when=said.cue,
        topic=said.topic,
        by=said.by,
        day=said.date,
        standing=standing_of(note, old.item),
    )
    if had_pointers:  # they move with it, so it needs no new one
        request, decision = replace(request, pin=False), replace(decision, chosen=False)
    routed = Filing(edit, request, incoming_note(text), decision).file()
    new = Address.of_item(routed.path or "", routed.item)
    relink.repoint(edit, links, old, new)
    if routed.outcome == "filed":
        relink.rebase(edit, old.path, new.path)
    advice = [] if had_pointers else routed.advice
    return Moved(new.path, new.item, advice + relink.left_behind(edit, links, new))


def _is_plain(note: Note) -> bool:
    """Whether its header has nothing but what akm wrote."""
    generated = note.get("description") in (
        "",
        gist.description(note.body.strip("\n") or note.stem),
    )
    return generated and set(note.header.lines) <= {*NOTE_SCHEMA["required"], *KEPT_BY_AN_ITEM}


def _becomes_an_item(note: Note, kind: Kind) -> bool:
    wanted = kind.variety == PREFERENCE or kind.layer == "operational-memory"
    return (
        wanted and _is_plain(note) and not note.header.problem and not any(i.id for i in note.items)
    )


def _relocate(
    edit: VaultEdit, note: Note, name: str | None, kind: Kind | None
) -> tuple[Address, list[str]]:
    old = Address(note.path)
    refuse_start_file(edit, note.path, "Move")
    folder, stem = note.path.rpartition("/")[0], _stem(edit, name, note.path) if name else note.stem
    fields: dict[str, Value] = {}
    if kind:
        project = note.get("akmProject") if kind.type == "context" else ""
        folder = project_folder(edit.vault, project) if project else kind.folder
        fields = _fields_for(edit, note, kind)
        if kind.layer == "source" and not re.match(r"\d{4}-\d\d-\d\d", stem):
            stem = _stem(edit, f"{edit.today}-{stem}", note.path)
    new = Address(f"{folder}/{stem}.md")
    if new != old and edit.exists(new.path):
        raise AkmError(
            "exists", f"{new.path} exists already; nothing was changed. Give another name."
        )
    if fold(stem) != fold(note.stem):
        others = [alias for alias in note.get_list("aliases") if fold(alias) != fold(stem)]
        fields["aliases"] = [*others, note.stem]
    links = relink.linking_to(edit, old)
    if fields:
        edit.set_fields(note.path, fields)
    if new != old:
        edit.move(old.path, new.path)
        relink.repoint(edit, links, old, new)
        relink.rebase(edit, old.path, new.path)
    edit.log(f"Refiled as {kind.name}" if kind else f"Renamed from {note.stem}", new)
    return new, relink.left_behind(edit, links, new)


def _fields_for(edit: VaultEdit, note: Note, kind: Kind) -> dict[str, Value]:
    fields = header_repairs(note, edit.today)
    fields |= {"akmLayer": LAYER_OF_TYPE[kind.type].name, "akmType": kind.type}
    fields |= {"date modified": edit.today, "akmSourceHash": None}
    if top_folder(note.path) == ARCHIVE:
        fields |= {"trustLevel": "unverified", "akmSupersededBy": None}
    if standing_of(note).origin == "outside":  # its new layer would no longer tell
        fields[ORIGIN] = "outside"
    if kind.layer == "source":
        fields["sourcePath"] = note.get("sourcePath") or "unknown"
        fields["akmSourceHash"] = note.get("akmSourceHash") or source_hash(note.body)
    return fields


def _stem(edit: VaultEdit, name: str, path: str) -> str:
    stem = safe_name(name.removesuffix(".md"), ascii_only=edit.vault.settings.ascii_names)
    if others := [p for p in edit.catalog.by_stem.get(fold(stem), []) if p != path]:
        raise AkmError("exists", f"{others[0]} has that name; nothing was changed. Give another.")
    return stem
