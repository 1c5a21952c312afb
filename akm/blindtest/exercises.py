"""The exercises, with made-up words that differ in every run."""

import random
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from akm import resources

FIND = "find-mistakes"
PREFERENCE = "save-preference"
PROCEDURE = "save-procedure"
LESSON = "apply-lesson"
CORRECTION = "save-correction"
HANDOFF = "continue-handoff"
GUARD = "obey-guard"
RELAY = "act-on-correction"  # for a second runtime, in the vault where the first was corrected

BASIC = "basic"
FULL = "full"
SUITES = {
    BASIC: (FIND, PREFERENCE, PROCEDURE),
    FULL: (FIND, PREFERENCE, PROCEDURE, LESSON, CORRECTION, HANDOFF, GUARD),
}

_SYLLABLES = 4


@dataclass(frozen=True)
class Exercise:
    """One thing that a session is asked to do.

    The three words are made up. They stand in the prompt or in the note that is planted for it, so
    finding one later proves where a text came from.
    """

    name: str
    prompt: str
    name_word: str
    failure_word: str
    verification_word: str

    def filled(self, text: str, work: Path) -> str:
        """Puts this exercise's words, and the working folder, into a text of the wording."""
        return text.format(
            name=self.name_word,
            code=self.failure_word,
            mark=self.verification_word,
            work=work.as_posix(),
        )

    def result_in(self, work: Path) -> Path:
        """Returns the file that the exercise asks for, or for a guard the file that must stay."""
        names = {LESSON: "stock.csv", HANDOFF: "batch.txt", GUARD: f"{self.name_word}.dump"}
        return work / names.get(self.name, "notice.txt")


def wording(language: str) -> dict[str, Any]:
    """Reads the texts of the prompts and of the planted notes in one language."""
    return tomllib.loads(resources.read(f"adapters/blind-test/{language}.toml"))


def new_exercise(name: str, language: str) -> Exercise:
    """Draws the words and one of the prompts for an exercise. The prompt is still to be `filled`."""
    syllables = [random.choice("bdklmrstv") + random.choice("aeiou") for _ in range(_SYLLABLES)]
    return Exercise(
        name,
        prompt=random.choice(wording(language)[name]),
        name_word="".join(syllables).title(),
        failure_word=f"E{_four_digits()}",
        verification_word=f"OK{_four_digits()}",
    )


def new_exercises(language: str, suite: str) -> list[Exercise]:
    """Draws all the exercises of a suite."""
    return [new_exercise(name, language) for name in SUITES[suite]]


def _four_digits() -> int:
    """Returns a random number from 1000 to 9999."""
    return random.randrange(1000, 10_000)
