"""Asking the person at the terminal what kind of text something is, with one key."""

from dataclasses import replace

from akm.display import style
from akm.routing.classifier import DISCARD
from akm.routing.decide import Decision, settled
from akm.routing.kinds import KEYS, Kind, parse_kind
from akm.secrets import mask
from akm.terminal import Terminal
from akm.text import gist

_SHOWN_CHARACTERS = 300
_NO_CHOICE = ("\r", "\n", "")


def choose_kind(terminal: Terminal, text: str, guess: Decision) -> Decision:
    """Asks what kind a text is. The router's guess stands if the person presses Enter."""
    choice = ask_for_key(terminal, text, guess, {})
    if choice is None:
        return guess
    return chosen(parse_kind(choice), text, guess)


def chosen(kind: Kind, text: str, guess: Decision) -> Decision:
    """Makes the person's choice a decision, which keeps the router's candidates."""
    decision = settled(kind, text, "chosen by you", chosen=True)
    return replace(decision, candidates=guess.candidates)


def ask_for_key(
    terminal: Terminal, text: str, guess: Decision, extra: dict[str, str]
) -> str | None:
    """Shows a text with the choices, and returns the one that was picked, or None for Enter.

    The choices are the router's guesses, all the kinds, and the `extra` ones by their keys.
    """
    guesses = [candidate for candidate in guess.candidates if candidate.layer != DISCARD]
    numbered = {str(number): candidate for number, candidate in enumerate(guesses, 1)}
    lettered = KEYS | extra
    first_row = [
        f"[{key}] {each.layer} ({each.score:.0%} likely)" for key, each in numbered.items()
    ]
    second_row = [f"[{key}] {name.removeprefix('operational-')}" for key, name in lettered.items()]
    terminal.say("\n" + gist.shorten(gist.plain(mask(text)), _SHOWN_CHARACTERS))
    terminal.say("  ".join(first_row))
    terminal.say(style(" ".join([*second_row, "[Enter] inbox"]), dim=True))

    choices = {key: candidate.layer for key, candidate in numbered.items()} | lettered
    while True:
        key = terminal.read_key()
        if key in _NO_CHOICE:
            return None
        if key in choices:
            return choices[key]
