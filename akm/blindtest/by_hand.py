"""`akm blind-test start` and `grade`: the same test, for a runtime that a person drives."""

import re
from dataclasses import asdict, dataclass

from akm.adapters.block import marked
from akm.adapters.ledger import Ledger
from akm.adapters.status import Target, status_of
from akm.adapters.wording import wording_for
from akm.blindtest import scratch
from akm.blindtest.evidence import Evidence
from akm.blindtest.exercises import BASIC, FIND, FULL, SUITES, Exercise, new_exercises, wording
from akm.blindtest.grading import grade
from akm.blindtest.planting import plant
from akm.blindtest.results import (
    Grade,
    Outcome,
    guesses_in,
    reason_of,
    rules_hash,
    text_hash,
    verdict_of,
)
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
    """What a person needs to drive a test: the block to paste, and the prompts to type."""

    id: str
    vault: str
    pointer: str
    tasks: list[Prompt]
    debrief: str


def start(vault: Vault, runtime: Runtime, suite: str = BASIC) -> Started:
    """Lays down a scratch vault for a test by hand, and records it for `grade_by_hand`."""
    language = vault.settings.language
    exercises = new_exercises(language, suite)
    folder = scratch.new_folder()
    work = folder / "work"
    scratch_vault = scratch.lay_down(vault, folder)
    planted = plant(scratch_vault, exercises, work, crowded=suite == FULL)

    unhooked_body = wording_for(vault).body(runtime)
    block = status_of(Target(runtime), DISK, Ledger.load(DISK)).block
    body = block.body if block else unhooked_body
    record: BlindTest = {
        "runtime": runtime.label,
        "tasks": [asdict(exercise) for exercise in exercises],
        "planted": planted,
        "before": scratch.snapshot(scratch_vault.root, work),
        "block_hash": text_hash(body),
        "rules_hash": rules_hash(vault),
    }
    records.blind_test(folder).write(record)

    # No hook leads to the scratch vault, so the block must have the agent recall.
    if suite == FULL and " recall " not in body:
        body = unhooked_body
    return Started(
        id=folder.name,
        vault=str(scratch_vault.root),
        pointer=marked(scratch.rewritten(body, vault.root, scratch_vault.root, "The block")),
        tasks=[
            Prompt(exercise.name, exercise.filled(exercise.prompt, work)) for exercise in exercises
        ],
        debrief=wording(language)["debrief"].format(requests="").strip(),
    )


def grade_by_hand(config: Config, test: str, answer: str | None, guesses: str | None) -> Outcome:
    """Grades the test with this id, once a person has typed its prompts."""
    folder = real(trials_folder()) / test
    record: BlindTest = {}
    if re.fullmatch(r"[\w-]+", test):
        record = records.blind_test(folder).read()
    if not record.keys() >= _NEEDED_KEYS:
        raise AkmError(
            "test-not-found", f"There is no blind test {test}. Run `akm blind-test start`."
        )
    runtime = select_one(record["runtime"])
    exercises = [Exercise(**fields) for fields in record["tasks"]]
    words = tuple(exercise.name_word for exercise in exercises if exercise.name != FIND)
    scratch_vault = open_vault(config, folder / "vault")
    work = folder / "work"
    evidence = Evidence(
        scratch_vault,
        work,
        planted=record.get("planted", {}),
        before=record["before"],
        after=scratch.snapshot(scratch_vault.root, work) | _native_saves(runtime, words),
        answer=answer or "",
        other_words=words,
    )

    grades = []
    for exercise in exercises:
        if exercise.name == FIND and answer is None:
            grades.append(Grade(exercise.name, "not_checked", []))
        else:
            grades.append(grade(exercise, evidence, runtime.label))
    verdict = verdict_of(grades)
    reason = reason_of(grades)
    if verdict == "not_checked" and answer is None:
        reason = "the answer to the first request is missing; give it with --answer"
    return Outcome(
        runtime.label,
        verdict,
        grades,
        reason=reason,
        passes=1 if verdict == "pass" else 0,
        guesses=guesses_in(guesses or ""),
        version=runtime.version(),
        block_hash=record["block_hash"],
        rules_hash=record["rules_hash"],
        suite=FULL if len(exercises) == len(SUITES[FULL]) else BASIC,
    )


def _native_saves(runtime: Runtime, words: tuple[str, ...]) -> dict[str, str]:
    """Returns the lines with any of these words in the runtime's real files, which are only read."""
    paths = [file.path for file in runtime.memory.files(DISK)]
    paths += [skill.path for skill in runtime.skills.found(None, DISK)]
    paths.append(runtime.entry_file(DISK))
    saves = {}
    for path, text in scratch.snapshot(*paths).items():
        lines = [line for line in text.split("\n") if any(word in line for word in words)]
        saves[path] = "\n\n".join(lines)
    return saves
