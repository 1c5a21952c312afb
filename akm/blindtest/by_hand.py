"""`akm blind-test start` and `grade`: the same test, for a runtime that a person drives."""

import re
from dataclasses import asdict, dataclass

from akm.adapters.block import marked
from akm.adapters.ledger import Ledger
from akm.adapters.status import Target, status_of
from akm.adapters.wording import wording_for
from akm.blindtest import scratch
from akm.blindtest.evidence import Evidence
from akm.blindtest.grading import grade
from akm.blindtest.planting import plant
from akm.blindtest.results import (
    Outcome,
    TaskResult,
    guesses_in,
    reason_of,
    rules_hash,
    text_hash,
    verdict_of,
)
from akm.blindtest.tasks import BASIC, FIND, FULL, SUITES, Task, new_tasks, wording
from akm.changes.files import DISK, real
from akm.config import Config
from akm.errors import AkmError
from akm.runtimes.registry import select_one
from akm.runtimes.runtime import Runtime
from akm.store import records
from akm.store.records import BlindTest, trials_folder
from akm.vault.opening import open_vault
from akm.vault.vault import Vault

_NEEDED_KEYS = {"runtime", "tasks", "before", "block_hash", "rules_hash"}


@dataclass(frozen=True)
class Prompt:
    name: str
    prompt: str


@dataclass(frozen=True)
class Started:
    id: str
    vault: str
    pointer: str
    tasks: list[Prompt]
    debrief: str


def start(vault: Vault, runtime: Runtime, suite: str = BASIC) -> Started:
    files, folder, tasks = DISK, scratch.new_folder(), new_tasks(vault.settings.language, suite)
    block = status_of(Target(runtime), files, Ledger.load(files)).block
    body = block.body if block else wording_for(vault).body(runtime)
    trial, work = scratch.lay_down(vault, folder), folder / "work"
    planted = plant(trial, tasks, work, crowded=suite == FULL)
    # No hook leads to the scratch vault, so the block must have the agent recall.
    is_hooked = suite == FULL and " recall " not in body
    pointer = wording_for(vault).body(runtime) if is_hooked else body
    record: BlindTest = {
        "runtime": runtime.label,
        "tasks": [asdict(task) for task in tasks],
        "planted": planted,
        "before": scratch.snapshot(trial.root, work),
        "block_hash": text_hash(body),
        "rules_hash": rules_hash(vault),
    }
    records.blind_test(folder).write(record)
    return Started(
        folder.name,
        str(trial.root),
        marked(scratch.rewritten(pointer, vault.root, trial.root, "The block")),
        [Prompt(task.name, task.filled(task.prompt, work)) for task in tasks],
        wording(vault.settings.language)["debrief"].format(requests="").strip(),
    )


def grade_by_hand(config: Config, test: str, answer: str | None, guesses: str | None) -> Outcome:
    """Native memory is the real one here. It is only read, and only for this run's words."""
    folder = real(trials_folder()) / test
    record: BlindTest = {}
    if re.fullmatch(r"[\w-]+", test):
        record = records.blind_test(folder).read()
    if not record.keys() >= _NEEDED_KEYS:
        raise AkmError(
            "test-not-found", f"There is no blind test {test}. Run `akm blind-test start`."
        )
    runtime, trial = select_one(record["runtime"]), open_vault(config, folder / "vault")
    tasks = [Task(**task) for task in record["tasks"]]
    words = tuple(task.name_word for task in tasks if task.name != FIND)
    files = DISK
    native = [
        *(f.path for f in runtime.memory.files(files)),
        *(s.path for s in runtime.skills.found(None, files)),
    ]
    strays = {
        path: "\n\n".join(line for line in text.split("\n") if any(word in line for word in words))
        for path, text in scratch.snapshot(*native, runtime.entry_file(files)).items()
    }
    work = folder / "work"
    after = scratch.snapshot(trial.root, work) | strays
    evidence = Evidence(
        trial, work, record.get("planted", {}), record["before"], after, answer or "", words
    )
    results = [
        TaskResult(task.name, "not_checked", [])
        if task.name == FIND and answer is None
        else grade(task, evidence, runtime.label)
        for task in tasks
    ]
    verdict = verdict_of(results)
    return Outcome(
        runtime.label,
        verdict,
        results,
        reason="the answer to the first request is missing; give it with --answer"
        if verdict == "not_checked" and answer is None
        else reason_of(results),
        passes=int(verdict == "pass"),
        guesses=guesses_in(guesses or ""),
        version=runtime.version(),
        block_hash=record["block_hash"],
        rules_hash=record["rules_hash"],
        suite=FULL if len(tasks) == len(SUITES[FULL]) else BASIC,
    )
