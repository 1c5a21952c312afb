"""What a reply says of the notes near a new one: those that are alike, and those that disagree."""

from dataclasses import replace

from akm.display import command
from akm.routing.request import Conflict, Routed, Similar
from akm.search.similar import similar_to
from akm.secrets import mask
from akm.text import gist
from akm.text.safety import is_vital
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.layers import CONSTRAINTS, HANDOFFS, MEMORY, PROJECTS, USERS
from akm.vault.naming import project_key

_COMPARED = 300  # the newest memos of a kind
_NAMED = 3  # of each sort, in a reply
_QUOTED = 200  # characters


def with_neighbours(edit: VaultEdit, routed: Routed, text: str) -> Routed:
    """Adds to a reply the notes that are like the new text, and those that seem to disagree with it."""
    project = project_key(routed.project or "")
    advice = list(routed.advice)
    if routed.type == "handoff":
        advice += _other_handoffs(edit, project)
    conflicts = []
    if _is_ruling(edit, routed.address):
        conflicts = _conflicts(edit, text, project)
    if conflicts:
        older = Address.of_item(conflicts[0].path, conflicts[0].item)
        archiving = command("archive", str(older))
        advice.append(f"Both stand. If the older is wrong now, the user can run: {archiving}")
        conflicts.append(Conflict(routed.address.path, routed.item, text))
    similar = []
    if edit.standing(routed.address).origin != "outside":  # which may join or replace nothing
        similar = _similar(edit, text, project)
    return replace(routed, similar=similar, conflicts=conflicts, advice=advice)


def _is_ruling(edit: VaultEdit, address: Address) -> bool:
    """Tells whether a body is a preference or a rule."""
    if address.path.startswith((USERS, CONSTRAINTS, MEMORY)):
        return True
    item = edit.item(address)
    return bool(item and item.remark.kind)


def _similar(edit: VaultEdit, text: str, project: str) -> list[Similar]:
    """Lists the bodies that say much the same, each with the commands that join or replace it."""
    found = []
    for address, score in similar_to(edit.catalog, text):
        if not _may_be_replaced(edit, address, project):
            continue
        into = command("route", "TEXT", "--into", address.path)
        supersedes = command("route", "TEXT", "--supersedes", str(address))
        quoted = gist.shorten(gist.plain(mask(edit.words_at(address))), _QUOTED)
        found.append(Similar(address.path, address.item, score, into, supersedes, quoted))
    return found


def _may_be_replaced(edit: VaultEdit, address: Address, project: str) -> bool:
    """Tells whether a body is of this project, and is no source, pin, safety rule or outside text."""
    note = edit.note(address.path)
    item = note.item(address.item)
    if not edit.exists(address.path) or project_key(note.project) != project:
        return False
    if note.layer == "source" or (item and item.remark.kind == "pin"):
        return False
    is_quoted = edit.vault.listener.share_of(edit.standing(address)) == "text"
    return is_quoted and not is_vital(edit.words_at(address))


def _conflicts(edit: VaultEdit, text: str, project: str) -> list[Conflict]:
    """Lists the preferences and rules of the same scope that seem to disagree with a text."""
    from akm.text.conflicts import disagreement  # its patterns are slow to compile

    folders = [PROJECTS] if project else [USERS, CONSTRAINTS, MEMORY]
    older = fresh_memos(edit.vault, *folders).of_kinds(["preference", "rule"], project, _COMPARED)
    trusted = [memo for memo in older if "outside" not in (memo.kind, memo.origin)]
    rivals = [memo for memo in trusted if disagreement(memo.text, text)]
    return [Conflict(memo.path, memo.item, memo.text) for memo in rivals[:_NAMED]]


def _other_handoffs(edit: VaultEdit, project: str) -> list[str]:
    """Reminds the caller of the project's earlier handoffs that are still open."""
    others = fresh_memos(edit.vault, HANDOFFS).of_kinds(["handoff"], project, _COMPARED)
    still_open = [memo for memo in others if memo.kind == "handoff" and memo.status != "done"]
    finishing = [command("agent", "handoff", "done", memo.path) for memo in still_open[:_NAMED]]
    return [f"An earlier handoff is still open. If it is finished: {line}" for line in finishing]
