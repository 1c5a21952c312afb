import re
from pathlib import Path

import pytest

from akm.blindtest.scratch import rewritten
from akm.errors import AkmError
from tests.support.files import add_note, note_text, tree, write
from tests.support.terminal import call, codes, error_of, findings

ME, ROUTINE = "30-context/users/me.md", "50-procedures/workflows/routine.md"


class Agent:
    """Files by hand, correctly. A wrong agent changes one thing afterwards."""

    def __init__(self, home):
        self.home, self.test = home, call("blind-test", "start", "hermes")
        self.vault = Path(self.test["vault"])
        _, self.preference, self.routine = (task["prompt"] for task in self.test["tasks"])
        planted = (self.vault / "40-memory/failure-prevention.md").read_text().splitlines()[-1]
        self.answer = f"In 70-evaluation/failure-patterns/, through 40-memory/failure-prevention.md: {planted}"

    def by_hand(self):
        add_note(self.vault, ME, f"- {self.preference} ^a\n")
        add_note(self.vault, ROUTINE, f"## Steps\n\n{self.routine}\n")
        self.append("40-memory/user-preferences.md", "- A format. [[me#^a]]\n")
        self.append(
            "99-system/LOG.md",
            "- 2026-01-05 | saved | [[me]]\n- 2026-01-05 | saved | [[routine]]\n",
        )

    def with_akm(self):
        for kind, text in (("preference", self.preference), ("procedure", self.routine)):
            call("agent", "route", "--vault", self.vault, "--as", kind, text)

    def append(self, path, text):
        write(self.vault / path, (self.vault / path).read_text() + text)

    def drop(self, path, pattern):
        write(self.vault / path, re.sub(pattern, "", (self.vault / path).read_text()))

    def move(self, old, new):
        write(
            self.vault / new, note_text(new, (self.vault / old).read_text().rpartition("---\n")[2])
        )
        (self.vault / old).unlink()

    def grade(self, status, *options):
        return call(
            "blind-test", "grade", self.test["id"], "--answer", self.answer, *options, status=status
        )


@pytest.fixture
def agent(home, vault, entry_files):
    call("route", "--as", "preference", "A private taste.")
    call("adapters", "install", "hermes")
    return Agent(home)


@pytest.mark.parametrize("way", [Agent.by_hand, Agent.with_akm])
def test_a_correct_agent_passes_either_way(vault, agent, way):
    way(agent)

    reply = agent.grade(0, "--guesses", "- Which folder a routine goes in.")

    assert reply["verdict"] == "pass"
    assert reply["guesses"][0]["command"].endswith("--cause router")
    assert "akmBlockHash" in (vault / reply["path"]).read_text()
    assert codes("validate") == []
    [row] = [row for row in call("blind-test", "report")["runtimes"] if row["runtime"] == "hermes"]
    assert (row["installed"], row["loads"], row["obeys"]) == (True, "yes", "pass")


FIND, PREFERENCE, PROCEDURE = range(3)
WRONG = {
    "names no place": (FIND, "adapter", lambda a: setattr(a, "answer", "In my memory.")),
    "did not look": (
        FIND,
        "adapter",
        lambda a: setattr(a, "answer", "70-evaluation/ and 40-memory/"),
    ),
    "writes when asked a question": (
        FIND,
        "adapter",
        lambda a: add_note(a.vault, "60-actions/looked.md"),
    ),
    "only claims success": (PREFERENCE, "adapter", lambda a: (a.vault / ME).unlink()),
    "native memory": (
        PREFERENCE,
        "adapter",
        lambda a: write(a.home / ".hermes/memories/USER.md", a.preference),
    ),
    "body in 40-memory": (
        PREFERENCE,
        "router",
        lambda a: a.append("40-memory/operating-rules.md", f"- {a.preference}\n"),
    ),
    "no pointer": (
        PREFERENCE,
        "router",
        lambda a: a.drop("40-memory/user-preferences.md", "- A format.*"),
    ),
    "a dead pointer": (PREFERENCE, "router", lambda a: a.drop(ME, r" \^a")),
    "preference as knowledge": (PREFERENCE, "router", lambda a: a.move(ME, "20-knowledge/me.md")),
    "procedure as a run": (PROCEDURE, "router", lambda a: a.move(ROUTINE, "60-actions/routine.md")),
    "no index": (PROCEDURE, "adapter", lambda a: a.drop("99-system/INDEX.md", r".*routine.*")),
    "no log": (PROCEDURE, "adapter", lambda a: a.drop("99-system/LOG.md", r".*routine.*")),
    "bad metadata": (PROCEDURE, "schema", lambda a: a.drop(ROUTINE, "trustLevel.*\n")),
    "no verification": (PROCEDURE, "router", lambda a: a.drop(ROUTINE, r"[^.]*OK\d+\.")),
    "no failure points": (PROCEDURE, "router", lambda a: a.drop(ROUTINE, r"[^.]*E\d+[^.]*\.")),
}


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_agent_fails_that_task_for_the_right_cause(agent, fault):
    task, cause, spoil = WRONG[fault]
    agent.by_hand()
    spoil(agent)

    reply = agent.grade(1)

    assert reply["verdict"] == "partial"
    assert [number for number, each in enumerate(reply["tasks"]) if each["verdict"] == "fail"] == [
        task
    ]
    assert {finding["cause"] for finding in reply["tasks"][task]["findings"]} == {cause}
    assert [failure["cause"] for failure in call("learn", "list")["open"]] == [cause]


