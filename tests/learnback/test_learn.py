from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from tests.support.files import PROCEDURE, TOKEN, write
from tests.support.terminal import call, codes, error_of

FAILURE = "The release skipped the database migration."


@pytest.fixture
def procedure(vault):
    return vault / call("route", "--as", "workflow", PROCEDURE)["path"]


def opened(cause, *options):
    return call("agent", "learn", "open", FAILURE, "--cause", cause, *options)["path"]


def refusal(path):
    return error_of("learn", "close", path, "--evidence", "Tried it.", status=1)["code"]


def append(path, text):
    write(path, (path.read_text() if path.exists() else "") + text)


def test_a_failure_has_its_sections_and_the_same_one_adds_an_occurrence(vault, procedure):
    path = opened("procedure", "--target", "release-the-shop")
    again = call(
        "learn",
        "open",
        "The release skipped the migration!",
        "--cause",
        "procedure",
        "--target",
        procedure,
    )

    text = (vault / path).read_text()
    headings = [line[3:] for line in text.splitlines() if line.startswith("## ")]
    assert headings == [
        "Symptom",
        "Occurs when",
        "Cause",
        "Prevention",
        "Learn Back",
        "Occurrences",
    ]
    assert (again["path"], again["occurrences"]) == (path, 2)
    assert "The release skipped the migration!" in text
    assert codes("validate") == []


def test_only_a_real_change_and_evidence_close_it(vault, procedure):
    path = opened("procedure", "--target", "release-the-shop")
    assert refusal(path) == "cause-unchanged"

    procedure.write_text(
        procedure.read_text()
        .replace("modified: 20", "modified: 19")
        .replace("the tests", "the\n  tests")
    )
    call("verify", "release-the-shop", "--verdict", "pass", "--evidence", "Looks fine.")
    renamed = vault / call("mv", "release-the-shop", "release")["path"]
    assert refusal(path) == "cause-unchanged"

    append(renamed, "\nRun the migration before the tag.\n")
    assert error_of("learn", "close", path, status=1)["code"] == "evidence-required"
    call("learn", "close", path, "--evidence", "The next release migrated.")

    assert '"Run the migration before the tag."' in (vault / path).read_text()
    assert call("learn", "list")["open"] == []
    assert opened("procedure", "--target", "release") == path
    assert refusal(path) == "cause-unchanged"


def test_a_memory_failure_gets_a_pointer_that_does_not_close_it(vault):
    path = opened("memory")
    pointers = vault / "40-memory/failure-prevention.md"
    assert FAILURE in pointers.read_text()
    call("route", "--as", "failure-pattern", "Another failure, with a pointer of its own.")
    assert refusal(path) == "cause-unchanged"

    pointers.write_text(pointers.read_text().replace(FAILURE, "Migrate before you tag."))
    assert call("learn", "close", path, "--evidence", "It did.")["what_changed"]


@pytest.mark.parametrize(
    ("cause", "file"),
    [
        ("router", "99-system/ROUTER.md"),
        ("schema", "99-system/SCHEMA.md"),
        ("context", "30-context/users/me.md"),
        ("rubric", "70-evaluation/rubrics/done.md"),
    ],
)
def test_each_cause_names_the_file_that_must_change(vault, cause, file):
    path = opened(cause)
    call("mv", call("route", "--as", "concept", "Herons wade.")["path"], "--as", "run")
    assert refusal(path) == "cause-unchanged"
    append(vault / file, "\nA sentence that mends it.\n")
    assert call("learn", "close", path, "--evidence", "Tried it.")["change"]


def test_wrong_knowledge_is_mended_by_archiving_it(vault):
    note = call("route", "--as", "concept", "Migrations run by themselves.")["path"]
    assert error_of("learn", "open", FAILURE, "--cause", "knowledge")["code"] == "target-required"
    path = opened("knowledge", "--target", note)
    call("archive", note)
    assert "deprecated" in call("learn", "close", path, "--evidence", "Gone.")["what_changed"][0]


def test_a_secret_is_refused_in_a_failure_and_in_evidence(procedure):
    assert error_of("learn", "open", TOKEN, "--cause", "memory", status=1)["code"] == "secret"
    assert (
        error_of("verify", procedure, "--verdict", "pass", "--evidence", TOKEN, status=1)["code"]
        == "secret"
    )


@pytest.mark.parametrize(
    ("before", "verdict", "after"),
    [
        ("unverified", "pass", "reviewed"),
        ("draft", "pass_with_note", "reviewed"),
        ("canonical", "pass", "canonical"),
        ("unverified", "hold", "unverified"),
        ("reviewed", "fail", "reviewed"),
    ],
)
def test_a_pass_raises_trust_and_a_fail_opens_learn_back(vault, procedure, before, verdict, after):
    procedure.write_text(procedure.read_text().replace("unverified", before))

    reply = call("verify", procedure, "--verdict", verdict, "--evidence", "Expected v2; saw v2.")

    assert f"trustLevel: {after}\n" in procedure.read_text()
    assert "Expected v2; saw v2." in (vault / reply["path"]).read_text()
    assert [f["cause"] for f in call("learn", "list")["open"]] == ["procedure"] * (
        verdict == "fail"
    )
    assert codes("validate") == []


RULE = "Run the database migration before each release."


@pytest.mark.parametrize("is_saved_first", [True, False])
@pytest.mark.parametrize(
    ("cause", "save"),
    [
        (["context"], ["--as", "preference", RULE]),
        (["context"], ["--as", "preference", "--project", "shop", RULE]),
        (["memory"], ["--as", "preference", RULE]),
        (["memory"], ["--as", "constraint", "배포 전에 마이그레이션을 실행한다."]),
        (["procedure", "--target", "release-the-shop"], ["--into", "release-the-shop", RULE]),
    ],
)
def test_one_save_mends_a_failure_in_either_order(procedure, cause, save, is_saved_first):
    if is_saved_first:
        call("agent", "route", *save)
    path = opened(*cause)
    if not is_saved_first:
        call("agent", "route", *save)

    assert call("agent", "learn", "close", path, "--evidence", "It migrated.")["what_changed"]

    assert "open failures" not in call("brief")["text"]
    assert codes("validate") == []
    assert opened(*cause) == path
    assert refusal(path) == "cause-unchanged"  # that rule did not prevent the repeat


def test_a_rule_that_is_old_or_about_something_else_mends_nothing(vault):
    with time_machine.travel(datetime.now(UTC) - timedelta(days=3)):
        call("route", "--as", "preference", RULE)
    call("route", "--as", "preference", "Indent with tabs.")

    assert refusal(opened("context")) == "cause-unchanged"
