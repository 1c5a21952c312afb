"""Asking the person at the terminal what a text is: one key."""

from dataclasses import replace

import click

from akm.cli.terminal import echo
from akm.display import style
from akm.routing.classifier import DISCARD
from akm.routing.decide import Decision, settled
from akm.routing.kinds import KEYS, Kind, parse_kind
from akm.secrets import mask
from akm.text import gist


def choose_kind(text: str, guess: Decision) -> Decision:
    choice = ask_for_key(text, guess, {})
    return chosen(parse_kind(choice), text, guess) if choice else guess


def chosen(kind: Kind, text: str, guess: Decision) -> Decision:
    return replace(settled(kind, text, "chosen by you", chosen=True), candidates=guess.candidates)


def ask_for_key(text: str, guess: Decision, extra: dict[str, str]) -> str | None:
    """The kind or the `extra` choice behind the key that was pressed; None for Enter."""
    top = [candidate for candidate in guess.candidates if candidate.layer != DISCARD]
    choices = {str(number): candidate.layer for number, candidate in enumerate(top, 1)}
    echo(f"\n{gist.shorten(gist.plain(mask(text)), 300)}", err=True)
    echo("  ".join(f"[{n}] {c.layer} {c.score:.0%}" for n, c in enumerate(top, 1)), err=True)
    others = " ".join(
        f"[{key}] {name.removeprefix('operational-')}" for key, name in (KEYS | extra).items()
    )
    echo(style(f"{others} [Enter] inbox", dim=True), err=True)
    choices |= KEYS | extra
    while (key := click.getchar().lower()) not in ("\r", "\n", ""):
        if key in choices:
            return choices[key]
    return None
