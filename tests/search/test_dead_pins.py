"""A pin does not keep a deleted text alive."""

import re

from tests.support.files import write
from tests.support.terminal import call


def found(query):
    return str(call("agent", "search", query)["results"])


def test_search_skips_the_pins_of_what_was_deleted_by_hand(vault):
    preferences = vault / call("route", "--as", "preference", "I like herons.")["path"]
    call("route", "--as", "preference", "I like otters.")
    lesson = vault / call("route", "--as", "failure-pattern", "The walrus build broke.")["path"]
    write(vault / "40-memory/mine.md", "# Mine\n\n- Feed the badgers. [[gone]]\n")

    write(preferences, re.sub("- I like herons.*\n", "", preferences.read_text()))
    lesson.unlink()

    assert "herons" not in found("herons")
    assert "walrus" not in found("walrus")
    assert found("otters").count("40-memory/") == 1
    assert "badgers" in found("badgers")
