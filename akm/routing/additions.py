"""`route --into`: adding a text to a note that exists."""

from akm.display import command
from akm.errors import AkmError
from akm.routing.arrival import Arrival
from akm.routing.authority import refuse_a_group
from akm.vault.audience import covers
from akm.vault.catalog import Address
from akm.vault.context import project_notes, user_note
from akm.vault.edit import VaultEdit
from akm.vault.items import neutral_end
from akm.vault.layers import MEMORY, SOURCES, is_live
from akm.vault.note import Note
from akm.vault.standing import audience_in
from akm.vault.template import phrase
from akm.vault.trust import ADDED_SINCE, is_trusted


def add_to_note(text: Arrival) -> Address:
    """Adds a text as an item to the note that `--into` names. A reviewed note is unverified again."""
    edit = text.edit
    path, anchor = edit.catalog.find(text.request.into or "")
    _refuse_unless_it_takes(text, path)
    note = edit.note(path)
    section = _section_for(edit, note, anchor)
    address = edit.append_item(
        path, _in_full(text), note.get("akmProject"), section=section, remark=text.remark
    )
    text.checked(address)
    if is_trusted(note):
        edit.set_fields(path, {"trustLevel": "unverified", ADDED_SINCE: edit.today})
        text.advice.append(f"It is unverified again until: {command('verify', path)}")
    edit.log("Added to", address)
    return address


def _refuse_unless_it_takes(text: Arrival, path: str) -> None:
    """Refuses a note that never changes, or that more listeners hear than may hear the text."""
    edit = text.edit
    is_a_filed_note = path in edit.catalog.listing.notes and is_live(path)
    if not is_a_filed_note or path.startswith((SOURCES, MEMORY)):
        raise AkmError(
            "not-appendable",
            f"{path} takes no additions: sources never change, and memory holds pointers. "
            "Route the text with --as.",
        )
    refuse_a_group(edit, Address(path))
    is_foreign = text.standing.origin == "outside" and not edit.vault.listener.in_group
    if is_foreign and edit.standing(Address(path)).origin != "outside":
        raise AkmError(
            "not-appendable",
            f"This text is from outside, and would read as a part of {path}. "
            "Route it with --as, and without --into.",
        )
    audience = audience_in(edit.note(path))
    if not covers(text.standing.audience, audience):
        raise AkmError(
            "not-appendable",
            f"{path} is for {audience}, and this text only for {text.standing.audience}. "
            "Route it with --as, and without --into.",
        )


def _in_full(text: Arrival) -> str:
    """Joins a text with its header, title, description and source, which an item has no fields for."""
    request = text.request
    whole = request.text if text.incoming.header.lines else text.body
    return "\n".join([whole, *filter(None, [request.title, request.description, request.source])])


def _section_for(edit: VaultEdit, note: Note, named: str) -> str:
    """Chooses the section that takes an addition. A document gets one for additions, and a list none."""
    if named and not named.startswith("^"):
        if note.section(named) is None:
            message = f"{note.path} has no section `{named}`. See `akm show`."
            raise AkmError("note-not-found", message)
        return named
    lists = [user_note(edit.vault), *project_notes(edit.vault, note.get("akmProject"))]
    if note.path in lists or neutral_end(note.text) is None:
        return ""
    return phrase(edit.vault.settings.language, "additions")
