"""The content of an attachment, which stays on disk and is read a piece at a time."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Blob:
    """A file's content, known by its digest. Two blobs are equal when their bytes are."""

    digest: str
    source: Path = field(compare=False)

    @classmethod
    def of(cls, path: Path) -> "Blob | None":
        """Hashes a file, without loading it. Returns None if there is no such file."""
        try:
            with path.open("rb") as file:
                return cls(hashlib.file_digest(file, "sha256").hexdigest(), path)
        except (FileNotFoundError, NotADirectoryError):
            return None


# What a file holds. None stands for a file that does not exist.
Content = bytes | Blob | None


def digest(content: Content) -> str | None:
    """Returns the SHA-256 of a content, or None for a file that does not exist."""
    if content is None:
        return None
    if isinstance(content, Blob):
        return content.digest
    return hashlib.sha256(content).hexdigest()


def loaded(content: Content) -> bytes | None:
    """Returns a content as bytes, and reads a blob from disk to do so."""
    if isinstance(content, Blob):
        return content.source.read_bytes()
    return content
