"""What would make the vault more useful: the right pins, verified procedures, compiled sources, no dead weight."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from akm.display import command
from akm.learnback.verify import Judgement, record_verdict
from akm.review.items import Action, Item, Kind, archiving, folder_of
from akm.review.misleading import age_of
from akm.routing.archive import find_movable
from akm.routing.move import move_one, unpin_one
from akm.runtimes import registry
from akm.text.decoding import fold
from akm.vault.cache.memos import Memo
from akm.vault.cache.usage import Usage
from akm.vault.catalog import Catalog
from akm.vault.edit import VaultEdit
from akm.vault.layers import is_live
from akm.vault.note import stem_of
from akm.vault.sources import uncompiled
from akm.vault.trust import ADDED_SINCE, FAILED_ON, PASSED_BY, is_trusted

_IDLE_DAYS = 60
_OFTEN = 8
_CONFIRMED = "The user confirmed that it works as written."


def pins(catalog: Catalog, memos: list[Memo]) -> Iterator[Item]:
    """Only for notes that are read when needed. Preferences, rules and lessons arrive with no pin."""
    uses, pinned = _uses(catalog), _pins(memos)
    for memo in sorted(_documents(memos), key=lambda memo: -uses[memo.path]):
        pin, count = pinned.get(fold(stem_of(memo.path))), uses[memo.path]
        if pin and not count and age_of(pin) > _IDLE_DAYS:
            why = f"every session is pointed to it, and none has read it in {age_of(pin)} days"
            action = Action(
                "y",
                "unpin it",
                command("mv", memo.path, "--unpin"),
                partial(unpin_one, reference=memo.path),
            )
            yield _about(memo, "pin", why, action, "pins that nobody follows")
        elif not pin and count >= _OFTEN and memo.standing.is_quotable:
            action = Action(
                "y", "pin it", command("mv", memo.path, "--pin"), partial(_pin, memo.path)
            )
            yield _about(
                memo,
                "pin",
                f"it was needed {count} times, and no session starts with it",
                action,
                "often needed",
            )


def unused(catalog: Catalog, memos: list[Memo]) -> Iterator[Item]:
    """One with no cue has had little chance, and may be all that the user wants of it in Obsidian."""
    recent = str(date.today() - timedelta(_IDLE_DAYS))
    uses, pinned = _uses(catalog), _pins(memos)
    for memo in sorted(_documents(memos), key=lambda memo: (not memo.cue, memo.date, memo.path)):
        is_idle = (
            not uses[memo.path]
            and age_of(memo) > _IDLE_DAYS
            and fold(stem_of(memo.path)) not in pinned
        )
        # An import keeps the day on which a text was first written, and dates its arrival here.
        if is_idle and catalog.vault.read_listed(memo.path).get("date modified") < recent:
            why = f"no session on this machine has used it, and it is {age_of(memo)} days old"
            item = _about(
                memo, "unused", why, archiving(memo.path), f"by {memo.by}" if memo.by else ""
            )
            yield (
                item
                if memo.cue
                else replace(
                    item, why=f"{why}. It has no cue: see `akm cues`", suggests_keeping=True
                )
            )


def unverified(catalog: Catalog) -> Iterator[Item]:
    uses = _uses(catalog)
    procedures = (
        each.path
        for each in catalog.notes(layer="procedure", deprecated=False)
        if is_live(each.path)
    )
    for note in map(catalog.vault.read_listed, sorted(procedures, key=lambda path: -uses[path])):
        if is_trusted(note) and not note.get(PASSED_BY) and not note.get(FAILED_ON):
            continue
        why = "nobody has checked that it works"
        first = []
        if failed := note.get(FAILED_ON):
            why, first = (
                f"it failed its check on {failed}",
                [Action("o", "see what must change", command("learn", "list"))],
            )
        elif added := note.get(ADDED_SINCE):
            why = f"it was added to on {added}, after its last verification"
        elif is_trusted(note):
            why = f"only {note.get(PASSED_BY)} has passed it"
        passing = Action(
            "y",
            "it works as written",
            command("verify", note.path, "--verdict", "pass", "--evidence", _CONFIRMED),
            partial(record_verdict, reference=note.path, judgement=Judgement("pass", _CONFIRMED)),
        )
        subject = f"{note.path} {failed or note.get('date modified')}"
        yield Item(
            "unverified",
            subject,
            note.path,
            None,
            note.body,
            why,
            [*first, passing, archiving(note.path)],
            [folder_of(note.path)],
        )


def waiting_sources(catalog: Catalog) -> Iterator[Item]:
    able = [runtime for runtime in registry.all_runtimes() if runtime.asking]
    runtime = next((each for each in able if each.is_present()), able[0])
    for source in reversed(uncompiled(catalog)):
        drafting = Action(
            "y",
            f"have {runtime.title} draft notes",
            command("compile", source.path, "--ask", runtime.label),
        )
        why = "no knowledge rests on this source, and sessions are never given its text"
        yield Item(
            "uncompiled",
            source.path,
            source.path,
            None,
            source.description,
            why,
            [drafting, archiving(source.path)],
            [folder_of(source.path)],
        )


def _documents(memos: list[Memo]) -> Iterator[Memo]:
    whole = (memo for memo in memos if not memo.line and not memo.item and memo.layer != "output")
    return (
        memo for memo in whole if memo.kind == "note" or (memo.kind == "fact" and not memo.project)
    )


def _pins(memos: list[Memo]) -> dict[str, Memo]:
    return {memo.target.partition("#")[0]: memo for memo in memos if memo.kind == "pin"}


def _uses(catalog: Catalog) -> Counter[str]:
    """By note, with those of its items."""
    uses = Counter[str]()
    for address, count in Usage(catalog.vault.root).counts().items():
        uses[address.partition("#^")[0]] += count
    return uses


def _about(memo: Memo, kind: Kind, why: str, action: Action, group: str) -> Item:
    return Item(
        kind,
        memo.path,
        memo.path,
        None,
        memo.text,
        why,
        [action],
        [folder_of(memo.path), *filter(None, [group])],
    )


def _pin(path: str, edit: VaultEdit) -> None:
    move_one(edit, find_movable(edit, path), pin=True)
