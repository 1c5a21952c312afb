"""Printing. akm's own colours reach the terminal, and no other escape code does."""

import os
import re
from typing import Any

import click

from akm.replies import harmless

_ESCAPE = "\ufdd0"  # a noncharacter, which stands for the escape code until a line is printed
_STYLE = re.compile(rf"{_ESCAPE}(\[\d{{1,2}}m)")


def style(text: object, **options: Any) -> str:
    opening, closing = click.style("\0", **options).replace("\x1b", _ESCAPE).split("\0")
    return f"{opening}{text}{closing}"


def unstyled(text: str) -> str:
    return _STYLE.sub("", text)


def echo(line: str, *, err: bool = False) -> None:
    pieces = _STYLE.split(line)
    pieces[::2] = map(harmless, pieces[::2])
    pieces[1::2] = (f"\x1b{code}" for code in pieces[1::2])
    click.echo("".join(pieces), err=err, color=False if os.environ.get("NO_COLOR") else None)
