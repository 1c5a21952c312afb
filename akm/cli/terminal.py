"""The real terminal: printing, and asking the person who sits at it."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import click

from akm.display import STYLE, diff_lines
from akm.errors import AkmError
from akm.replies import harmless
from akm.terminal import Terminal


def echo(line: str, *, err: bool = False) -> None:
    """Prints a line with its secrets masked. No escape code but akm's own colours gets through."""
    pieces = STYLE.split(line)  # text and colour codes take turns
    pieces[::2] = map(harmless, pieces[::2])
    pieces[1::2] = (f"\x1b{code}" for code in pieces[1::2])
    colour = None
    if os.environ.get("NO_COLOR"):
        colour = False
    click.echo("".join(pieces), err=err, color=colour)


def say(message: str) -> None:
    """Prints a message on stderr, apart from the reply."""
    echo(message, err=True)


def show_progress(items: Sequence[Any], label: str) -> Iterable[Any]:
    """Iterates over the items with a progress bar, or after one line if stderr is no terminal."""
    if not sys.stderr.isatty():
        say(f"{label} ({len(items):,})…")
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, label, console=Console(stderr=True), transient=True)


class RealTerminal(Terminal):
    """The process's own stdin and stderr. A program or an `unattended` agent is asked nothing."""

    def __init__(self, *, unattended: bool) -> None:
        self._unattended = unattended

    @property
    def interactive(self) -> bool:
        """Whether a person can be asked: the run is attended, with stdin and stderr on a tty."""
        if self._unattended:
            return False
        return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))

    def say(self, message: str) -> None:
        """Prints a message for the person on stderr."""
        say(message)

    def confirm(self, question: str, *, default: bool = False) -> bool:
        """Asks a question on stderr, and tells whether the answer was yes."""
        return click.confirm(harmless(question), default=default, err=True)

    def confirm_change(self, questions: list[str], diff: str) -> bool:
        """Shows a change's diff and its questions, and asks whether to go ahead."""
        say("\n".join([*diff_lines(diff), "", *questions]))
        return self.confirm("Go ahead?")

    def read_key(self) -> str:
        """Waits for one key press, and returns its character in lower case."""
        return click.getchar().lower()

    def stdin(self) -> BinaryIO:
        """Returns the piped input as a stream of bytes, and refuses if stdin is a terminal."""
        if sys.stdin.isatty():
            raise AkmError("usage", "Give the text as an argument, on stdin or with --file.")
        return sys.stdin.buffer
