"""Printing. akm's own colours reach the terminal, and no other escape code does."""

import os

import click

from akm.display import STYLE
from akm.replies import harmless


def echo(line: str, *, err: bool = False) -> None:
    pieces = STYLE.split(line)
    pieces[::2] = map(harmless, pieces[::2])
    pieces[1::2] = (f"\x1b{code}" for code in pieces[1::2])
    click.echo("".join(pieces), err=err, color=False if os.environ.get("NO_COLOR") else None)
