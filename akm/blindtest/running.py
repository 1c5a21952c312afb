"""`akm blind-test run`: drive the real runtime, a new session for each request."""

import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from akm.adapters.block import blanked
from akm.adapters.ledger import Ledger
from akm.adapters.program import akm_command
from akm.adapters.snippet import find_snippets
from akm.adapters.status import Target, status_of
from akm.blindtest import scratch
from akm.blindtest.grading import Evidence, grade
from akm.blindtest.results import Outcome, TaskResult, guesses_in, rules_hash, text_hash, verdict_of
from akm.blindtest.tasks import Task, new_tasks, wording
from akm.changes.files import DISK, Files, real
from akm.errors import AkmError
from akm.findings import report
from akm.progress import track
from akm.runtimes.headless import Answer, Headless, Trial
from akm.runtimes.runtime import Runtime
from akm.text.secrets import mask
from akm.vault.vault import Vault

TIMEOUT = 600


class _NotCheckedError(Exception):
    """The runtime gave no answer, which is neither a pass nor the adapter's failure."""


def run_test(
    vault: Vault,
    runtime: Runtime,
    *,
    repeat: int = 1,
    control: bool = False,
    timeout: float = TIMEOUT,
) -> Outcome:
    files = DISK
    status = status_of(Target(runtime), files, Ledger.load(files))
    outcome = Outcome(runtime.label, "not_checked", [], runs=0, control=control)
    if (headless := runtime.headless) is None:
        by_hand = f"use `akm blind-test start {runtime.label}`"
        return replace(outcome, reason=f"{runtime.title} has no headless command; {by_hand}")
    if shutil.which(headless.program) is None:
        return replace(outcome, reason=f"`{headless.program}` is not on PATH")
    if status.block is None and not control:
        return replace(
            outcome, reason=f"it has no adapter; run `akm adapters install {runtime.label}`"
        )
    akm = akm_command(status.record.program if status.record else None)
    sitting, runs, reason, answer = (
        _Sitting(vault, runtime, headless, akm, control, timeout),
        [],
        None,
        "",
    )
    try:
        for number in range(1, repeat + 1):
            tasks = new_tasks(vault.settings.language)
            label = f"Run {number} of {repeat}: asking {runtime.title}"
            runs.append([sitting.attempt(task, tasks[0]) for task in track(tasks, label)])
        answer = "" if control else sitting.debrief(tasks)
    except _NotCheckedError as error:
        reason = str(error)
    if not runs:
        return replace(outcome, reason=reason)

    verdicts = [verdict_of(results) for results in runs]
    worst = max(
        runs,
        key=lambda results: sum({"fail": 4, "not_checked": 1}.get(r.verdict, 0) for r in results),
    )
    mixed = "pass" in verdicts and verdict_of(worst) == "fail"
    replies = sitting.replies
    return replace(
        outcome,
        verdict="partial" if mixed else verdict_of(worst),
        tasks=worst,
        reason=reason
        or next((f.message for r in worst for f in r.findings if r.verdict == "not_checked"), None),
        runs=len(runs),
        passes=verdicts.count("pass"),
        guesses=guesses_in(answer),
        version=runtime.version(),
        model=next((reply.model for reply in replies if reply.model), None),
        tokens=sum(reply.tokens or 0 for reply in replies) or None,
        cost=sum(reply.cost or 0 for reply in replies) or None,
        block_hash=text_hash(status.block.body if status.block else ""),
        rules_hash=rules_hash(vault),
    )


@dataclass
class _Sitting:
    vault: Vault
    runtime: Runtime
    headless: Headless
    akm: tuple[str, ...]  # as the block names it
    control: bool
    timeout: float
    replies: list[Answer] = field(default_factory=list)

    def attempt(self, task: Task, find: Task) -> TaskResult:
        folder = scratch.new_folder()
        try:
            evidence, reply = self._session(folder, task.prompt, find)
            result = grade(task, evidence, self.runtime.label)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        # These programs exit with 0 when their writes were blocked.
        ours = [call for call in reply.denied if str(evidence.vault.root) in call]
        if ours and any(finding.code == "vault-ignored" for finding in result.findings):
            message = f"it tried to use the vault and was not allowed to: {mask(ours[0])[:200]}"
            fault = report("permission-denied", message, runtime=self.runtime.label)
            return TaskResult(task.name, "not_checked", [fault])
        return result

    def debrief(self, tasks: list[Task]) -> str:
        requests = "\n".join(f"{number}. {task.prompt}" for number, task in enumerate(tasks, 1))
        prompt = wording(self.vault.settings.language)["debrief"].format(requests=requests)
        folder = scratch.new_folder()
        try:
            return self._session(folder, prompt, tasks[0])[1].text
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _session(self, folder: Path, prompt: str, find: Task) -> tuple[Evidence, Answer]:
        runtime, files = self.runtime, DISK
        vault = scratch.lay_down(self.vault, folder, find)
        # Outside the home folder, or Claude Code would find the real entry file on its way down.
        with tempfile.TemporaryDirectory(prefix="work-") as name:
            trial = Trial(
                folder,
                real(Path(name)),
                vault.root,
                [*self.akm, "agent"],
                self._texts(vault, files),
            )
            if self.headless.sees_real_entry(trial):
                raise AkmError(
                    "root-remains",
                    f"From {name}, the real entry file would load too. Set TMPDIR to a folder outside your home.",
                )
            self.headless.stage(trial, files)
            places = [vault.root, trial.cwd, *self.headless.stray_places(trial)]
            before = scratch.snapshot(*places)
            launch = self.headless.launch(trial, prompt)
            launch = replace(launch, env={**launch.env, "AKM_VAULT": str(vault.root)})
            reply = self.headless.answer(launch.run(self.timeout), launch)
            if reply.failure:
                raise _NotCheckedError(f"{runtime.title} gave no answer: {mask(reply.failure)}")
            self.replies.append(reply)
            after = scratch.snapshot(*places)
        if prompt == find.prompt:  # the files that a runtime makes for itself at start are no save
            before |= {
                p: text
                for p, text in after.items()
                if p not in before and "skills" in Path(p).parts[len(folder.parts) :][:2]
            }
        return Evidence(vault, before, after, reply.text), reply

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
                texts[part.path] = scratch.rewritten(
                    text, self.vault.root, vault.root, str(part.path)
                )
        return texts


def _without_adapter(text: str, path: Path) -> str:
    snippet = {number for found in find_snippets(text, path) for number in found.own_lines}
    lines = enumerate(blanked(text, path).split("\n"), 1)
    return "\n".join(line for number, line in lines if number not in snippet)
