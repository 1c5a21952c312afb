from dataclasses import dataclass

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.commands.audit import runtime_table
from akm.config import tilde
from akm.display import counted, finding_lines, last_run_line, table, tally
from akm.drift.status import Status, status
from akm.findings import failed
from akm.learnback.remedies import Repeats, repeats
from akm.review.queue import urgent
from akm.text import gist

_SHOWN = 8


@dataclass(frozen=True)
class ForTheUser:
    repeats: list[Repeats]
    review: int


@dataclass(frozen=True)
class ShowStatus(Operation):
    """Show the health of the vault and the runtimes, on one screen.

    akm status
    """

    result = (Status, ForTheUser)

    def run(self, caller: Caller) -> Reply:
        result = status(caller.config, caller.vault_folder)
        counts = f"{counted(result.notes, 'note')}, {result.inbox} in the inbox, "
        counts += f"{counted(result.open_failures, 'open failure')}"
        errors = [finding for finding in result.findings if finding.severity == "error"]
        waiting = ForTheUser([], 0)
        if result.runtimes or result.notes:
            waiting = ForTheUser(repeats(caller.whole_vault), urgent(caller.vault))
        lines = [
            f"{tilde(result.vault)}: {counts}",
            last_run_line(result.last_run),
            "",
            *runtime_table(result.runtimes),
            *finding_lines(errors[:_SHOWN]),
            tally(result.findings) + (" `akm audit` lists them." if result.findings else ""),
        ]
        if waiting.review:
            lines.append(f"Waiting for you: {counted(waiting.review, 'item')}. See `akm review`.")
        lines += _repeat_lines(waiting.repeats)
        return Reply(lines, (result, waiting), failed=failed(result.findings))


def _repeat_lines(repeated: list[Repeats]) -> list[str]:
    worst = sorted(repeated, key=lambda each: (each.remedy is None, -each.before))[:_SHOWN]
    rows = [
        (gist.shorten(each.text, 50), each.runtime, each.before, each.after, each.link)
        for each in worst
    ]
    advice = (
        ["`akm corrections list` has each remedy."] if any(each.remedy for each in worst) else []
    )
    return (
        [
            "",
            *table(("Had to be repeated", "Runtime", "Before", "Since the fix", "Why"), rows),
            *advice,
        ]
        if rows
        else []
    )


COMMAND = ShowStatus
