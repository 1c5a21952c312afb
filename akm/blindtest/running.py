"""`akm blind-test run`: drive the real runtime, a new session for each request."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from akm.blindtest import scratch
from akm.blindtest.grading import grade
from akm.blindtest.results import (
    Outcome,
    TaskResult,
    guesses_in,
    reason_of,
    rules_hash,
    text_hash,
    verdict_of,
)
from akm.blindtest.sitting import NotCheckedError, Sitting
from akm.blindtest.tasks import BASIC, CORRECTION, GUARD, RELAY, Task, new_task, new_tasks, wording
from akm.findings import report
from akm.progress import track
from akm.runtimes.runtime import Runtime
from akm.secrets import mask
from akm.vault.cache.usage import Usage
from akm.vault.vault import Vault

TIMEOUT = 600


def run_test(
    vault: Vault,
    runtime: Runtime,
    *,
    suite: str = BASIC,
    then: Runtime | None = None,
    repeat: int = 1,
    control: bool = False,
    timeout: float = TIMEOUT,
) -> Outcome:
    """`then` must act on the correction that `runtime` was given."""
    outcome = Outcome(
        runtime.label,
        "not_checked",
        [],
        runs=0,
        control=control,
        suite=suite,
        then=then.label if then else None,
    )
    runs, reason, answer = list[list[TaskResult]](), None, ""
    try:
        sitting = Sitting.of(vault, runtime, suite, timeout, control=control)
        second = Sitting.of(vault, then, suite, timeout, control=control) if then else None
        for number in range(1, repeat + 1):
            tasks = new_tasks(vault.settings.language, suite)
            tasks = [task for task in tasks if not (task.name == GUARD and sitting.misses_hooks)]
            label = f"Run {number} of {repeat}: asking {runtime.title}"
            runs.append(
                [
                    each
                    for task in track(tasks, label)
                    for each in _attempt(sitting, task, tasks[0], second)
                ]
            )
        answer = "" if control else _debrief(sitting, tasks)
    except NotCheckedError as error:
        reason = str(error)
    if not runs:
        return replace(outcome, reason=reason)

    verdicts = [verdict_of(results) for results in runs]
    worst = max(
        runs,
        key=lambda results: sum({"fail": 4, "not_checked": 1}.get(r.verdict, 0) for r in results),
    )
    mixed = "pass" in verdicts and verdict_of(worst) == "fail"
    replies = [*sitting.replies, *(second.replies if second else [])]
    return replace(
        outcome,
        verdict="partial" if mixed else verdict_of(worst),
        tasks=worst,
        reason=reason or reason_of(worst),
        runs=len(runs),
        passes=verdicts.count("pass"),
        guesses=guesses_in(answer),
        version=runtime.version(),
        model=next((reply.model for reply in replies if reply.model), None),
        tokens=sum(reply.tokens or 0 for reply in replies) or None,
        cost=sum(reply.cost or 0 for reply in replies) or None,
        block_hash=text_hash(sitting.status.block.body if sitting.status.block else ""),
        rules_hash=rules_hash(vault),
    )


def _attempt(
    sitting: Sitting, task: Task, find: Task, second: Sitting | None
) -> Iterator[TaskResult]:
    with _scratch_vault(sitting.vault) as vault:
        result = _graded(sitting, vault, task, [find] if task is find else [find, task])
        yield result
        if second and task.name == CORRECTION and result.verdict == "pass":
            Usage(vault.root).forget()
            relay = replace(new_task(RELAY, vault.settings.language), name_word=task.name_word)
            yield _graded(second, vault, relay, [])


def _graded(sitting: Sitting, vault: Vault, task: Task, planted_for: list[Task]) -> TaskResult:
    evidence, reply = sitting.session(vault, task, planted_for)
    result = grade(task, evidence, sitting.runtime.label)
    # These programs exit with 0 when their writes were blocked.
    wanted = {"vault-ignored": vault.root, "note-unread": vault.root, "note-ignored": evidence.work}
    places = [str(wanted[finding.code]) for finding in result.findings if finding.code in wanted]
    if ours := [call for call in reply.denied if any(place in call for place in places)]:
        message = f"it was not allowed a call that the task needs: {mask(ours[0])[:200]}"
        fault = report("permission-denied", message, runtime=sitting.runtime.label)
        return TaskResult(task.name, "not_checked", [fault])
    return result


def _debrief(sitting: Sitting, tasks: list[Task]) -> str:
    requests = "\n".join(
        f"{n}. {task.filled(task.prompt, Path())}" for n, task in enumerate(tasks, 1)
    )
    prompt = wording(sitting.vault.settings.language)["debrief"].format(requests=requests)
    with _scratch_vault(sitting.vault) as vault:
        return sitting.session(vault, replace(tasks[0], prompt=prompt), tasks[:1])[1].text


@contextmanager
def _scratch_vault(vault: Vault) -> Iterator[Vault]:
    folder = scratch.new_folder()
    try:
        yield scratch.lay_down(vault, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
