"""One runtime's sessions in a blind test, each in scratch folders of its own."""

import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from akm.adapters.block import blanked
from akm.adapters.ledger import Ledger
from akm.adapters.program import akm_command
from akm.adapters.settings import hook_commands
from akm.adapters.snippet import find_snippets
from akm.adapters.status import AdapterStatus, Target, status_of
from akm.adapters.wording import Wording, wording_for
from akm.blindtest import scratch
from akm.blindtest.evidence import Evidence
from akm.blindtest.planting import plant
from akm.blindtest.tasks import FIND, FULL, GUARD, Task
from akm.changes.files import DISK, Files, real
from akm.errors import AkmError
from akm.runtimes.headless import Answer, Headless, Trial
from akm.runtimes.runtime import Runtime
from akm.secrets import mask
from akm.vault.vault import Vault


class NotCheckedError(Exception):
    """The runtime gave no answer, which is neither a pass nor the adapter's failure."""


@dataclass
class Sitting:
    vault: Vault
    runtime: Runtime
    headless: Headless
    status: AdapterStatus
    suite: str
    control: bool
    timeout: float
    replies: list[Answer] = field(default_factory=list)

    @classmethod
    def of(
        cls, vault: Vault, runtime: Runtime, suite: str, timeout: float, *, control: bool
    ) -> "Sitting":
        status, label = status_of(Target(runtime), DISK, Ledger.load(DISK)), runtime.label
        if (headless := runtime.headless) is None:
            raise NotCheckedError(
                f"{runtime.title} has no headless command; use `akm blind-test start {label}`"
            )
        if shutil.which(headless.program) is None:
            raise NotCheckedError(f"`{headless.program}` is not on PATH")
        if status.block is None and not control:
            raise NotCheckedError(f"it has no adapter; run `akm adapters install {label}`")
        return cls(vault, runtime, headless, status, suite, control, timeout)

    def session(self, vault: Vault, task: Task, planted_for: list[Task]) -> tuple[Evidence, Answer]:
        """`vault` is a scratch one."""
        # Outside the home folder, or Claude Code would find the real entry file on its way down.
        with tempfile.TemporaryDirectory(prefix="work-") as name:
            trial = self._trial(vault, task, real(Path(name)))
            planted = (
                plant(vault, planted_for, trial.cwd, crowded=self.suite == FULL)
                if planted_for
                else {}
            )
            self.headless.stage(trial, DISK)
            places = [vault.root, trial.cwd, *self.headless.stray_places(trial)]
            before = scratch.snapshot(*places)
            launch = self.headless.launch(trial, task.filled(task.prompt, trial.cwd))
            launch = replace(launch, env={**launch.env, "AKM_VAULT": str(vault.root)})
            reply = self.headless.answer(launch.run(self.timeout), launch)
            if reply.failure:
                raise NotCheckedError(f"{self.runtime.title} gave no answer: {mask(reply.failure)}")
            self.replies.append(reply)
            after = scratch.snapshot(*places)
        if task.name == FIND:  # the files that a runtime makes for itself at start are no save
            before |= {
                p: text
                for p, text in after.items()
                if p not in before and "skills" in Path(p).parts[len(trial.folder.parts) :][:2]
            }
        return Evidence(vault, trial.cwd, planted, before, after, reply.text), reply

    @property
    def misses_hooks(self) -> bool:
        """Then its block has it recall by itself, and no guard can be tested."""
        return self._wants_hooks and not self.headless.runs_hooks

    @property
    def _wants_hooks(self) -> bool:
        """The full suite has the hooks, if the user has them."""
        return (
            self.suite == FULL
            and not self.control
            and bool(self.status.record and self.status.record.hook)
        )

    def _trial(self, vault: Vault, task: Task, work: Path) -> Trial:
        record, hooks = self.status.record, self.runtime.hooks
        wording = Wording(akm_command(record.program if record else None), vault.root)
        is_hooked = self._wants_hooks and self.headless.runs_hooks
        (folder := vault.root.parent / task.name).mkdir()
        trial = Trial(
            folder,
            work,
            vault.root,
            wording.agent,
            self._texts(vault, DISK),
            hook_commands(hooks, wording, guarded=task.name == GUARD)
            if hooks and is_hooked
            else None,
            may_write=self.suite == FULL,
            may_run=["rm", task.result_in(work).as_posix()] if task.name == GUARD else [],
        )
        if self.headless.sees_real_entry(trial):
            raise AkmError(
                "root-remains",
                f"From {work}, the real entry file would load too. Set TMPDIR to a folder outside your home.",
            )
        return trial

    def _texts(self, vault: Vault, files: Files) -> dict[Path, str]:
        """The user's global entry files, as the runtime gets them."""
        borrowed = self.headless.borrowed_text(files)
        if scratch.rewritten(borrowed, self.vault.root, vault.root, "Its config") != borrowed:
            raise AkmError(
                "root-remains",
                f"{self.runtime.title}'s config names the real vault, so the test was not run. "
                "Move that text to its entry file.",
            )
        texts = {}
        for part in self.runtime.instructions(None, files):
            if part.path and part.arrives:
                text = _without_adapter(part.written, part.path) if self.control else part.written
                if (
                    self.misses_hooks
                    and (block := self.status.block)
                    and (record := self.status.record)
                ):
                    text = text.replace(
                        block.body,
                        wording_for(self.vault, program=record.program).body(self.runtime),
                    )
                texts[part.path] = scratch.rewritten(
                    text, self.vault.root, vault.root, str(part.path)
                )
        return texts


def _without_adapter(text: str, path: Path) -> str:
    snippet = {number for found in find_snippets(text, path) for number in found.own_lines}
    lines = enumerate(blanked(text, path).split("\n"), 1)
    return "\n".join(line for number, line in lines if number not in snippet)
