"""What changes in a body when its text is saved a second time."""

from akm.routing.arrival import Arrival
from akm.routing.cues import set_cue
from akm.routing.neighbours import nearness
from akm.routing.rescope import set_topic
from akm.vault import items
from akm.vault.catalog import Address
from akm.vault.chronology import SAID_AGAIN
from akm.vault.edit import VaultEdit
from akm.vault.items import Item

_COMPARED = 200  # the newest items of a list


def renew(text: Arrival, address: Address) -> None:
    """Gives a body the new cue and topic, and brings it back into force. A group chat changes nothing."""
    edit = text.edit
    if edit.vault.listener.in_group:
        return
    if text.decision.chosen and not text.request.imported:
        _reopen(edit, address)
        _make_latest(edit, address)
    if text.request.when:
        set_cue(edit, address, text.cue)
    if text.request.topic:
        set_topic(edit, address, text.topic)


def _reopen(edit: VaultEdit, address: Address) -> None:
    """Opens a handoff again that was marked as done."""
    note = edit.note(address.path)
    if note.get("akmType") == "handoff" and note.get("akmStatus") == "done":
        edit.set_fields(note.path, {"akmStatus": None, "date modified": edit.today})
        edit.log("Reopened a handoff", address)


def _make_latest(edit: VaultEdit, address: Address) -> None:
    """Moves an item to the end of its list and dates it anew, since a later one may have replaced it."""
    note = edit.note(address.path)
    item = note.item(address.item)
    if item is None or not edit.vault.listener.may_retire(edit.standing(address)):
        return
    later = [each for each in note.items if each.line > item.line][-_COMPARED:]
    is_under_a_heading = item.line > (items.neutral_end(note.text) or item.line)
    if is_under_a_heading or not later:
        return
    is_from_today = item.remark.date == edit.today
    if is_from_today and not any(_are_near(item, each) for each in later):
        return  # a batch that is run twice changes nothing
    text = items.without_item(edit.text(note.path), item)
    remark = item.remark._replace(date=edit.today)
    text = items.with_item(text, item.text, item.id or "", items.neutral_end(text), remark)
    edit.revise(note.path, text)
    edit.log(SAID_AGAIN, address)


def _are_near(one: Item, other: Item) -> bool:
    """Tells whether two items share many of their words, or of their cues."""
    return nearness(one.text, one.remark.cue, other.text, other.remark.cue) > 0
