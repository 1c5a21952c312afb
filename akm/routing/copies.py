"""A text that the vault holds already. It keeps one body, which moves where the new save says so."""

from akm.routing.authority import may_retire
from akm.routing.request import Request
from akm.routing.rescope import is_same, rescope
from akm.vault.audience import ORIGINS, Standing, covers, joined
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.layers import is_live
from akm.vault.memos import kind_of_list
from akm.vault.naming import project_key


def copies_of(edit: VaultEdit, text: str) -> list[Address]:
    """Finds the notes and items that hold this exact text, of those that the caller may hear."""
    holders = edit.catalog.holders(text) if text.strip() else []
    return [Address.of_item(body.path, body.item) for body in holders]


def held_as(
    edit: VaultEdit, copies: list[Address], request: Request, new: Standing
) -> Address | None:
    """The filed copy that serves this save, moved if need be. None where it takes a new body."""
    filed = [copy for copy in copies if is_live(copy.path)]
    filed.sort(key=lambda copy: not _in_one_project(edit.standing(copy), new))
    for copy in filed:
        old = edit.standing(copy)
        if (wanted := _wanted(edit, request, old, new)) is None:
            continue
        if is_same(wanted, old) or not may_retire(edit, copy) or not can_move(edit, copy):
            if _serves(old, new):
                return copy
            continue
        moved = rescope(edit, copy, wanted)
        edit.log("Saved again, with another scope", moved)
        return moved
    return None


def _wanted(edit: VaultEdit, request: Request, old: Standing, new: Standing) -> Standing | None:
    """The standing that the old copy should have now. None where it is another project's fact."""
    is_settled = request.standing is not None  # an import or a move, which asks for no other scope
    if _in_one_project(old, new) or (not old.project and (is_settled or not request.project)):
        project = old.project
    elif not old.project or request.global_:
        project = new.project
    else:
        return None
    origin = max(old.origin, new.origin, key=ORIGINS.index)
    if old.origin == "outside" and not edit.vault.listener.is_user:
        return old  # an agent does not vouch for a text by repeating it
    if new.origin == "outside":
        return old
    audience = new.audience if request.audience else joined(old.audience, new.audience)
    return Standing(origin, audience, project)


def _serves(old: Standing, new: Standing) -> bool:
    """Whether the old copy reaches everyone whom the new text is for, or is from outside."""
    if old.project and not _in_one_project(old, new):
        return False
    return covers(old.audience, new.audience) or old.origin == "outside"


def can_move(edit: VaultEdit, copy: Address) -> bool:
    """An addition stays with its document, and a document stays with its additions."""
    note = edit.note(copy.path)
    if copy.item:
        return kind_of_list(note) is not None
    return not note.header.problem and not any(item.id for item in note.items)


def _in_one_project(one: Standing, other: Standing) -> bool:
    return project_key(one.project) == project_key(other.project)
