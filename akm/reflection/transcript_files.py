"""Going through the transcripts of one instance that may hold something new."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from akm.progress import track, warn
from akm.reflection.progress import Progress
from akm.runtimes.runtime import Runtime
from akm.runtimes.transcripts import Transcripts, UnknownFormatError
from akm.vault.instances import installed

T = TypeVar("T")


def read_changed(
    runtime: Runtime,
    progress: Progress,
    read: Callable[[Transcripts, Path], Iterator[T]],
    *,
    warns: bool,
) -> Iterator[T]:
    """Yields what `read` finds in each changed transcript. With `warns`, an unreadable one is named."""
    if runtime.transcripts is None:
        return
    label = runtime.label.lower()
    is_private = any(block.private for block in installed() if block.label == label)
    transcripts = replace(runtime.transcripts, is_private=is_private)
    unchanged_since = progress.unchanged_since(label)
    for path in track(transcripts.files(), f"Reading {runtime.title}'s transcripts"):
        # A database may look old while its changes wait in a file beside it.
        if ".jsonl" in path.suffixes and _modified(path) < unchanged_since:
            continue
        try:
            yield from read(transcripts, path)
        except (UnknownFormatError, OSError):
            if warns:
                warn(f"{path} cannot be read, or has a format that akm does not know.")


def _modified(path: Path) -> float:
    """Returns the time at which a file was last written, or 0 if it has gone."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0
