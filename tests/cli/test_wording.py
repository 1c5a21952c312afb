"""A reply says what to do in words, and leaves scores and raw names to the JSON."""

from tests.support.terminal import akm, call


def test_an_unsure_text_names_its_likely_layers_without_scores(vault):
    candidates = call("route", "blue herons", "--dry-run")["candidates"]
    best = next(each for each in candidates if each["layer"] != "discard")
    out = akm("route", "blue herons").out
    assert f"It may belong in the layer {best['layer']}" in out
    assert "%" not in out


def test_a_new_failure_says_what_to_change_and_how_to_close_it(vault):
    out = akm("learn", "open", "It forgot my time zone.", "--cause", "context").out
    assert "fix the cause by changing your saved preferences" in out
    assert "`learn close it-forgot-my-time-zone" in out
