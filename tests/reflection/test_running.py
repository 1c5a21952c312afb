"""Reflection with a model that akm starts, and with one that fails."""

import time
from unittest.mock import patch

import pytest

from akm.reflection.progress import Progress
from akm.reflection.turns.inquiry import TurnInquiry
from tests.support.judge import configure, items_in, known_in, prompts_sent, typed, use_as_model
from tests.support.terminal import akm, call, error_of, spawn

KEEPS_EACH_TURN = """
rows = [
    {"id": item["id"], "quote": item["text"], "text": item["text"], "kind": "preference",
     "everywhere": True, "sure": True}
    for item in items if "turns that one person typed" in prompt
]
print(json.dumps(rows))
"""
WAITS_FOR_A_FILE = """
while not os.path.exists(os.path.expanduser("~/go")) and os.getppid() != 1:
    time.sleep(0.01)
"""

pytestmark = pytest.mark.usefixtures("vault")


def times_in_brief(text):
    return call("brief")["text"].count(text)


def wait_for_a_prompt():
    while not prompts_sent():
        time.sleep(0.01)


def test_all_batches_are_one_change_and_each_knows_what_the_last_found(monkeypatch):
    monkeypatch.setattr(TurnInquiry, "batch_size", 1)
    use_as_model(KEEPS_EACH_TURN)
    typed("Use metric units.")
    typed("표보다 목록을 써 줘.")
    reply = call("reflect")

    assert len(reply["filed"]) == 2
    assert reply["tokens"] > 0
    assert "Use metric units." in known_in(prompts_sent()[1]).values()
    assert call("reflect")["tokens"] == 0
    call("undo", reply["change"])
    assert times_in_brief("metric") + times_in_brief("목록") == 0


def test_only_the_last_weeks_are_read_unless_since_says_more():
    use_as_model(KEEPS_EACH_TURN)
    typed("Use metric units.", days_ago=60)
    assert call("reflect")["filed"] == []
    assert len(call("reflect", "--since", 90)["filed"]) == 1


@pytest.mark.parametrize(
    "script",
    ["sys.exit('Not logged in')", "print('[{\"id\": 0,')", "print('[1, 2]')", "time.sleep(60)"],
)
def test_a_model_that_fails_changes_nothing_and_loses_no_turn(monkeypatch, script):
    typed("Use metric units.")
    use_as_model(script)
    with patch("akm.tasks.model.TIMEOUT_SECONDS", 0.5 if "sleep" in script else 60):
        reply = call("reflect", status=1)
    assert len(reply["failures"]) == 1
    assert reply["change"] is None

    use_as_model(KEEPS_EACH_TURN)
    call("reflect")
    assert times_in_brief("Use metric units.") == 1


def test_a_second_run_is_refused_while_one_is_going(home):
    typed("Use metric units.")
    use_as_model(WAITS_FOR_A_FILE + KEEPS_EACH_TURN)
    with spawn("reflect") as first:
        wait_for_a_prompt()
        assert error_of("reflect")["code"] == "locked"
        call("route", "--as", "preference", "The vault is free meanwhile.")
        (home / "go").touch()
        first.communicate()
    assert first.returncode == 0
    assert times_in_brief("Use metric units.") == 1


def test_a_run_that_is_killed_while_it_asks_loses_no_turn(home):
    typed("Use metric units.")
    use_as_model(WAITS_FOR_A_FILE + KEEPS_EACH_TURN)
    with spawn("reflect") as first:
        wait_for_a_prompt()
        first.kill()
    (home / "go").touch()
    call("reflect")
    assert times_in_brief("Use metric units.") == 1


@pytest.mark.parametrize(
    ("place", "times_asked"),
    [("akm.changes.transaction._apply", 2), (f"{Progress.__module__}.Progress.save", 1)],
)
def test_a_run_that_ends_just_before_or_after_its_change_doubles_nothing(place, times_asked):
    typed("Use metric units.")
    use_as_model(KEEPS_EACH_TURN)
    with patch(place, side_effect=SystemExit), pytest.raises(SystemExit):
        call("reflect")
    call("reflect")
    assert times_in_brief("Use metric units.") == 1
    assert [items_in(each) for each in prompts_sent()] == [["Use metric units."]] * times_asked


def test_the_daily_cap_stops_a_run_before_it_spends():
    typed("Use metric units.")
    use_as_model(KEEPS_EACH_TURN)
    configure(reflect_daily_tokens=100)
    reply = call("reflect")
    assert (reply["tokens"], reply["left"], prompts_sent()) == (0, 1, [])

    configure(reflect_daily_tokens=100_000)
    assert call("reflect")["left"] == 0


def test_with_no_model_the_error_names_the_three_ways():
    message = error_of("reflect")["message"]
    assert all(way in message for way in ("--ask", "ask_command", "--tasks"))


def test_a_misspelled_cap_is_named():
    configure(reflect_dayly_tokens=5)
    assert "no key `reflect_dayly_tokens`" in akm("status").err
