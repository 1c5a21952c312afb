"""Counting prompts, and starting the reflection that is due. A hook calls no model itself.

The tally is a file of one-byte marks, which hooks append to with no lock. A prompt counts only once
a line break follows its mark, because until its turn has ended it may not be in a transcript.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from akm.config import PURPOSE_VARIABLE, Config
from akm.errors import AkmError
from akm.store import records
from akm.store.records import ReflectionRuns

PROMPTS_FOR_A_RUN = 25
LONGEST_PAUSE = 12 * 60 * 60  # seconds

_PROMPT = b"."
_EXPLICIT_PROMPT = b"!"  # one with a phrase such as "from now on"
_TURN_ENDED = b"\n"


def is_on_for(root: Path) -> bool:
    """Tells whether reflection runs by itself on this vault, and akm has not started this session."""
    if os.environ.get(PURPOSE_VARIABLE):
        return False
    config = Config()
    with suppress(AkmError):  # any command names a broken config
        return bool(config.reflect) and root.resolve() in map(Path.resolve, config.vaults)
    return False


def count_prompt(root: Path, *, is_explicit: bool) -> None:
    """Adds a prompt that the user has typed to the tally."""
    if is_explicit:
        _mark(root, _EXPLICIT_PROMPT)
    else:
        _mark(root, _PROMPT)


def close_tally(root: Path) -> None:
    """Makes all the prompts so far count."""
    tally = _tally(root)
    if tally and not tally.endswith(_TURN_ENDED):
        _mark(root, _TURN_ENDED)


def closed_length(root: Path) -> int:
    """Returns how many bytes of the tally a run deals with, if it starts now."""
    return _tally(root).rfind(_TURN_ENDED) + 1


def is_due(root: Path) -> bool:
    """Tells whether to start a run. One that then finds nothing new asks no model."""

    def pick(runs: ReflectionRuns) -> bool:
        now = time.time()
        if "resume_at" in runs:
            return now >= runs["resume_at"]
        retries = [failure["retry_at"] for failure in runs.get("failures", {}).values()]
        if any(now >= moment for moment in retries if moment):
            return True
        # No hook hears of a runtime's new memories, or of an edited note, so a run has to look.
        return now >= runs.get("asked_at", 0) + LONGEST_PAUSE or _has_enough_prompts(root, runs)

    return records.reflection_runs(root).glance(pick)


def start_if_due(root: Path) -> None:
    """Starts a reflection in the background if one is due, and does not wait for it."""
    close_tally(root)
    if is_due(root):
        _start_detached([sys.executable, "-P", "-m", "akm", "hook", "reflect", str(root)])


def _has_enough_prompts(root: Path, runs: ReflectionRuns) -> bool:
    """Tells whether the prompts since the last run are many, or one of them is explicit."""
    tally = _tally(root)
    start = runs.get("counted", 0)
    if start > len(tally):  # the file was deleted in between
        start = 0
    marks = tally[start:].rpartition(_TURN_ENDED)[0]
    return _EXPLICIT_PROMPT in marks or marks.count(_PROMPT) >= PROMPTS_FOR_A_RUN


def _start_detached(argv: list[str]) -> None:
    """Starts a program that outlives the session, and holds none of the hook's streams."""
    import subprocess

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    child = subprocess.Popen(
        argv,
        cwd=Path.home(),
        env=_users_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=flags,
    )
    child.returncode = 0  # or Python warns that nobody waits for it


def _users_environment() -> dict[str, str]:
    """Returns the environment without the variables by which akm knows a runtime's session."""
    from akm.runtimes.definition import definitions
    from akm.vault.instances import INSTANCE_VARIABLE

    marks = {INSTANCE_VARIABLE}
    for definition in definitions().values():
        marks |= {definition.shell_variable, definition.chats.get("key_variable", "")}
    return {name: value for name, value in os.environ.items() if name not in marks}


def _tally(root: Path) -> bytes:
    """Reads the tally. One that cannot be read is empty."""
    with suppress(OSError):
        return records.prompt_tally(root).read_bytes()
    return b""


def _mark(root: Path, mark: bytes) -> None:
    """Appends to the tally, unless the state folder is read-only."""
    path = records.prompt_tally(root)
    with suppress(OSError):
        if not path.parent.is_dir():
            from akm.changes.disk import private_folder

            private_folder(path.parent)
        with path.open("ab") as file:
            file.write(mark)
