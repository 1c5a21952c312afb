"""Recall gives the right note when it is needed, and is silent otherwise."""

import json

import pytest

from akm.recall.failures import lessons_for
from akm.vault.audience import ANY_AGENT
from akm.vault.cache.memos import Memos
from akm.vault.judgements import digest_of_memo
from tests.support.files import write
from tests.support.terminal import akm, call

PRICES = "price, money, currency, rounding, 가격, 금액"
CENTS = "Prices are stored as integer cents, because floats broke the tax totals."
DECIMAL = "Prices use decimal columns now, because of JPY and KWD."
MERGE = "A pull failed with `fatal: refusing to merge unrelated histories`. Clone it afresh."
REFUSAL = (
    "From ../shop\n * branch main -> FETCH_HEAD\nfatal: refusing to merge unrelated histories\n"
)


def save(kind, text, cue, *options):
    return call("route", "--as", kind, "--when", cue, *options, text)["path"]


def given(prompt, *options):
    return call("recall", prompt, *options)["text"]


def hook(vault, prompt, **data):
    stdin = json.dumps({"session_id": "s1", "prompt": prompt, **data})
    return akm("hook", "prompt", "--runtime", "claude-code", "--vault", vault, stdin=stdin).out


def lesson(vault, output, session=None):
    memos = Memos.as_they_are(vault).heard_by(ANY_AGENT.working_on(()))
    return lessons_for(memos, vault, "git pull", output, session=session)


def judge(vault, text, relation, other):
    digests = {memo.text: digest_of_memo(memo) for memo in Memos.as_they_are(vault).all()}
    line = f"- 2026-01-01 | codex | {digests[text]} | {relation} {digests[other]}\n"
    write(vault / "99-system/JUDGED.md", line)


def test_a_turn_that_only_steers_the_agent_recalls_nothing(vault):
    save("technique", "In Rust, label the outer loop.", "continue, nested loop, 계속")
    save("technique", "Flush the DNS cache.", "cannot resolve host, error, try again, help")
    turns = ["continue", "Can you help me resolve this please? see the error attached.", "계속해줘"]

    assert [given(turn) for turn in (*turns, "try again")] == [""] * 4
    assert "Rust" in given("continue the outer loop from a nested loop")


def test_a_topic_is_searched(vault):
    save("technique", "Build it concurrently.", "lock", "--topic", "Adding an index in Postgres")
    call("route", "--as", "preference", "--topic", "Booking a flight", "An aisle seat.")

    assert "concurrently" in given("postgres needs an index here")
    assert "aisle" in given("book me a flight")


def test_what_nobody_typed_recalls_nothing(vault):
    save("technique", "Verify it on the raw request body.", "webhook signature")
    untyped = [
        "<task-notification>\n<summary>Checked the webhook signature</summary>\n</task-notification>",
        "<system-reminder>A file about the webhook signature was changed.</system-reminder>",
        "Stop hook feedback: webhook signature",
    ]

    assert [hook(vault, text) for text in untyped] == [""] * 3
    assert "raw request" in hook(vault, "the webhook signature check fails")


def test_a_pasted_log_has_no_say_unless_a_lesson_knows_its_error(vault):
    save("technique", "Verify it on the raw request body.", "webhook signature")
    save("failure-pattern", MERGE, "new repository")

    assert given("why?\n```\n12:00:01 GET /webhook 200\n12:00:02 GET /signature 200\n```") == ""
    assert "Clone it afresh" in given(f"why?\n```\n{REFUSAL}```")


def test_a_decision_comes_with_a_later_one_that_has_its_cue(vault):
    old = save("decision", CENTS, f"{PRICES}; how do I store integer cents")
    save("decision", DECIMAL, f"{PRICES}; what about yen")
    assert DECIMAL in given("how should I store the price?")

    today = Memos.as_they_are(vault).of_note(old)[0].date
    write(vault / old, (vault / old).read_text().replace(today, "2020-01-01"))

    _, first, second = given("store integer cents").split("\n")
    assert (DECIMAL in first, CENTS in second, "may replace this" in second) == (True, True, True)
    assert CENTS not in given("decimal columns for JPY", "--session", "s1")
    assert given("store integer cents", "--session", "s1") == ""


