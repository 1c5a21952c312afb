"""The content of an attachment, which stays on disk and is read a piece at a time."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Blob:
    """Two blobs are equal when their bytes are, wherever those are kept."""

    digest: str
    source: Path = field(compare=False)

    @classmethod
    def of(cls, path: Path) -> "Blob | None":
        """None where there is no such file."""
        try:
            with path.open("rb") as file:
                return cls(hashlib.file_digest(file, "sha256").hexdigest(), path)
        except (FileNotFoundError, NotADirectoryError):
            return None


# What a file holds. None stands for a file that does not exist.
Content = bytes | Blob | None


def digest(content: Content) -> str | None:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    return content.digest if content else None


def loaded(content: Content) -> bytes | None:
    return content.source.read_bytes() if isinstance(content, Blob) else content
