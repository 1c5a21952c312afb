"""One run of the program: the options that all commands share, and the printing of replies."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from akm.calling.caller import Caller
from akm.calling.identity import Identity
from akm.calling.operation import Operation, Reply
from akm.cli.terminal import RealTerminal, echo
from akm.display import DRY_RUN, diff_lines, style
from akm.parameters import Callers
from akm.replies import dumps

if TYPE_CHECKING:
    from akm.changes.transaction import Receipt

DONE = 0
FAILED = 1  # errors were found, or the input was refused
COULD_NOT_RUN = 2
INTERRUPTED = 130


@dataclass
class Session:
    """Collects the shared options, which may stand before or after a command's name."""

    json: bool = False
    vault: Path | None = None
    dry_run: bool = False
    yes: bool = False
    instance: str = ""
    shared: bool = False
    status: int = DONE

    def run(self, operation: Operation, door: Callers) -> None:
        """Runs a command, prints its replies, and keeps the exit status."""
        caller = Caller(
            Identity(door, claimed=self.instance, shared=self.shared),
            RealTerminal(unattended=self.json or door is not Callers.USER),
            vault_folder=self.vault,
            dry_run=self.dry_run,
            yes=self.yes,
        )
        for reply in operation.replies(caller):
            if reply.inconclusive:
                self.status = COULD_NOT_RUN
            elif reply.failed:
                self.status = FAILED
            self._print(reply)

    def _print(self, reply: Reply) -> None:
        """Prints a reply as JSON under `--json`, and else as its lines and what it changed."""
        if self.json:
            click.echo(dumps(reply.as_json()))
            return
        lines = list(reply.lines)
        if reply.receipt:
            lines += _receipt_lines(reply.receipt)
        for line in lines:
            echo(line)


def _receipt_lines(receipt: "Receipt") -> list[str]:
    """Says how to take a change back, or shows its diff if it was a dry run."""
    if receipt.dry_run:
        return [*diff_lines(receipt.diff or ""), DRY_RUN]
    if not receipt.change:
        return []
    lines = []
    if receipt.uncommitted:
        lines.append(f"Not committed: {receipt.uncommitted}.")
    lines.append(style(f"To take it back: akm undo {receipt.change}", dim=True))
    return lines
