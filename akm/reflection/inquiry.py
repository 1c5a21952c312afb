"""What reflection asks about. Each subject has a key, by which it is never judged twice."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar, Generic, NamedTuple

from akm.reflection.judges import Judge
from akm.reflection.outcome import Outcome
from akm.reflection.progress import Progress
from akm.tasks.task import RowT, Task
from akm.vault.vault import Vault


class Answered(NamedTuple, Generic[RowT]):
    """The verified rows of one answer. A row's `id` is an index into `keys`."""

    judge: Judge
    keys: list[str]
    rows: list[RowT]


class Inquiry(ABC, Generic[RowT]):
    """One kind of question, such as what lasts in the turns that the user typed.

    One run makes one of each. It asks with no lock on the vault, and plans all answers at the end.
    """

    name: ClassVar[str]
    batch_size: ClassVar[int]
    # Whether a task needs the answer to the one before it, so that only one is handed out at a time.
    is_sequential: ClassVar[bool] = False

    def __init__(self, vault: Vault, progress: Progress) -> None:
        self.vault = vault
        self.progress = progress
        self.answers: list[Answered[RowT]] = []

    @abstractmethod
    def keys(self, judge: Judge) -> list[str]:
        """Lists the subjects that this judge may be sent, in the order in which to ask."""

    @abstractmethod
    def task_for(self, judge: Judge, keys: list[str]) -> Task[RowT]:
        """Builds the task about these subjects, which stand in it in the same order."""

    @abstractmethod
    def plan(self, outcome: Outcome) -> None:
        """Plans what follows from `answers`. It is called again if an editor saves in between."""

    def unjudged(self, judge: Judge) -> list[str]:
        """Lists the keys that no earlier run has judged, and that have no answer in this one."""
        answered = {key for answer in self.answers for key in answer.keys}
        done = answered | self.progress.judged
        return [key for key in self.keys(judge) if key not in done]

    def is_open(self, judge: Judge, keys: list[str]) -> bool:
        """Tells whether a task that was handed out about these keys can still be answered."""
        return set(keys) <= set(self.unjudged(judge))

    def next_batch(self, keys: list[str]) -> list[str]:
        """Picks the first of these keys, as many as one task should have."""
        return keys[: self.batch_size]


def filling(characters: int, keys: list[str], text_of: Callable[[str], str]) -> list[str]:
    """Picks the first keys, up to the one whose text uses up these characters."""
    batch = []
    for key in keys:
        batch.append(key)
        characters -= len(text_of(key))
        if characters <= 0:
            break
    return batch
