"""Asking what is wrong with the instructions that each runtime loads, whenever they have changed."""

from datetime import date
from functools import partial
from pathlib import Path

from akm.changes.files import DISK, real
from akm.config import git_root
from akm.diagnosis.asking import Problem, Question
from akm.diagnosis.reading import Reading
from akm.reflection.inquiry import Inquiry
from akm.reflection.judges import Judge
from akm.reflection.outcome import Outcome
from akm.reflection.progress import Progress
from akm.review.instructions import questions_on
from akm.store import records
from akm.tasks.task import Task
from akm.vault.vault import Vault


class DoctorInquiry(Inquiry[Problem]):
    """Asks for conflicts, repeats, passed dates and misplaced rules.

    A key stands for a whole call, so a row names statements of that call, and no key.
    """

    name = "instructions"
    batch_size = 1

    def __init__(self, vault: Vault, progress: Progress) -> None:
        super().__init__(vault, progress)
        self._keys: dict[str, list[str]] = {}  # by instance
        self._questions: dict[str, Question] = {}  # by key

    def keys(self, judge: Judge) -> list[str]:
        """Lists the calls on what the judge's instance loads in this folder's repository."""
        if judge.runtime is None:
            return []
        if judge.instance not in self._keys:
            here = real(Path.cwd())
            reading = Reading(judge.runtime, git_root(here) or here, self.vault, DISK)
            heard = Question(reading, reading.statements).heard(judge.hears)
            due = [each for each in heard.in_calls(judge.model) if self._is_due(each.key)]
            self._questions |= {question.key: question for question in due}
            self._keys[judge.instance] = [question.key for question in due]
        return self._keys[judge.instance]

    def task_for(self, judge: Judge, keys: list[str]) -> Task[Problem]:
        """Builds the task of one call."""
        [key] = keys
        return self._questions[key].task

    def plan(self, outcome: Outcome) -> None:
        """Has the verdicts stored for Doctor and review. No file of a runtime's is edited."""
        for answer in self.answers:
            question = self._questions[answer.keys[0]]
            verdicts = question.verdicts_from(answer.rows, answer.judge.title)
            outcome.to_store.append(partial(question.store, verdicts))
            outcome.derived += questions_on(question.reading.with_verdicts(verdicts))

    def _is_due(self, key: str) -> bool:
        """Tells whether a call is new. Where only the vault has changed, one a day is enough."""
        asked = records.judged_instructions(self.vault.root).read().get("asked", {})
        today = date.today().isoformat()
        own = key.partition("-")[0]
        if any(each.startswith(own) and day == today for each, day in asked.items()):
            return False
        return key not in asked
