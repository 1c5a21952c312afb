from dataclasses import dataclass
from typing import Annotated, TypedDict

from akm.calling.caller import Caller
from akm.calling.operation import Group, Operation, Reply
from akm.config import env_path, tilde
from akm.display import finding_lines, last_run_line
from akm.drift import schedule
from akm.drift.schedule import SCHEDULERS, Schedule
from akm.findings import failed
from akm.parameters import USER, Parameter

With = Annotated[
    str | None, Parameter(USER, "The scheduler. Default: the best at hand.", choices=SCHEDULERS)
]


class LastRun(TypedDict):
    time: str
    result: str


class WithLastRun(TypedDict):
    """The keys of the daily job's own record that a reply promises."""

    last_run: LastRun | None


@dataclass(frozen=True)
class InstallJob(Operation):
    """Install the daily job, or replace it."""

    with_: With = None
    sync: Annotated[bool, Parameter(USER, "Sync first.")] = False
    import_: Annotated[bool, Parameter(USER, "Stage new native memory in the inbox.")] = False
    corrections: Annotated[
        bool, Parameter(USER, "Scan new transcripts for explicit corrections.")
    ] = False
    blind_test: Annotated[
        bool, Parameter(USER, "Run the blind test monthly. It spends model usage.")
    ] = False

    writers = USER
    result = (Schedule, WithLastRun)

    def run(self, caller: Caller) -> Reply:
        vault = None  # the job follows the default vault, unless one is named
        if caller.vault_folder or env_path("AKM_VAULT"):
            vault = caller.whole_vault.root
        wanted = {
            "sync": self.sync,
            "import": self.import_,
            "corrections": self.corrections,
            "blind-test": self.blind_test,
        }
        extras = [name for name, is_wanted in wanted.items() if is_wanted]
        receipt = schedule.install(self.with_, extras, vault, caller.consent)
        state = schedule.status(None)
        return Reply(_lines(state), state, receipt)


@dataclass(frozen=True)
class RemoveJob(Operation):
    """Remove the daily job."""

    with_: With = None

    writers = USER
    result = (Schedule, WithLastRun)

    def run(self, caller: Caller) -> Reply:
        receipt = schedule.remove(self.with_, caller.consent)
        state = schedule.status(None)
        return Reply(_lines(state), state, receipt)


@dataclass(frozen=True)
class ShowJob(Operation):
    """Show the last real run, and its result."""

    with_: With = None

    result = (Schedule, WithLastRun)

    def run(self, caller: Caller) -> Reply:
        state = schedule.status(self.with_)
        return Reply(_lines(state), state, failed=failed(state.findings))


def _lines(state: Schedule) -> list[str]:
    """Gives the lines that describe the scheduled job, its last run and its findings."""
    return [_describe(state), last_run_line(state.last_run), *finding_lines(state.findings)]


def _describe(state: Schedule) -> str:
    """Says in one sentence what is scheduled, and for which vault."""
    if not state.installed:
        return "Nothing is scheduled."
    sentence = f"Scheduled daily with {state.scheduler}"
    if state.extras:
        sentence += f", with {' and '.join(state.extras)}"
    if state.vault:
        sentence += f", for {tilde(state.vault)}"
    return f"{sentence}."


COMMAND = Group(
    """Audit every day, with the system's own scheduler.

    akm schedule install --sync
    akm schedule status
    """,
    {"install": InstallJob, "remove": RemoveJob, "status": ShowJob},
)
