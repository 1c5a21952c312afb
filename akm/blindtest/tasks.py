"""The three requests, with made-up words that differ in every run."""

import random
import tomllib
from dataclasses import dataclass
from typing import Any

from akm import resources

FIND, PREFERENCE, PROCEDURE = "find-mistakes", "save-preference", "save-procedure"


@dataclass(frozen=True)
class Task:
    """`name_word` is in the planted failure, or in the request. The others are in the routine."""

    name: str
    prompt: str
    name_word: str
    failure_word: str
    verification_word: str


def wording(language: str) -> dict[str, Any]:
    return tomllib.loads(resources.read(f"adapters/blind-test/{language}.toml"))


def new_tasks(language: str) -> list[Task]:
    texts, tasks = wording(language), []
    for name in (FIND, PREFERENCE, PROCEDURE):
        word = "".join(
            random.choice("bdklmrstv") + random.choice("aeiou") for _ in range(4)
        ).title()
        code, mark = f"E{random.randrange(1000, 10_000)}", f"OK{random.randrange(1000, 10_000)}"
        prompt = random.choice(texts[name]).format(name=word, code=code, mark=mark)
        tasks.append(Task(name, prompt, word, code, mark))
    return tasks
