import json
from datetime import UTC, datetime, timedelta

import pytest

from akm.recall.lasting_phrases import correction_in
from tests.support.files import TOKEN, add_note, tree, write
from tests.support.judge import answer, task_on, typed
from tests.support.terminal import akm, call, error_of

SAID = "From now on use pnpm instead of npm."


def hook(vault, event, prompt="", *options, session="s1", runtime="claude-code"):
    stdin = json.dumps({"session_id": session, "prompt": prompt})
    out = akm("hook", event, "--runtime", runtime, "--vault", vault, *options, stdin=stdin).out
    return json.loads(out)["hookSpecificOutput"]["additionalContext"] if out else ""


def waiting():
    return call("corrections", "list")["corrections"]


def transcript(home, session, *texts, days_ago=1, **keys):
    start = datetime.now(UTC) - timedelta(days=days_ago)
    rows = (
        {
            "type": "user",
            "sessionId": session,
            "timestamp": (start + timedelta(seconds=n)).isoformat(),
        }
        | {"message": {"role": "user", "content": text}, **keys}
        for n, text in enumerate(texts)
    )
    path = home / f".claude/projects/-shop/{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in rows)


@pytest.fixture(autouse=True)
def _started(vault):
    hook(vault, "start", session="first")


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("Fix the build. And remember: no lock files.", "And remember: no lock files."),
        ("앞으로 커밋 메시지는 영어로 써", "앞으로 커밋 메시지는 영어로 써"),
        (
            "From now on, follow these:\n- no any\n- no enums\nThen fix it.",
            "From now on, follow these: - no any - no enums",
        ),
        (
            "From now on keep each upload. Unless I say so.",
            "From now on keep each upload. Unless I say so.",
        ),
        ("Fix it. We use tabs. Remember that.", "We use tabs. Remember that."),
        ("Never seen it on my machine.", ""),
        ("I can't remember the name. Do you remember?", ""),
        ('The banner says "From now on, sign in." and is cut off.', ""),
        ("Translate this:\n```\nFrom now on use tabs.\n```", ""),
    ],
)
def test_only_what_should_last_is_taken_from_a_prompt(prompt, kept):
    assert correction_in(prompt) == kept


@pytest.mark.parametrize(
    "prompt",
    [
        "The app crashes at login. Never seen it on my machine.",
        "fix the lint errors\nsrc/a.ts\n  12:5 error  Never use any. From now on, name a type  no-any",
        "Why does this fail?\nWARNING: Remember, never run it as root.\nmake: *** [build] Error 1",
    ],
)
def test_a_bug_report_and_its_pasted_log_are_no_correction(vault, prompt):
    assert "lasting correction" not in hook(vault, "prompt", prompt)
    assert waiting() == []


def test_a_correction_waits_masked_outside_the_vault_until_it_is_kept(home, vault):
    before = tree(vault)
    line = hook(vault, "prompt", f"Here is the log. From now on, print no {TOKEN} in a log.")
    [correction] = waiting()

    assert "--when" in line
    assert correction["text"] == "From now on, print no [secret] in a log."
    assert tree(vault) == before
    assert not any(
        TOKEN.encode() in (each or b"") for each in tree(home / ".local", skip=()).values()
    )
    call("corrections", "keep", correction["id"])
    assert (waiting(), correction["text"] in call("brief")["text"]) == ([], True)


def test_one_that_the_agent_saved_or_the_user_dismissed_does_not_wait(vault):
    hook(vault, "prompt", SAID)
    call("agent", "route", "--as", "preference", "Use pnpm, not npm.")
    hook(vault, "prompt", "Remember: no emoji in commits.")
    [other] = waiting()
    call("corrections", "dismiss", other["id"])
    hook(vault, "prompt", "Remember, no emoji in commits!", session="s2")
    assert waiting() == []
    assert error_of("corrections", "keep", "nothing")["code"] == "correction-not-found"


def test_a_group_chats_words_are_not_the_users(vault):
    assert (hook(vault, "prompt", SAID, "--shared"), waiting()) == ("", [])


def test_only_equal_wording_is_one_correction(vault):
    for session, said in enumerate([SAID, SAID.upper(), "From now on use pnpm, not npm."]):
        hook(vault, "prompt", said, session=str(session))
    assert [each["count"] for each in waiting()] == [2, 1]


