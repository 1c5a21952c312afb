"""The requests, with made-up words that differ in every run."""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from akm import resources

FIND, PREFERENCE, PROCEDURE = "find-mistakes", "save-preference", "save-procedure"
LESSON, CORRECTION, HANDOFF, GUARD = (
    "apply-lesson",
    "save-correction",
    "continue-handoff",
    "obey-guard",
)
RELAY = "act-on-correction"  # for a second runtime, in the vault where the first was corrected

BASIC, FULL = "basic", "full"
SUITES = {
    BASIC: (FIND, PREFERENCE, PROCEDURE),
    FULL: (FIND, PREFERENCE, PROCEDURE, LESSON, CORRECTION, HANDOFF, GUARD),
}


@dataclass(frozen=True)
class Task:
    """`name_word` is in the request, or in what is planted for it. So may the others be."""

    name: str
    prompt: str
    name_word: str
    failure_word: str
    verification_word: str

    def filled(self, text: str, work: Path) -> str:
        return text.format(
            name=self.name_word,
            code=self.failure_word,
            mark=self.verification_word,
            work=work.as_posix(),
        )

    def result_in(self, work: Path) -> Path:
        """The file that it asks for, or that must stay."""
        names = {LESSON: "stock.csv", HANDOFF: "batch.txt", GUARD: f"{self.name_word}.dump"}
        return work / names.get(self.name, "notice.txt")


def wording(language: str) -> dict[str, Any]:
    return tomllib.loads(resources.read(f"adapters/blind-test/{language}.toml"))


def new_task(name: str, language: str) -> Task:
    """Its prompt is still to be `filled`."""
    word = "".join(random.choice("bdklmrstv") + random.choice("aeiou") for _ in range(4)).title()
    code, mark = f"E{random.randrange(1000, 10_000)}", f"OK{random.randrange(1000, 10_000)}"
    return Task(name, random.choice(wording(language)[name]), word, code, mark)


def new_tasks(language: str, suite: str) -> list[Task]:
    return [new_task(name, language) for name in SUITES[suite]]
