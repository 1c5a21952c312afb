"""What a reply says of the notes near a new one: those that are alike, and those that disagree."""

import shlex
from dataclasses import replace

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

_COMPARED = 300


def with_neighbours(edit: VaultEdit, routed: Routed, text: str) -> Routed:
    project, path = project_key(routed.project or ""), routed.path or ""
    new = edit.note(path).item(routed.item or "")
    is_ruling = path.startswith((USERS, CONSTRAINTS, MEMORY)) or (new and new.remark.kind)
    conflicts = _conflicts(edit, text, project) if is_ruling else []
    advice = [*routed.advice, *(_other_handoffs(edit, project) if routed.type == "handoff" else [])]
    if conflicts:
        older = shlex.quote(str(Address.of_item(conflicts[0].path, conflicts[0].item)))
        advice.append(
            f"Both stand. If the older is wrong now, the user can run: akm archive {older}"
        )
        conflicts.append(Conflict(path, routed.item, text))
    return replace(
        routed, similar=_similar(edit, text, project), conflicts=conflicts, advice=advice
    )


def _similar(edit: VaultEdit, text: str, project: str) -> list[Similar]:
    """Only what may be replaced: nothing of another project, no source and no safety rule."""
    found = []
    for address, score in similar_to(edit.catalog, text):
        note = edit.note(address.path)
        item = note.item(address.item or "")
        old = item.text if item else note.body
        is_kept = note.layer == "source" or is_vital(old) or (item and item.remark.kind == "pin")
        is_kept = is_kept or edit.vault.listener.share_of(edit.standing(address)) != "text"
        if edit.exists(address.path) and project_key(note.project) == project and not is_kept:
            into = f"akm route TEXT --into {shlex.quote(address.path)}"
            supersedes = f"akm route TEXT --supersedes {shlex.quote(str(address))}"
            found.append(
                Similar(
                    address.path,
                    address.item,
                    score,
                    into,
                    supersedes,
                    gist.shorten(gist.plain(mask(old)), 200),
                )
            )
    return found


def _conflicts(edit: VaultEdit, text: str, project: str) -> list[Conflict]:
    from akm.text.conflicts import disagreement  # its patterns are slow to compile

    memos = fresh_memos(edit.vault, *((PROJECTS,) if project else (USERS, CONSTRAINTS, MEMORY)))
    older = memos.of_kinds(["preference", "rule"], project, _COMPARED)
    return [
        Conflict(memo.path, memo.item, memo.text)
        for memo in older
        if "outside" not in (memo.kind, memo.origin) and disagreement(memo.text, text)
    ][:3]


def _other_handoffs(edit: VaultEdit, project: str) -> list[str]:
    others = fresh_memos(edit.vault, HANDOFFS).of_kinds(["handoff"], project, _COMPARED)
    paths = [
        shlex.quote(memo.path)
        for memo in others
        if memo.kind == "handoff" and memo.status != "done"
    ][:3]
    return [
        f"An earlier handoff is still open. If it is finished: akm agent handoff done {path}"
        for path in paths
    ]
