"""Reading the turns that the user has typed to one instance, as a model is shown them."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from akm.progress import track, warn
from akm.reflection.places import Place, Places
from akm.reflection.progress import Progress
from akm.runtimes.runtime import Runtime
from akm.runtimes.transcripts import Cursor, Transcripts, Turn, UnknownFormatError
from akm.secrets import mask
from akm.text.own_words import own_words, question_for
from akm.text.similarity import body_key
from akm.vault.vault import Vault

_KEY_LENGTH = 12


class Typed(NamedTuple):
    """One turn, with no pasted text and no secret. `question` is the agent's, where a reply needs it."""

    key: str
    words: str
    question: str
    time: float
    session: str
    cwd: str
    place: Place

    @property
    def day(self) -> str:
        """The local date on which it was typed."""
        return date.fromtimestamp(self.time).isoformat()

    @property
    def as_shown(self) -> str:
        """The text that a model is sent."""
        text = self.words
        if self.question:
            text = f"AGENT: {self.question}\nUSER: {text}"
        if self.place.title:
            text = f"[{self.place.title}] {text}"
        return text


def new_turns(vault: Vault, runtime: Runtime, progress: Progress) -> list[Typed]:
    """Lists an instance's turns that are not judged yet, oldest first.

    A resumed session copies its past, so a turn is known by its time and its text.
    """
    if runtime.transcripts is None:
        return []
    places = Places(vault, runtime)
    found = {}
    for turn in _recent_turns(runtime, runtime.transcripts, progress):
        key = body_key(f"{runtime.label} {turn.time} {turn.text}")[:_KEY_LENGTH]
        if key in progress.judged or key in found:
            continue
        words = own_words(mask(turn.text))
        if words:
            question = question_for(words, mask(turn.question))
            place = places.of(turn.cwd)
            found[key] = Typed(key, words, question, turn.time, turn.session, turn.cwd, place)
    return sorted(found.values(), key=lambda each: each.time)


def changed_files(runtime: Runtime, transcripts: Transcripts, progress: Progress) -> Iterator[Path]:
    """Yields the transcripts that may hold something which is not judged yet."""
    unchanged_since = progress.unchanged_since(runtime.label.lower())
    for path in track(transcripts.files(), f"Reading {runtime.title}'s transcripts"):
        # A database may look old while its changes wait in a file beside it.
        if path.suffix != ".jsonl" or _modified(path) >= unchanged_since:
            yield path


def _recent_turns(runtime: Runtime, transcripts: Transcripts, progress: Progress) -> Iterator[Turn]:
    """Yields the turns since the start of reflection. A file that cannot be read is named."""
    for path in changed_files(runtime, transcripts, progress):
        try:
            for turn in transcripts.turns(path, Cursor()):
                if turn.time >= progress.since:
                    yield turn
        except (UnknownFormatError, OSError):
            warn(f"{path} cannot be read, or has a format that akm does not know.")


def _modified(path: Path) -> float:
    """Returns the time at which a file was last written, or 0 if it has gone."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