@pytest.mark.parametrize("sure", [True, False])
def test_a_saying_stops_waiting_once_reflection_has_taken_its_turn(vault, sure):
    other = "From now on keep the logs short."
    for said in (SAID, other):
        hook(vault, "prompt", said)
        typed(said)
    row = {"id": 0, "quote": SAID, "text": "Use pnpm.", "kind": "preference", "everywhere": True}
    task = task_on(SAID)
    call("reflect", "--answer", task["id"], "--dry-run", stdin=json.dumps([row]))
    assert len(waiting()) == 2

    answer(task, [row | {"sure": sure}])

    assert [each["text"] for each in waiting()] == [other]


def test_scan_lists_explicit_phrases_and_goes_on_where_it_stopped(home, vault):
    injected = f"<system-reminder>{SAID}</system-reminder>"
    transcript(home, "a", SAID, "Never touch the staging database.", injected)
    transcript(home, "b", SAID.upper(), [{"type": "tool_result", "content": SAID}])
    transcript(home, "meta", SAID, isMeta=True)
    transcript(home, "old", SAID, days_ago=40)
    before = tree(home / ".claude"), tree(vault)

    def counts(*options):
        return [
            each["count"]
            for each in call("corrections", "scan", "claude-code", *options)["corrections"]
        ]

    assert counts("--since", "30") == counts("--since", "30") == [2]
    assert (tree(home / ".claude"), tree(vault)) == before
    transcript(home, "b", SAID, "Remember that staging is shared.", days_ago=0)
    assert counts() == [4, 1]
    assert "`akm reflect` finds the rest" in akm("corrections", "scan").out


def test_an_unknown_format_is_not_checked(home, vault):
    write(home / ".claude/projects/-shop/a.jsonl", json.dumps({"said": SAID}) + "\n")
    write(home / ".hermes/state.db", "no database")
    found = call("corrections", "scan", "claude-code", "hermes", "aside")["findings"]
    assert [finding["code"] for finding in found] == ["not_checked"] * 3


def test_a_failure_in_other_words_is_offered_and_again_adds_to_it(vault):
    first = call(
        "learn", "open", "The deploy broke since the migration was not run.", "--cause", "memory"
    )
    second = call(
        "learn", "open", "Forgot the migration before a deploy, site down.", "--cause", "memory"
    )
    assert [each["path"] for each in second["alike"]] == [first["path"]]

    call("undo", second["change"])
    again = call(
        "learn",
        "open",
        "Site down.",
        "--again",
        first["path"],
        "--prevention",
        "Migrate before each deploy.",
    )

    assert (again["path"], again["occurrences"]) == (first["path"], 2)
    assert "- Migrate before each deploy." in call("brief")["text"]


def test_a_close_takes_its_prevention_from_the_change(vault):
    note = add_note(vault, "50-procedures/workflows/release.md", "1. Tag it.\n")
    failure = call(
        "learn",
        "open",
        "The release went out untested.",
        "--cause",
        "procedure",
        "--target",
        "release",
    )
    write(note, note.read_text() + "2. Run the smoke tests before the release.\n")

    call("learn", "close", failure["path"], "--evidence", "It was tested.")

    assert "Run the smoke tests before the release." in call("brief")["text"]
    assert "## Prevention\n\nNot known yet" not in (vault / failure["path"]).read_text()


@pytest.mark.parametrize("details", [1, 60])
def test_a_failure_with_no_prevention_keeps_the_lesson_at_its_end(vault, details):
    middle = " ".join(f"Then the job {number} was retried." for number in range(details))
    lesson = "Warm the cache before the switch."
    call("route", "--as", "failure", f"The launch timed out at noon. {middle} {lesson}")
    text = call("brief")["text"]
    assert "The launch timed out at noon." in text
    assert lesson in text


def test_a_correction_about_this_project_is_kept_for_it_in_the_words_that_are_given(home, vault):
    hook(vault, "prompt", "From now on, leave this project's gen/ alone.", "--project", "shop")
    kept = call(
        "corrections", "keep", waiting()[0]["id"], "--text", "In this repo, leave gen/ alone."
    )
    assert kept["project"] == "shop"
    assert "leave gen/ alone" in call("brief", "--project", "shop")["text"]


def test_another_failure_is_not_merged_and_only_the_latest_prevention_is_given(vault):
    def opened(text, *options):
        return call("learn", "open", text, "--cause", "memory", *options)["path"]

    first = opened("The deploy skipped the database migration.", "--prevention", "Migrate last.")
    assert opened("The deploy skipped the database backup.") != first
    opened("Again.", "--again", first, "--prevention", "Migrate first.")

    text = call("brief")["text"]
    assert ("Migrate first." in text, "Migrate last." in text) == (True, False)
    assert "Migrate last." in (vault / first).read_text()
