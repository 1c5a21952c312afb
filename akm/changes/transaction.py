"""The path that every writing command takes: lock, plan, approve, apply, commit."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from akm.changes.apply import StaleError, apply, recover
from akm.changes.changeset import ChangeSet, Edit, Told
from akm.changes.gate import screen
from akm.changes.journal import Journal
from akm.errors import AkmError
from akm.text.decoding import Decoded

T = TypeVar("T")

_ATTEMPTS = 4


@dataclass(frozen=True)
class Consent:
    """How the caller wants a change handled. `confirm` gets the questions and the diff."""

    dry_run: bool = False
    yes: bool = False
    confirm: Callable[[list[str], str], bool] | None = None
    overhear: Callable[[list[str]], object] | None = None  # gets the questions of a dry run


@dataclass(frozen=True)
class Receipt:
    """`change` is the id for undo. `uncommitted` says why there is no `commit`."""

    change: str | None = None
    changed: tuple[str, ...] = ()
    commit: str | None = None
    uncommitted: str | None = None
    dry_run: bool = False
    diff: str | None = None


class Store(Protocol):
    """What a transaction needs of a vault."""

    @property
    def root(self) -> Path: ...
    @property
    def journal(self) -> Journal: ...
    def name(self, path: Path) -> str: ...
    def decode(self, path: Path, data: bytes) -> Decoded: ...
    def told_of(self, edit: Edit) -> Told: ...

    def expect_commit(self, paths: list[Path]) -> None: ...

    def commit(self, paths: list[Path], message: str) -> tuple[str | None, str | None]: ...


def transact(
    plan: Callable[[ChangeSet], T],
    consent: Consent,
    vault: Store | None = None,
    *,
    outside: bool = False,
) -> tuple[T, Receipt]:
    """Run `plan` and apply what it planned. It runs again if an editor saves in between.

    A change that may reach `outside` the vault is journalled, whole, in the state folder.
    """
    name = vault.name if vault else str
    journals = [Journal.of_machine()] if outside or vault is None else []
    journals += [vault.journal] if vault else []

    def planned() -> tuple[T, ChangeSet]:
        changes = ChangeSet(vault.decode if vault else None)
        result = plan(changes)
        _refuse_strays(changes, journals[0])
        screen(changes, name, vault.journal.covers if vault else lambda _: False)
        return result, changes

    if consent.dry_run:
        result, changes = planned()
        if consent.overhear and changes.edits:
            consent.overhear(changes.questions)
        changed = _changed(changes, vault)
        return result, Receipt(changed=changed, dry_run=True, diff=_diff(changes, vault))

    for attempts_left in reversed(range(_ATTEMPTS)):
        with _exclusive(journals):
            result, changes = planned()
            if changes.questions and changes.edits and not consent.yes:
                break
            try:
                return result, _apply(changes, journals[0], vault)
            except StaleError:
                if not attempts_left:
                    raise
    _approve(changes, consent, vault)  # with no lock held: a person may take their time
    with _exclusive(journals):
        return result, _apply(changes, journals[0], vault)


def consistently(vault: Store, read: Callable[[], T]) -> T:
    """Read with no lock. If a change landed meanwhile, it may have been seen by half: read again."""
    before = vault.journal.stamp()
    result = read()
    if vault.journal.stamp() != before or vault.journal.is_interrupted():
        with suppress(OSError), _exclusive([vault.journal]):
            return read()
    return result


def recover_quietly(vault: Store) -> None:
    """For readers: roll back what a crash left behind, where they are allowed to write."""
    for journals in ([Journal.of_machine(), vault.journal], [vault.journal]):
        if journals[0].is_interrupted():
            with suppress(OSError), _exclusive(journals):
                pass


@contextmanager
def _exclusive(journals: list[Journal]) -> Iterator[None]:
    with ExitStack() as stack:
        for journal in journals:
            stack.enter_context(journal.lock())
        for journal in journals:
            recover(journal)
        yield


def _approve(changes: ChangeSet, consent: Consent, vault: Store | None) -> None:
    if consent.confirm is None:
        raise AkmError(
            "approval-required",
            "\n".join(changes.questions)
            + "\nNothing was changed. See the diff with --dry-run, and approve it with --yes.",
        )
    if not consent.confirm(changes.questions, _diff(changes, vault)):
        raise AkmError("declined", "Nothing was changed.")


def _refuse_strays(changes: ChangeSet, journal: Journal) -> None:
    for edit in changes.edits:
        if not journal.covers(edit.path):
            raise AkmError(
                "outside-vault",
                f"{edit.path} is outside the vault's notes; nothing was changed. "
                "Replace the link that leads there with a real file or folder.",
            )


def _apply(changes: ChangeSet, journal: Journal, vault: Store | None) -> Receipt:
    edits = changes.edits
    inside = [edit.path for edit in edits if vault and vault.journal.covers(edit.path)]
    if vault and inside:
        vault.expect_commit(inside)
    if edits:
        apply(changes, journal, vault.root if vault else None)
    commit, uncommitted = vault.commit(inside, changes.summary) if vault else (None, None)
    return Receipt(changes.id if edits else None, _changed(changes, vault), commit, uncommitted)


def _changed(changes: ChangeSet, vault: Store | None) -> tuple[str, ...]:
    if vault is None:
        return tuple(str(edit.path) for edit in changes.visible_edits)
    told = (edit for edit in changes.visible_edits if vault.told_of(edit) != "nothing")
    return tuple(vault.name(edit.path) for edit in told)


def _diff(changes: ChangeSet, vault: Store | None) -> str:
    return changes.diff(vault.name, vault.told_of) if vault else changes.diff()
