"""What one reflection files, proposes and rejects."""

from collections.abc import Callable
from dataclasses import dataclass, field

from akm.proposals import Proposal
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit

MOST_RETIRED = 3  # by one run, with no review


@dataclass
class Filed:
    """One thing that was done in the vault. `times` counts how often the user said it in this run."""

    action: str  # such as `new`, `replaces` or `again`
    path: str
    item: str | None
    text: str
    project: str | None = None
    quote: str | None = None
    times: int = 1


@dataclass(frozen=True)
class Rejected:
    """A row of a model's answer that had no effect."""

    reason: str
    text: str = ""


class RowRefusedError(Exception):
    """One row of an answer cannot be planned. It may be half planned, so all is planned anew."""

    def __init__(self, row: str, reason: str) -> None:
        self.row = row
        self.reason = reason


@dataclass
class Outcome:
    """One planned change, with what is said about it and what is left for review.

    `refusals` has the reasons for which each row was refused in the earlier tries of this change.
    """

    edit: VaultEdit
    refusals: dict[str, list[str]] = field(default_factory=dict)
    filed: list[Filed] = field(default_factory=list)
    proposed: dict[str, Proposal] = field(default_factory=dict)  # by id
    derived: list[Proposal] = field(default_factory=list)  # review reads these from judgements
    withdrawn: list[Proposal] = field(default_factory=list)
    rejected: list[Rejected] = field(default_factory=list)
    to_store: list[Callable[[], None]] = field(default_factory=list)  # not called in a dry run
    retired: int = 0
    turns_taken: list[tuple[str, float]] = field(default_factory=list)  # their words and times

    def report(self, action: str, address: Address, text: str, quote: str = "") -> None:
        """Reports what was done to a note. A repeat of one that is reported already is counted."""
        for earlier in self.filed:
            if action == "again" and (earlier.path, earlier.item) == (address.path, address.item):
                earlier.times += 1
                return
        project = self.edit.standing(address).project or None
        self.filed.append(Filed(action, address.path, address.item, text, project, quote or None))

    def propose(self, proposal: Proposal) -> None:
        """Leaves a question for review, in the place of an earlier one on the same subject."""
        self.proposed[proposal.id] = proposal

    def withdraw(self, proposal: Proposal) -> None:
        """Takes back a question of this run or an earlier one."""
        self.proposed.pop(proposal.id, None)
        self.withdrawn.append(proposal)

    def reject(self, reason: str, text: str = "") -> None:
        """Reports why a row of an answer had no effect."""
        self.rejected.append(Rejected(reason, text))
