"""Carrying out a review's decisions as one change, which one undo takes back."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from akm.changes.transaction import Consent, Receipt
from akm.display import counted
from akm.errors import AkmError
from akm.progress import track
from akm.review.items import Action, Item
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.vault import Vault


class Decision(NamedTuple):
    item: Item
    action: Action


@dataclass(frozen=True)
class Settled:
    """`to_run` has the commands that a review cannot run itself. `skipped` says what failed, and why."""

    settled: int
    to_run: list[str]
    skipped: list[str]


class _FailedError(Exception):
    def __init__(self, decision: Decision, reason: str) -> None:
        self.decision, self.reason = decision, reason


def settle(vault: Vault, decisions: list[Decision], consent: Consent) -> tuple[Settled, Receipt]:
    """One that fails, say because its note has gone meanwhile, does not cost the others."""
    planned, skipped = [each for each in decisions if each.action.plan], list[str]()

    def plan(edit: VaultEdit) -> None:
        for decision in track(planned, "Settling", least=100):
            try:
                if decision.action.plan:
                    decision.action.plan(edit)
            except AkmError as error:
                raise _FailedError(decision, error.message) from error
        edit.changes.summary = f"Review: settle {counted(len(planned), 'item')}"

    while True:
        try:
            receipt = edit_vault(vault, replace(consent, yes=True), plan, outside=True)[1]
        except _FailedError as failure:  # it may have planned a half, so all is planned anew
            planned.remove(failure.decision)
            skipped.append(f"{failure.decision.action.command}: {failure.reason}")
        else:
            for decision in [] if consent.dry_run else planned:
                if decision.action.afterwards:
                    decision.action.afterwards()
            to_run = [each.action.command for each in decisions if not each.action.plan]
            return Settled(len(planned), to_run, skipped), receipt
