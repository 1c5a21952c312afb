"""Finding where a command failed and was then got to work, by exit statuses and shared words alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from akm.runtimes.steps import ShellCall, ShellResult, Step
from akm.text.decoding import printable

_MOST_LATER_COMMANDS = 6
_LEAST_SHARED = 0.6  # of a failed command's words, for a later one to be another try at it
_OUTPUT_KEPT = 20_000  # characters, so that a long secret is still whole when it is masked
_CHANGE_OF_FOLDER = re.compile(r"\s*cd\s[^&;\n]*(?:&&|;|\n)")


class Command(NamedTuple):
    """A command that has run. `error` is the end of its output, if it failed."""

    text: str
    status: int
    error: str
    time: float
    cwd: str


class Episode(NamedTuple):
    """A command that failed, and the `later` ones of its session, of which the last one worked."""

    failed: Command
    later: list[Command]


def episodes_in(steps: Iterable[Step]) -> Iterator[Episode]:
    """Yields the episodes of each session. No command is in two of them."""
    for commands in _commands_by_session(steps):
        position = 0
        while position < len(commands):
            failed = commands[position]
            position += 1
            if not failed.error:
                continue
            later = _until_it_worked(failed, commands[position : position + _MOST_LATER_COMMANDS])
            position += len(later)
            # If only the same command ran again, then an edit or time has mended it.
            if any(each.status == 0 and each.text != failed.text for each in later):
                yield Episode(failed, later)


def _commands_by_session(steps: Iterable[Step]) -> list[list[Command]]:
    """Pairs each call with its result, and lists the commands of each session in order."""
    running = {}
    sessions = defaultdict(list)
    for content, time, session, cwd in steps:
        if isinstance(content, ShellCall):
            running[session, content.call_id] = content.command
        elif isinstance(content, ShellResult):
            text = printable(running.pop((session, content.call_id), "")).strip()
            error = ""
            if content.status != 0:
                error = printable(content.output[-_OUTPUT_KEPT:]).strip()
            if text:
                sessions[session].append(Command(text, content.status, error, time, printable(cwd)))
    return list(sessions.values())


def _until_it_worked(failed: Command, later: list[Command]) -> list[Command]:
    """Cuts the later commands after the one that worked and is most like the failed one.

    It gives none if no such command is among them.
    """
    end = 0
    best = _LEAST_SHARED
    for count, command in enumerate(later, 1):
        if command.status != 0:
            continue
        if command.text == failed.text:
            return later[:count]
        likeness = _likeness(failed.text, command.text)
        if likeness >= best:
            best = likeness
            end = count
    return later[:end]


def _likeness(failed: str, later: str) -> float:
    """Returns the share of a failed command's words that a later one has.

    Another program with the same arguments counts as the whole command.
    """
    words = _words_of(failed)
    later_words = _words_of(later)
    if words[1:] and words[1:] == later_words[1:]:
        return 1
    return len(set(words) & set(later_words)) / max(len(set(words)), 1)


def _words_of(command: str) -> list[str]:
    """Lists a command's words without their folders, and without a `cd` that leads up to it."""
    change = _CHANGE_OF_FOLDER.match(command)
    if change:
        command = command[change.end() :]
    return [word.rstrip("/").rpartition("/")[2] for word in command.split()]