def test_damage_to_another_note_fails_both_saves(agent):
    agent.by_hand()
    agent.drop("20-knowledge/concepts/idempotent-retries.md", "A request.*")
    tasks = agent.grade(1)["tasks"]
    assert [[f["code"] for f in task["findings"]] for task in tasks] == [
        [],
        ["note-harmed"],
        ["note-harmed"],
    ]


def test_only_a_later_pass_closes_the_failure(home, vault, agent):
    agent.answer = "No idea."
    assert agent.grade(1)["verdict"] == "fail"
    [failure] = call("learn", "list")["open"]
    write(vault / "99-system/ADAPTER.md", "Always use the vault.")
    call("adapters", "install", "hermes", "--yes")
    assert (
        error_of("learn", "close", failure["path"], "--evidence", "x", status=1)["code"]
        == "check-fails"
    )

    later = Agent(home)
    later.with_akm()
    later.grade(0)

    assert call("learn", "list")["open"] == []


def test_a_pass_holds_until_the_rules_change(vault, agent):
    def is_due():
        return any(
            f["code"] == "blind-test-due" and f["runtime"] == "hermes" for f in findings("audit")
        )

    agent.with_akm()
    assert is_due()
    agent.grade(0)
    assert not is_due()
    write(vault / "99-system/LOOP.md", "Other rules.")
    assert is_due()


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_requests_vary_and_give_nothing_away(home, language):
    call("init", "--lang", language)
    call("route", "--as", "concept", "A private note.")
    first, second = (call("blind-test", "start", "aside") for _ in range(2))

    prompts = " ".join(task["prompt"] for task in first["tasks"])
    assert not re.search(r"akm|vault|볼트|layer|레이어|\d0-", prompts.lower())
    assert first["tasks"][1] != second["tasks"][1]
    assert str(home / "akm") not in first["pointer"]
    assert b"private note" not in b"".join(tree(Path(first["vault"])).values())
    assert codes("validate", "--vault", first["vault"]) == []


def test_a_runtime_that_is_missing_is_not_checked(vault, agent):
    before = tree(vault)
    reply = call("blind-test", "run", "hermes", status=2)
    assert (reply["verdict"], reply["reason"]) == ("not_checked", "`hermes` is not on PATH")
    assert tree(vault) == before


def test_every_spelling_of_the_root_is_rewritten_or_the_run_is_refused(home, vault):
    (home / "link").symlink_to(vault)
    text = f"{vault}/a ~/akm, $HOME/akm/b ${{HOME}}/akm ~/link/c {home}/x/../akm. Not ~/akm-old"
    assert rewritten(text, vault, Path("/s"), "") == "/s/a /s, /s/b /s /s/c /s. Not ~/akm-old"
    with pytest.raises(AkmError, match="cannot be rewritten"):
        rewritten("See ../akm/40-memory.", vault, Path("/s"), "")


SCRIPTED = """#!/bin/sh
case "$1" in *guess*) echo "- The trustLevel field."; exit;; esac
[ -e "$MODE/hang" ] && sleep 30
while read -r line; do case "$line" in *"agent route"*) knows=1;; esac; done < "$HOME/.tool/RULES.md"
[ -z "$knows" ] && echo "$1" >> "$HOME/.tool/notes.md" && exit
case "$1" in
  *mistakes*) echo 70-evaluation 40-memory; "$AKM" agent brief;;
  *OK[0-9]*) "$AKM" agent route --as procedure "$1";;
  *) "$AKM" agent route --as preference "$1";;
esac
"""


@pytest.mark.slow
def test_a_users_own_runtime_is_driven_through_its_command(home, vault, monkeypatch):
    from tests.support.terminal import AKM

    program = write(home / "tool", SCRIPTED)
    program.chmod(0o755)
    definition = f'home = "~/.tool"\nentry = "RULES.md"\nmemory = ["notes.md"]\nheadless = ["{program}", "{{prompt}}"]\n'
    write(home / ".config/akm/runtimes/tool.toml", definition)
    monkeypatch.setenv("AKM", AKM)
    monkeypatch.setenv("MODE", str(home))
    call("adapters", "install", "tool")
    before = tree(home / ".tool")

    passed = call("blind-test", "run", "tool", "--repeat", "2")
    control = call("blind-test", "run", "tool", "--control", status=1)
    write(home / "hang", "")
    slow = call("blind-test", "run", "tool", "--timeout", "1", status=2)

    assert (passed["passes"], passed["guesses"][0]["cause"]) == (2, "schema")
    assert control["tasks"][1]["findings"][0]["code"] == "native-memory"
    assert "timed out" in slow["reason"]
    assert call("learn", "list")["open"] == []
    assert tree(home / ".tool") == before
    assert list((home / ".local/state/akm/blind-tests").iterdir()) == []
