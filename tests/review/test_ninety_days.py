"""Three projects and two runtimes, for ninety days."""

import json
import shlex
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from tests.support.files import tree
from tests.support.terminal import akm, call, findings
from tests.support.verdicts import judge_notes

PROJECTS = ("shop", "blog", "ledger")
RUNTIMES = {"claude-code": "CLAUDECODE", "codex": "CODEX_THREAD_ID"}
# By day: what the user prefers, and what that overrules.
MINDS = {
    0: ("Indent with tabs.", None),
    4: ("답변은 영어로 한다.", None),
    7: ("Use npm to install packages.", None),
    31: ("Indent with spaces.", "Indent with tabs."),
    52: ("답변은 한국어로 한다.", "답변은 영어로 한다."),
    77: ("Use pnpm to install packages.", "Use npm to install packages."),
}


def live_a_day(number, home, vault, monkeypatch):
    """Returns the texts that were saved."""
    project, runtime = PROJECTS[number % 3], list(RUNTIMES)[number % 2]
    saves = [("preference", MINDS[number][0], "--global")] if number in MINDS else []
    if number % 8 == 0:
        saves.append(("handoff", f"Step {number} of the {project} is half done."))
    if number % 20 == 10:
        until = (datetime.now(UTC) + timedelta(5)).date()
        saves.append(("constraint", f"The {project} takes no release until {until}."))
    if number % 25 == 1:
        saves.append(("concept", f"Lesson {number}: a cache needs a key.", "--when", "slow cache"))
    with monkeypatch.context() as session:
        session.chdir(home / project)
        session.setenv(RUNTIMES[runtime], "1")
        event = json.dumps({"session_id": str(number), "cwd": str(home / project)})
        assert (
            "akm vault:"
            in akm("hook", "start", "--runtime", runtime, "--vault", vault, stdin=event).out
        )
        for kind, text, *options in saves:
            saved = call("agent", "route", "--as", kind, text, *options)
            if kind == "handoff" and number % 16:  # the others are finished, and nobody says so
                call("agent", "handoff", "done", saved["path"])
    return [text for _, text, *_ in saves]


@pytest.mark.slow
def test_after_a_review_no_brief_misleads_and_nothing_is_lost(
    home, vault, entry_files, monkeypatch
):
    call("adapters", "install", "--hook", "--allow")
    for project in PROJECTS:
        (home / project).mkdir()
        call("project", "tie", project, home / project)
    saved = []

    def briefs():
        return "\n".join(call("brief", "--project", project)["text"] for project in PROJECTS)

    with time_machine.travel(datetime.now(UTC)) as clock:
        for number in range(90):
            saved += live_a_day(number, home, vault, monkeypatch)
            clock.shift(timedelta(1))
        outdated = [old for _, old in MINDS.values() if old]
        outdated += [
            text
            for text in saved
            if "until" in text or text.startswith(("Step 0 ", "Step 16 ", "Step 64 "))
        ]
        assert [text for text in outdated if text not in briefs()] == []

        found = {new: {"replaces": old, "sure": True} for new, old in MINDS.values() if old}
        judge_notes(found | {text: {"until": text[-11:-1]} for text in saved if "until" in text})
        for item in call("review")["items"]:
            call(*shlex.split(item["actions"][0])[1:])

        after = briefs()
        assert [text for text in outdated if text in after] == []
        assert [new for new, old in MINDS.values() if old and new not in after] == []
        assert [line for line in after.split("\n") if "half done" in line] == [
            line for line in after.split("\n") if "Step 80 " in line
        ]
        kept = b"\n".join(tree(vault).values()).decode()
        assert [text for text in saved if text not in kept] == []
        assert (call("review")["items"], "akm review" in after) == ([], False)
        assert {f["code"] for f in findings("audit") if f["severity"] != "info"} <= {
            "blind-test-due",
            "hook-inactive",
        }
