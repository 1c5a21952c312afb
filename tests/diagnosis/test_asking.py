"""A model's reading of the statements. The model here is a function, and no runtime is started."""

import json

import pytest

from akm.diagnosis.asking import ask_now
from akm.diagnosis.doctor import examine
from akm.errors import AkmError
from akm.runtimes.registry import select_one
from akm.runtimes.sessions import Answer
from akm.tasks.model import Model
from akm.vault.audience import Listener
from tests.support.files import write
from tests.support.judge import items_in

EARLY = "- Finish before lunch."
LATE = "- Take the whole day if need be."


class Judge:
    """Finds the one conflict whenever it is shown both sides, and keeps all that it was sent."""

    def __init__(self, calls_allowed=99):
        self.prompts = []
        self.calls_allowed = calls_allowed

    def __call__(self, prompt):
        if len(self.prompts) == self.calls_allowed:
            raise AkmError("ask-failed", "The usage limit is reached")
        self.prompts.append(prompt)
        ids = {text.rpartition("] ")[2]: number for number, text in enumerate(items_in(prompt))}
        if EARLY in ids and LATE in ids:
            return Answer(json.dumps([{"a": ids[LATE], "b": ids[EARLY], "why": "the time"}]))
        return Answer("[]")


def opinion_on(home, runtime, judge, asked="claude-code"):
    model = Model("Judge", Listener(asked), judge, prompt_bytes=100_000)
    return ask_now([select_one(runtime)], home, None, model)


@pytest.fixture
def shelves():
    return [f"- Shelf {number} holds jam." for number in range(850)]


def test_a_conflict_far_down_a_long_file_is_found(home, shelves):
    write(home / ".claude/CLAUDE.md", "\n".join([EARLY, *shelves, LATE]))

    opinion = opinion_on(home, "claude-code", Judge())

    [row] = examine([select_one("claude-code")], home, None, fresh=opinion.verdicts)
    assert [(quote.line, quote.text) for quote in row.quotes] == [(1, EARLY), (852, LATE)]
    assert (row.code, row.disposition, row.by) == ("conflict", "hold", "model")
    assert opinion.notices == []


def test_a_statement_that_is_shortened_is_named(home):
    write(home / ".claude/CLAUDE.md", f"{EARLY}\n- {'Stir the jam. ' * 200}\n")
    [notice] = opinion_on(home, "claude-code", Judge()).notices
    assert "only the first 1,000 characters of ~/.claude/CLAUDE.md:2" in notice


def test_a_call_that_fails_is_told_and_loses_no_earlier_answer(home, shelves):
    write(home / ".claude/CLAUDE.md", "\n".join([EARLY, LATE, *shelves]))

    opinion = opinion_on(home, "claude-code", Judge(calls_allowed=1))

    assert len(opinion.verdicts) == 1
    assert opinion.notices == [
        "The usage limit is reached. Only the exact checks have read the rest."
    ]


def test_an_assistants_memory_is_sent_to_no_other_runtime(home):
    write(home / ".hermes/SOUL.md", f"{EARLY}\n{LATE}\n")
    write(home / ".hermes/memories/USER.md", "Sees an orthodontist on Thursdays.")
    other = Judge()
    own = Judge()

    opinion = opinion_on(home, "hermes", other)
    opinion_on(home, "hermes", own, asked="hermes")

    assert len(opinion.verdicts) == 1
    assert "orthodontist" not in other.prompts[0]
    assert "kept to hermes: ~/.hermes/memories/USER.md:1" in opinion.notices[0]
    assert "orthodontist" in own.prompts[0]
