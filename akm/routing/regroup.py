"""`akm mv` with `--project`, `--global`, `--audience`, `--approve` or `--topic`, on one note or a folder."""

from dataclasses import dataclass

from akm.changes.transaction import Consent, Receipt
from akm.display import counted
from akm.errors import AkmError, RefusedError
from akm.guards.approved import approved_guards, put_in_force
from akm.guards.proposed import guards_of
from akm.routing.archive import Follow, find_body
from akm.routing.authority import refuse_unless_may_retire
from akm.routing.move import Moved
from akm.routing.rescope import is_same, rescope, set_topic
from akm.routing.standing import parse_audience
from akm.routing.supersede import accept_proposal
from akm.secrets import refuse_secrets
from akm.vault import pins
from akm.vault.audience import Standing, covers
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import MEMORY, PROJECTS
from akm.vault.memos import kind_of_list, memos_in
from akm.vault.naming import project_key
from akm.vault.project_names import refuse_a_slip
from akm.vault.vault import Vault
from akm.vault.waiting import REPLACES


@dataclass(frozen=True)
class Wish:
    """What is None stays as it is. An empty `project` stands for all projects."""

    project: str | None = None
    audience: str | None = None
    approve: bool = False
    topic: str | None = None

    def applied_to(self, old: Standing) -> Standing:
        return Standing(
            "user" if self.approve else old.origin,
            old.audience if self.audience is None else self.audience,
            old.project if self.project is None else self.project,
        )


def regroup(
    vault: Vault, reference: str, wish: Wish, consent: Consent, follow: Follow
) -> tuple[Moved, Receipt]:
    refuse_secrets("the options", wish.project, wish.topic)
    if wish.project:
        refuse_a_slip(vault, wish.project)
    if wish.audience is not None:
        wish = Wish(wish.project, parse_audience(wish.audience), wish.approve, wish.topic)

    def plan(edit: VaultEdit) -> Moved:
        bodies, left = _bodies_named(edit, reference, wish)
        places = [regroup_one(edit, body, wish) for body in bodies]
        follow(edit)
        advice = left + [line for place in places for line in _pins_by_hand(edit, place)]
        if len(places) == 1:
            return Moved(places[0].path, places[0].item, advice)
        return Moved(
            reference, None, [f"That is {counted(len(places), 'note')} or items.", *advice]
        )

    return edit_vault(vault, consent, plan, outside=True)


def regroup_one(edit: VaultEdit, body: Address, wish: Wish) -> Address:
    """Carries a wish out on one body, if the vault's listener may. Returns where it is afterwards."""
    old = edit.standing(body)
    new = wish.applied_to(old)
    is_raised = new.origin != old.origin or not covers(old.audience, new.audience)
    if is_raised and not edit.vault.listener.is_user:
        raise RefusedError(
            "user-only",
            "Only the user approves a note or widens its audience. "
            "Ask them to run this in a terminal of their own.",
        )
    if wish.approve and edit.note(body.path).get(REPLACES):
        routed = accept_proposal(edit, body.path)
        body = Address.of_item(routed.path or "", routed.item)
        old = edit.standing(body)
        new = wish.applied_to(old)
    if not is_same(old, new):
        refuse_unless_may_retire(edit, body)
        former, body = body, rescope(edit, body, new)
        follow_guards(edit, former, body)
        edit.log(_in_words(old, new), body)
    if wish.topic is not None:
        set_topic(edit, body, wish.topic)
        edit.changes.summary = edit.changes.summary or f"Set the topic of {body}"
    return body


def _bodies_named(edit: VaultEdit, reference: str, wish: Wish) -> tuple[list[Address], list[str]]:
    """Finds the bodies in a note or a folder, and names the lines that cannot move."""
    folder = reference.replace("\\", "/").removeprefix(f"{edit.vault.root.as_posix()}/").strip("/")
    inside = [note.path for note in edit.catalog.notes() if note.path.startswith(f"{folder}/")]
    named = [Address(path) for path in inside] or [find_body(edit, reference)]
    if wish.topic is not None and inside:
        raise AkmError("usage", "A topic is for one note. Name a note, not a folder.")
    bodies: list[Address] = []
    left = []
    for address in named:
        if address.item or not _moves_by_item(edit, address, wish):
            bodies.append(address)
            continue
        memos = [memo for memo, _ in memos_in(edit.note(address.path)) if memo.kind != "pin"]
        bodies += [Address.of_item(memo.path, memo.item) for memo in memos if memo.item]
        if by_hand := [memo for memo in memos if not memo.item]:
            left.append(
                f"{counted(len(by_hand), 'line')} of {address.path} stayed, from line "
                f"{by_hand[0].line}: end each in an id of your own, such as ^diet, to move it."
            )
    return bodies, left


def _moves_by_item(edit: VaultEdit, address: Address, wish: Wish) -> bool:
    """A list that akm adds to stays as it is for what is saved later, so its items move instead."""
    note = edit.note(address.path)
    if note.path.startswith(MEMORY):
        return True
    is_one_text = kind_of_list(note) is None or edit.standing(address).origin != "user"
    if is_one_text or wish.topic is not None:
        return False
    is_projects_own = note.path.rpartition("/")[0] == PROJECTS and wish.project is not None
    memos = [memo for memo, _ in memos_in(note)]
    return is_projects_own or all(memo.item for memo in memos)


def follow_guards(edit: VaultEdit, old: Address, new: Address) -> None:
    """What the user approved stays in force, and is told to the note's new audience alone."""
    guards = approved_guards(edit.vault.root, edit.changes)
    now = {
        (g["effect"], g["kind"], g["pattern"], g["text"]): g for g in guards_of(edit.note(new.path))
    }
    followed = []
    for guard in guards:
        is_its = str(old) in (guard["note"], guard["note"].partition("#")[0])
        key = (guard["effect"], guard["kind"], guard["pattern"], guard["text"])
        if is_its and key in now and edit.vault.listener.is_user:
            followed.append(now[key])
        elif is_its:
            followed.append(guard | {"audience": edit.standing(new).audience})
        else:
            followed.append(guard)
    if followed != guards:
        put_in_force(edit.changes, edit.vault.root, followed)


def _pins_by_hand(edit: VaultEdit, body: Address) -> list[str]:
    if not edit.standing(body).is_kept:
        return []
    return [
        f"{path}:{item.line} is your own line on it, in a file that every runtime can read."
        for path, item in pins.pins_of(edit, body)
    ]


def _in_words(old: Standing, new: Standing) -> str:
    words = []
    if new.origin != old.origin:
        words.append("approved")
    if new.audience != old.audience:
        words.append(f"now for {new.audience}")
    if project_key(new.project) != project_key(old.project):
        words.append(f"now in {new.project or 'all projects'}")
    sentence = ", ".join(words)
    return sentence[:1].upper() + sentence[1:]
