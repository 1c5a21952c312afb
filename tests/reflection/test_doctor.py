"""A model reads the runtimes' instructions, and Doctor and review show what it found."""

import pytest

from tests.support.files import tree, write
from tests.support.judge import task_on
from tests.support.terminal import akm, call, git
from tests.support.verdicts import INSTRUCTIONS, judge_instructions

CONFLICT = {"a": "before lunch", "b": "whole day", "why": "the time differs"}

pytestmark = pytest.mark.usefixtures("vault")


@pytest.fixture
def own(home):
    return write(home / ".claude/CLAUDE.md", "- Finish before lunch.\n- Take the whole day.\n")


@pytest.fixture
def work(home, monkeypatch):
    git(home, "init", "work")
    monkeypatch.chdir(home / "work")
    return home / "work"


def doctor(*options):
    return call("doctor", *options)["findings"]


def test_a_conflict_shows_in_doctor_and_review_until_its_text_changes(own):
    assert (doctor(), "akm reflect" in akm("doctor").out) == ([], True)

    reply = judge_instructions(CONFLICT)

    [row] = doctor()
    assert (row["code"], row["by"], row["disposition"]) == ("conflict", "model", "hold")
    [item] = call("review")["items"]
    assert item["evidence"] == ["- Finish before lunch.", "- Take the whole day."]
    assert [each["id"] for each in reply["proposed"]] == [item["id"]]
    assert task_on(INSTRUCTIONS) is None
    write(own, "- Finish before lunch.\n- Be kind.\n")
    assert (doctor(), call("review")["items"]) == ([], [])
    assert task_on(INSTRUCTIONS) is not None


def test_what_is_dismissed_leaves_both_lists_and_none_of_its_words_is_in_the_vault(own, vault):
    judge_instructions(CONFLICT)
    call("review", "--dismiss", call("review")["items"][0]["id"])
    assert (doctor(), call("review")["items"], len(doctor("--all"))) == ([], [], 1)
    assert "lunch" not in (vault / "99-system/SET-ASIDE.md").read_text()


def test_a_new_preference_alone_has_the_instructions_read_at_most_once_a_day(own):
    judge_instructions()
    call("route", "--as", "preference", "Use metric units.")
    assert task_on(INSTRUCTIONS) is None


def test_a_dry_run_stores_nothing(own):
    task = task_on(INSTRUCTIONS)
    call("reflect", "--answer", task["id"], "--text", '[{"a": 0, "b": 1}]', "--dry-run")
    assert doctor() == []


@pytest.mark.parametrize(("until", "codes"), [("2020-03-01", ["stale"]), ("2999-03-01", [])])
def test_a_date_counts_once_it_has_passed(own, until, codes):
    judge_instructions({"problem": "expires", "a": "lunch", "until": until})
    assert [row["code"] for row in doctor()] == codes


@pytest.mark.parametrize(
    "row",
    [
        {},
        {"b": "lunch"},
        {"problem": "duplicate", "b": "whole day"},
        {"problem": "expires", "until": "soon"},
        {"problem": "missing"},
        {"problem": "only_in_memory"},
        {"problem": "personal"},
    ],
)
def test_a_row_that_the_files_disprove_is_dropped(own, row):
    assert judge_instructions({"a": "lunch", **row}, status=1)["rejected"]
    assert doctor() == []


def test_the_same_rule_in_other_words_has_no_edit(own, work):
    write(work / "CLAUDE.md", "- Have all the work done by noon.\n")
    judge_instructions({"problem": "duplicate", "a": "by noon", "b": "lunch"})
    assert [(row["code"], row["diff"]) for row in doctor()] == [("duplicate", None)]


def test_a_model_says_which_absent_path_matters(own, work):
    write(work / "docs/index.md", "Docs")
    write(
        work / "CLAUDE.md", "- Write the plan to `docs/plan.md`.\n- Read `gone/guide.md` first.\n"
    )
    assert [row["line"] for row in doctor()] == [1]
    judge_instructions({"problem": "missing", "a": "guide.md"})
    assert [row["line"] for row in doctor()] == [2]
    write(work / "gone/guide.md", "Back again.")
    assert doctor() == []


def test_a_projects_name_as_an_everyday_word_makes_no_rule_that_projects(home, work):
    soul = "You are a helpful assistant. You help with code and creative work.\n"
    write(home / ".hermes/SOUL.md", f"{soul}In the work repo, prices are in cents.\n")
    call("route", "--project", "work", "Prices are stored in cents.")
    before = tree(home / ".hermes")
    assert doctor("--all") == []

    judge_instructions({"problem": "one_project", "a": "work repo", "project": "work"})

    [row] = doctor()
    assert (row["code"], row["disposition"], row["line"]) == ("misplaced", "candidate", 2)
    assert [item["kind"] for item in call("review", "--kind", "misplaced")["items"]] == [
        "misplaced"
    ]
    assert tree(home / ".hermes") == before