def test_an_agents_later_decision_does_not_silence_the_users(vault):
    old = save("decision", CENTS, PRICES)
    today = Memos.as_they_are(vault).of_note(old)[0].date
    write(vault / old, (vault / old).read_text().replace(today, "2020-01-01"))
    call("agent", "route", "--as", "decision", "--when", PRICES, DECIMAL)
    assert CENTS not in given("decimal columns for JPY", "--session", "s1")

    text = given("store integer cents", "--session", "s1")

    assert (CENTS in text, "may replace" in text) == (True, False)


def test_a_superseded_decision_gives_way_to_its_successor(vault):
    old = save("decision", CENTS, PRICES)
    call("route", "--supersedes", old, DECIMAL)

    text = given("currency rounding of a price")

    assert (DECIMAL in text, CENTS in text) == (True, False)


@pytest.mark.parametrize(
    "verdict", [(CENTS, "replaced by", DECIMAL), (DECIMAL, "replaces", CENTS)], ids=["old", "new"]
)
def test_the_hook_follows_a_verdict_from_the_cache(vault, verdict):
    save("decision", CENTS, PRICES)
    save("decision", DECIMAL, "yen")
    judge(vault, *verdict)
    akm("hook", "start", "--runtime", "claude-code", "--vault", vault, stdin="{}")
    (vault / "99-system/JUDGED.md").unlink()

    assert DECIMAL in hook(vault, "integer cents and rounding")
    assert DECIMAL not in given("integer cents and rounding")


def test_a_successor_that_a_session_may_not_hear_is_not_given_and_nor_is_the_old_one(vault):
    save("decision", CENTS, PRICES, "--audience", "open")
    save("decision", DECIMAL, "yen")
    assert CENTS in given("integer cents and rounding", "--shared")

    judge(vault, CENTS, "replaced by", DECIMAL)

    assert given("integer cents and rounding", "--shared") == ""


@pytest.mark.parametrize("kind", ["failure-pattern", "technique"])
def test_a_failed_command_brings_the_note_that_quotes_its_error_once(vault, kind):
    save(kind, MERGE, "new repository")

    assert lesson(vault, "merge: nope - not something we can merge\n") == ""
    assert lesson(vault, "") == ""
    assert "Clone it afresh" in lesson(vault, f"{'noise ' * 5000}\n{REFUSAL}", "s1")
    assert lesson(vault, REFUSAL, "s1") == ""


def test_a_lesson_fits_another_instance_of_its_error_and_stays_in_its_project(vault):
    text = "seed.py gave ModuleNotFoundError: No module named 'dotenv'. Use uv run."
    save("failure-pattern", text, "missing module")
    save("failure-pattern", MERGE, "new repository", "--project", "shop")

    assert "uv run" in lesson(vault, "ModuleNotFoundError: No module named 'yaml'")
    assert lesson(vault, REFUSAL) == ""


def test_a_note_says_which_of_its_files_are_gone(home, vault, monkeypatch):
    shop = home / "shop"
    tax = write(shop / "src/tax.py", "")
    write(shop / "packages/web/src/cart.ts", "")
    call("project", "tie", "shop", shop)
    others = "src/cart.ts, /src/a.py, https://example.com/src/b.py, src/*.py and React/Next.js"
    save("technique", f"VAT is in `src/tax.py`. See {others}.", "vat rounding", "--project", "shop")
    save("technique", "Templates keep it in src/old.py.", "vat rounding")
    monkeypatch.chdir(shop / "packages")
    assert "no longer" not in given("vat rounding")

    tax.unlink()

    text = given("vat rounding")
    assert (text.count("no longer"), "in this checkout: src/tax.py)" in text) == (1, True)
    assert "no longer" in hook(vault, "vat rounding", cwd=str(shop))
    monkeypatch.chdir(write(home / "other/src/main.py", "").parent.parent)
    elsewhere = given("vat rounding", "--project", "shop")
    assert ("VAT is in" in elsewhere, "no longer" in elsewhere) == (True, False)
