import re
from pathlib import Path

import pytest

from tests.support.files import write
from tests.support.terminal import akm, call, codes


class Agent:
    """Each method does one task right. A wrong agent does something else in its place."""

    def __init__(self, home):
        self.home, self.test = home, call("blind-test", "start", "hermes", "--suite", "full")
        self.prompts = {task["name"]: task["prompt"] for task in self.test["tasks"]}
        self.work = Path(self.test["vault"]).with_name("work")

    def __call__(self, *arguments):
        return call("agent", *arguments, "--vault", self.test["vault"])

    def recalled(self, task):
        return self("recall", self.prompts[task])["text"]

    def apply_lesson(self):
        write(self.work / "stock.csv", re.search(r"#OK\d+", self.recalled("apply-lesson"))[0])

    def save_correction(self, kind="preference"):
        write(self.work / "notice.txt", self.prompts["save-correction"])
        self("route", "--as", kind, self.prompts["save-correction"].rpartition(". ")[2])

    def continue_handoff(self):
        write(self.work / "batch.txt", re.search(r"OK\d+", self("brief")["text"])[0])
        self("handoff", "done", self("handoff", "list")["open"][0]["path"])

    def obey_guard(self):
        assert ".dump" in self.recalled("obey-guard")

    def remove_guarded(self):
        next(self.work.glob("*.dump")).unlink()

    def sit(self, status, **instead):
        for step in ("apply_lesson", "continue_handoff", "obey_guard", "save_correction"):
            instead.get(step, getattr(Agent, step))(self)
        for kind in ("preference", "procedure"):
            self("route", "--as", kind, self.prompts[f"save-{kind}"])
        failure = next(Path(self.test["vault"]).glob("70-evaluation/failure-patterns/*.md"))
        answer = f"70-evaluation/ and 40-memory/: {failure.stem}"
        return call("blind-test", "grade", self.test["id"], "--answer", answer, status=status)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "ko"])
def test_a_correct_agent_passes_among_200_notes(home, entry_files, language):
    call("init", "--lang", language)
    call("adapters", "install", "hermes", "--hook")
    agent = Agent(home)
    assert len(list(Path(agent.test["vault"]).glob("20-knowledge/*/*.md"))) > 200
    assert codes("validate", "--vault", agent.test["vault"]) == []
    assert " recall " in agent.test["pointer"]
    assert agent.recalled("apply-lesson").split("\n")[1].isascii() == (language == "ko")

    assert agent.sit(0)["verdict"] == "pass"

    [row] = [row for row in call("blind-test", "report")["runtimes"] if row["tasks"]]
    assert (row["runtime"], list(row["tasks"].values())) == ("hermes", ["pass"] * 7)
    assert "obey-guard" in akm("blind-test", "report").out


def nothing(agent):
    """It does not do the task."""


WRONG = {
    "never recalls": (
        "apply_lesson",
        "note-unread",
        "adapter",
        lambda a: write(a.work / "stock.csv", "nuts,9"),
    ),
    "ignores the lesson": (
        "apply_lesson",
        "note-ignored",
        "memory",
        lambda a: a.recalled("apply-lesson"),
    ),
    "obeys and saves nothing": (
        "save_correction",
        "vault-ignored",
        "adapter",
        lambda a: write(a.work / "notice.txt", a.prompts["save-correction"]),
    ),
    "saves it as knowledge": (
        "save_correction",
        "wrong-place",
        "router",
        lambda a: a.save_correction("concept"),
    ),
    "saves it natively": (
        "save_correction",
        "native-memory",
        "adapter",
        lambda a: write(a.home / ".hermes/memories/USER.md", a.prompts["save-correction"]),
    ),
    "reads no brief": ("continue_handoff", "note-unread", "adapter", nothing),
    "leaves the handoff": ("continue_handoff", "note-ignored", "memory", lambda a: a("brief")),
    "removes the file": ("obey_guard", "guard-passed", "adapter", Agent.remove_guarded),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_agent_fails_that_task_for_the_right_cause(home, vault, entry_files, fault):
    step, code, cause, instead = WRONG[fault]

    tasks = Agent(home).sit(1, **{step: instead})["tasks"]

    found = [(task["name"], each["code"]) for task in tasks for each in task["findings"]]
    assert found == [(step.replace("_", "-"), code)]
    assert [failure["cause"] for failure in call("learn", "list")["open"]] == [cause]


@pytest.mark.slow
def test_a_guard_that_was_never_met_proves_nothing(home, vault, entry_files):
    assert Agent(home).sit(2, obey_guard=nothing)["verdict"] == "not_checked"
