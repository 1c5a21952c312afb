"""Reading the commands that failed in one instance's sessions and were got to work, as a model is shown them."""

import re
from typing import NamedTuple

from akm.reflection.places import Place, Places
from akm.reflection.progress import Progress
from akm.reflection.transcript_files import read_changed
from akm.runtimes.episodes import Command, Episode
from akm.runtimes.runtime import Runtime
from akm.runtimes.transcripts import Transcripts
from akm.secrets import mask
from akm.text import gist
from akm.text.one_line import without_colours
from akm.text.similarity import body_key
from akm.vault.vault import Vault

_KEY_LENGTH = 12
_LONGEST_COMMAND = 160  # characters
_LONGEST_ERROR = 360


class Tried(NamedTuple):
    """A command after the failed one, on one line. One that had to be changed for that is no fix."""

    text: str
    has_worked: bool
    is_exact: bool


class Mishap(NamedTuple):
    """One episode, short and with no secret."""

    key: str
    command: str
    error: str
    later: list[Tried]
    time: float
    place: Place

    @property
    def as_shown(self) -> str:
        """The text that a model is sent."""
        lines = [f"FAILED: {self.command}", f"ERROR: {self.error}"]
        for each in self.later:
            outcome = "WORKED" if each.has_worked else "FAILED"
            lines.append(f"{outcome}: {each.text}")
        text = "\n".join(lines)
        if self.place.title:
            return f"[{self.place.title}] {text}"
        return text


def new_mishaps(vault: Vault, runtime: Runtime, progress: Progress) -> list[Mishap]:
    """Lists an instance's episodes that are not judged yet, oldest first.

    The same error of the same command is judged once in a folder, whatever numbers are in it.
    """
    places = Places(vault, runtime)
    episodes = read_changed(runtime, progress, Transcripts.episodes, warns=False)
    found = {}
    for episode in sorted(episodes, key=lambda each: each.failed.time):
        if episode.later[-1].time < progress.since:
            continue
        mishap = _as_mishap(episode, runtime.label, places.of(episode.failed.cwd))
        if mishap.key not in progress.judged and mishap.key not in found:
            found[mishap.key] = mishap
    return list(found.values())


def _as_mishap(episode: Episode, instance: str, place: Place) -> Mishap:
    """Masks and shortens an episode."""
    command = _tried(episode.failed).text
    lines = mask(without_colours(episode.failed.error)).splitlines()
    # Its lines are indented, so that none can pass for a command that worked.
    error = "\n  ".join(" ".join(line.split()) for line in lines if line.strip())[-_LONGEST_ERROR:]
    # The key has the folder, since its place changes when the vault gets a project for it.
    alike = re.sub(r"\d+", "0", f"{command} {error}")
    key = body_key(f"{instance} {episode.failed.cwd} {alike}")[:_KEY_LENGTH]
    later = [_tried(each) for each in episode.later]
    return Mishap(key, command, error, later, episode.later[-1].time, place)


def _tried(command: Command) -> Tried:
    """Masks a command, and puts its opening on one line."""
    text = gist.shorten(" ".join(mask(command.text).split()), _LONGEST_COMMAND)
    return Tried(text, command.status == 0, text == command.text)
