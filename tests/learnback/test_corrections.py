import json
from datetime import UTC, datetime, timedelta

import pytest

from akm.recall.lasting_phrases import correction_in
from tests.support.files import TOKEN, add_note, tree, write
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
        ("Fix the build. And never commit the lock file.", "And never commit the lock file."),
        ("커밋 메시지는 영어로 쓰라고 했잖아", "커밋 메시지는 영어로 쓰라고 했잖아"),
        (
            "From now on, follow these:\n- no any\n- no enums\nThen fix it.",
            "From now on, follow these: - no any - no enums",
        ),
        (
            "Never delete an upload of a customer. Unless I say so. Go on.",
            "Never delete an upload of a customer. Unless I say so.",
        ),
        ("Don't run the tests for now.", ""),
        ("Why does it always fail?", ""),
        ("Translate this:\n```\nNever use tabs.\n```", ""),
        ("일단 배포는 하지 마", ""),
    ],
)
def test_only_what_should_last_is_taken_from_a_prompt(prompt, kept):
    assert correction_in(prompt) == kept


def test_a_correction_waits_masked_outside_the_vault_until_it_is_kept(home, vault):
    before = tree(vault)
    line = hook(vault, "prompt", f"Here is the log. Never print {TOKEN} in a log.")
    [correction] = waiting()

    assert "--when" in line
    assert correction["text"] == "Never print [secret] in a log."
    assert tree(vault) == before
    assert not any(
        TOKEN.encode() in (each or b"") for each in tree(home / ".local", skip=()).values()
    )
    call("corrections", "keep", correction["id"])
    assert (waiting(), correction["text"] in call("brief")["text"]) == ([], True)


def test_one_that_the_agent_saved_or_the_user_dismissed_does_not_wait(vault):
    hook(vault, "prompt", SAID)
    call("agent", "route", "--as", "preference", "Use pnpm, not npm.")
    hook(vault, "prompt", "Never write emoji in commits.")
    [other] = waiting()
    call("corrections", "dismiss", other["id"])
    hook(vault, "prompt", "Never write emoji in commits!", session="s2")
    assert waiting() == []
    assert error_of("corrections", "keep", "nothing")["code"] == "correction-not-found"


def test_a_group_chats_words_are_not_the_users(vault):
    assert (hook(vault, "prompt", SAID, "--shared"), waiting()) == ("", [])


@pytest.mark.parametrize(
    ("link", "remedy"),
    [("not-delivered", "cues set"), ("ignored", "guard add"), ("overruled", "archive")],
)
def test_a_repeat_names_the_link_that_broke(vault, link, remedy):
    call("route", "--as", "preference", "Use pnpm instead of npm.")
    if link == "overruled":
        call("route", "--as", "preference", "Use npm instead of pnpm.")
    if link != "not-delivered":
        hook(vault, "start")

    line = hook(vault, "prompt", SAID)

    [repeat] = waiting()
    assert "do not save it again" in line
    assert (repeat["link"], repeat["known"].partition("#")[0]) == (link, "30-context/users/me.md")
    assert remedy in repeat["remedy"]


def test_status_counts_repeats_before_and_after_a_fix(vault):
    def counts():
        return {r["runtime"]: (r["before"], r["after"]) for r in call("status")["repeats"]}

    call("route", "--as", "preference", "Use pnpm instead of npm.")
    for session, runtime in (("a", "codex"), ("b", "codex"), ("c", "claude-code")):
        hook(vault, "prompt", SAID, session=session, runtime=runtime)
    assert counts() == {"codex": (2, None), "claude-code": (1, None)}

    call("guard", "add", waiting()[0]["known"], "--command", "npm *", "--block")
    hook(vault, "prompt", SAID, session="d", runtime="codex")

    assert counts() == {"codex": (2, 1), "claude-code": (1, 0)}


def test_scan_lists_what_was_typed_more_than_once_and_goes_on_where_it_stopped(home, vault):
    injected = f"<system-reminder>{SAID}</system-reminder>"
    transcript(home, "a", SAID, "Never touch the staging database.", injected)
    transcript(
        home, "b", "Always use pnpm instead of npm!", [{"type": "tool_result", "content": SAID}]
    )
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
    transcript(home, "b", SAID, "Never touch the staging database", days_ago=0)
    assert counts() == [4, 2]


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


@pytest.mark.parametrize(
    ("saved", "said", "is_repeat"),
    [
        (
            "Always run the tests before you commit.",
            "Always run the linter before you commit.",
            False,
        ),
        (
            "커밋 메시지는 항상 한국어로 작성해줘.",
            "앞으로 PR 설명은 항상 한국어로 작성해줘.",
            False,
        ),
        (
            "Always run the tests before you commit.",
            "I keep telling you, run the tests before you commit!",
            True,
        ),
        ("Use pnpm instead of npm.", "npm 말고 pnpm 쓰라고 몇 번을 말해", True),
    ],
)
def test_a_rule_with_one_word_swapped_is_a_new_rule(vault, saved, said, is_repeat):
    call("route", "--as", "preference", saved)
    assert ("has had to repeat" in hook(vault, "prompt", said)) == is_repeat


def test_a_correction_about_this_project_is_kept_for_it_in_the_words_that_are_given(home, vault):
    hook(vault, "prompt", "In this project, never edit the generated folder.", "--project", "shop")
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
