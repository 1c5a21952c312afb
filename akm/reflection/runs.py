"""Keeping account of the reflections: what they learned, which model failed, and when to go on."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path

from akm.hooks.due import LONGEST_PAUSE, closed_length
from akm.reflection.outcome import Filed
from akm.store import records
from akm.store.records import LearnedPlace, ModelFailure

# The name under which a run is kept that failed as a whole, and not for one model.
WHOLE_RUN = ""

_FIRST_PAUSE = 15 * 60  # seconds after a failure; it doubles with each further one
_MOST_LEARNED = 200


@dataclass
class Attempt:
    """How the calls of one run went. `answered` and `failed` are by the model's name."""

    counted: int = 0  # the length of the tally of prompts when it began
    answered: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)
    resume_at: float | None = None  # if the cap or the time limit has stopped it


def begin(root: Path) -> Attempt:
    """Starts the account of a run. It must come before the transcripts are read."""
    return Attempt(closed_length(root))


def tomorrow() -> float:
    """Returns the moment at which the daily cap starts again."""
    return datetime.combine(date.today() + timedelta(1), datetime.min.time()).timestamp()


def resting(root: Path) -> set[str]:
    """Names the models that have failed, and are not to be tried again yet."""
    failures = records.reflection_runs(root).read().get("failures", {})
    return {name for name, each in failures.items() if (each["retry_at"] or 0) > time.time()}


def finish(root: Path, attempt: Attempt) -> list[str]:
    """Records how a run went, and returns the failures of which the user has not been told yet."""
    record = records.reflection_runs(root)
    runs = record.read()
    now = time.time()
    failures = runs.setdefault("failures", {})
    news = [message for name, message in attempt.failed.items() if name not in failures]
    for name, failure in list(failures.items()):
        if name in attempt.failed:
            continue
        if name in attempt.answered or name == WHOLE_RUN:
            del failures[name]
        elif attempt.resume_at is None and (failure["retry_at"] or 0) <= now:
            failure["retry_at"] = None
    resume_at = attempt.resume_at
    for name, message in attempt.failed.items():
        failures[name] = _once_more(failures.get(name), message)
        if name == WHOLE_RUN:
            resume_at = failures[name]["retry_at"]

    runs["counted"] = attempt.counted
    if attempt.answered or attempt.failed:
        runs["asked_at"] = now
    runs.pop("resume_at", None)
    if resume_at:
        runs["resume_at"] = resume_at
    record.write(runs)
    return news


def note_learned(root: Path, filed: list[Filed]) -> None:
    """Records where a run has filed something. The words stay in the vault alone."""
    if not filed:
        return
    record = records.reflection_runs(root)
    runs = record.read()
    new = [LearnedPlace(time=time.time(), path=each.path, item=each.item) for each in filed]
    runs["learned"] = [*runs.get("learned", []), *new][-_MOST_LEARNED:]
    with suppress(OSError):  # an agent's sandbox cannot write to the state folder
        record.write(runs)


def _once_more(earlier: ModelFailure | None, message: str) -> ModelFailure:
    """Counts a failure, and sets the time of the next try."""
    times = 1
    if earlier:
        times += earlier["times"]
    pause = min(_FIRST_PAUSE * 2 ** (times - 1), LONGEST_PAUSE)
    return ModelFailure(message=message, times=times, retry_at=time.time() + pause)
