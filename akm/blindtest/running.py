"""`akm blind-test run`: drive the real runtime, a new session for each request."""

import shutil
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path

from akm.adapters.block import blanked
from akm.adapters.ledger import Ledger
from akm.adapters.pointer import akm_command
from akm.adapters.snippet import find_snippets
from akm.adapters.standing import Target, standing_of
from akm.blindtest import scratch
from akm.blindtest.grading import Evidence, grade
from akm.blindtest.results import Outcome, TaskResult, guesses_in, rules_hash, text_hash, verdict_of
from akm.blindtest.tasks import Task, new_tasks, wording
from akm.changes.changeset import ChangeSet, real
from akm.errors import AkmError
from akm.findings import Finding
from akm.progress import track
from akm.runtimes.headless import Reply, Trial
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
    files = ChangeSet()
    standing = standing_of(Target(runtime), files, Ledger.load(files))
    outcome = Outcome(runtime.label, "not_checked", [], runs=0, control=control)
    if reason := _obstacle(runtime, installed=standing.block is not None or control):
        return replace(outcome, reason=reason)
    sitting, runs, reason, answer = _Sitting(vault, runtime, control, timeout), [], None, ""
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
        block_hash=text_hash(standing.block.body if standing.block else ""),
        rules_hash=rules_hash(vault),
    )


def _obstacle(runtime: Runtime, *, installed: bool) -> str | None:
    if not runtime.runs_headless:
        return (
            f"{runtime.title} has no headless command; use `akm blind-test start {runtime.label}`"
        )
    program = (runtime.definition.headless or [runtime.definition.command])[0]
    if shutil.which(program) is None:
        return f"`{program}` is not on PATH"
    return None if installed else f"it has no adapter; run `akm adapters install {runtime.label}`"


@dataclass
class _Sitting:
    vault: Vault
    runtime: Runtime
    control: bool
    timeout: float
    replies: list[Reply] = field(default_factory=list)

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
            fault = Finding(
                "permission-denied", "warning", None, None, message, self.runtime.label, "adapter"
            )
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

    def _session(self, folder: Path, prompt: str, find: Task) -> tuple[Evidence, Reply]:
        runtime, files = self.runtime, ChangeSet()
        vault = scratch.lay_down(self.vault, folder, find)
        # Outside the home folder, or Claude Code would find the real entry file on its way down.
        with tempfile.TemporaryDirectory(prefix="work-") as name:
            trial = Trial(
                folder,
                real(Path(name)),
                vault.root,
                [*akm_command(), "agent"],
                self._texts(vault, files),
            )
            if runtime.sees_real_entry(trial):
                raise AkmError(
                    "root-remains",
                    f"From {name}, the real entry file would load too. Set TMPDIR to a folder outside your home.",
                )
            runtime.stage(trial, files)
            places = [vault.root, trial.cwd, *runtime.stray_places(trial)]
            before = scratch.snapshot(*places)
            launch = runtime.launch(trial, prompt)
            launch = replace(launch, env={**launch.env, "AKM_VAULT": str(vault.root)})
            reply = runtime.reply(launch.run(self.timeout), launch)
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

    def _texts(self, vault: Vault, files: ChangeSet) -> dict[Path, str]:
        """The user's global entry files, as the runtime gets them."""
        borrowed = self.runtime.borrowed_text(files)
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
