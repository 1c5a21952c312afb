"""What to say when a word is no command: which command was probably meant."""

from collections.abc import Collection
from typing import NamedTuple

from akm.commands import NAMES, command_named
from akm.parameters import Callers

_LEAST_LIKENESS = 0.7  # of a typo to the word that was meant


class _Purpose(NamedTuple):
    """Something that people want to do, the words that they try for it, and the right call."""

    purpose: str
    words: str
    call: str
    call_for_agents: str = ""  # where the user's call is closed to agents, but there is another


_PURPOSES = (
    _Purpose("save something", "add remember save new note create write store put", "route TEXT"),
    _Purpose("retire a note", "rm remove delete del forget drop", "archive NOTE"),
    _Purpose(
        "replace the text of a note", "edit update change replace", "route TEXT --supersedes NOTE"
    ),
    _Purpose("add to a note", "append", "route TEXT --into NOTE"),
    _Purpose("rename or refile a note", "move rename", "mv NOTE NEW_NAME"),
    _Purpose("have every session read a note", "pin", "mv NOTE --pin", "route TEXT --pin"),
    _Purpose("see what is saved", "ls dir notes", "list"),
    _Purpose("find a note", "find grep query lookup ask", "search WORDS"),
    _Purpose("read a note", "cat read view get open print", "show NOTE"),
    _Purpose("connect akm to your agents", "install connect start configure", "setup"),
    _Purpose("take akm out of your agents", "uninstall disconnect", "adapters uninstall --all"),
    _Purpose("see the latest changes", "log history", "undo --list", "list"),
    _Purpose("take back a change", "revert restore rollback", "undo"),
    _Purpose("share the vault between machines", "push pull", "sync"),
    _Purpose("check the notes", "lint", "validate"),
    _Purpose("repair what is broken", "fix repair", "audit --fix", "validate --fix"),
)
_PURPOSE_OF = {word: each for each in _PURPOSES for word in each.words.split()}
_WORDS_FOR_ACTIONS = {
    "ls": ("list", "status"),
    "list": ("status",),
    "add": ("install", "open", "set", "tie", "keep"),
    "rm": ("remove", "uninstall", "untie", "dismiss"),
    "delete": ("remove", "uninstall", "untie", "dismiss"),
    "remove": ("uninstall", "untie", "dismiss"),
    "uninstall": ("remove",),
}


def suggest_command(word: str, door: Callers) -> str:
    """Says which command a word probably stands for. Returns an empty text if none comes close."""
    if word == "version":
        return "To see the version, run `akm --version`."
    if word == "help":
        return f"For the help of one command, run `{_program(door)} COMMAND --help`."
    known = _closest(word.lower(), [*NAMES, *_PURPOSE_OF])
    if known is None:
        return ""
    if known in NAMES:
        if _is_open(known, door):
            return f"Did you mean `{_program(door)} {known}`?"
        return f"`akm {known}` is for the user alone. Ask them to run it."
    wanted = _PURPOSE_OF[known]
    for call in (wanted.call, wanted.call_for_agents):
        if call and _is_open(call, door):
            return f"To {wanted.purpose}, run `{_program(door)} {call}`."
    return f"To {wanted.purpose}, ask the user to run `akm {wanted.call}`."


def suggest_action(word: str, group: str, actions: Collection[str]) -> str:
    """Says which of a group's actions a word probably stands for, or else lists them all."""
    synonyms = [action for action in _WORDS_FOR_ACTIONS.get(word, ()) if action in actions]
    meant = next(iter(synonyms), None) or _closest(word.lower(), actions)
    if meant:
        return f"Did you mean `{group} {meant}`?"
    return f"Use one of: {', '.join(actions)}."


def _closest(word: str, known: Collection[str]) -> str | None:
    """Finds the known word that is most like this one, if any is like it enough."""
    from difflib import get_close_matches  # only a mistake needs it

    matches = get_close_matches(word, known, n=1, cutoff=_LEAST_LIKENESS)
    return next(iter(matches), None)


def _is_open(call: str, door: Callers) -> bool:
    """Tells whether the command that a call starts with may be run through this door."""
    return door is Callers.USER or door in command_named(call.split()[0]).callers


def _program(door: Callers) -> str:
    """Returns what this caller types before a command: `akm`, or `akm agent`."""
    if door is Callers.USER:
        return "akm"
    return "akm agent"
