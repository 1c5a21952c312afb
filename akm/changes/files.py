"""Reading users' files. A `ChangeSet` reads the same way, with its planned edits laid over them."""

import os
from collections.abc import Callable
from pathlib import Path

from akm.config import tilde
from akm.text.decoding import Decoded, decode

Decoder = Callable[[Path, bytes], Decoded]


class Files:
    """A reader of files. Code that takes one can judge the disk, or a change that is only planned."""

    def __init__(self, decoder: Decoder | None = None) -> None:
        """Reads text with `decoder`. A vault gives one that remembers each file's encoding."""
        self._decoder = decoder or (lambda path, data: decode(data, tilde(path)))

    def read(self, path: Path) -> bytes | None:
        """Returns a file's bytes, or None if there is no such file."""
        return read_file(path)

    def exists(self, path: Path) -> bool:
        """Tells whether there is a file at this path, by reading it."""
        return self.read(path) is not None

    def decoded(self, path: Path) -> Decoded:
        """Returns a file's text with its encoding and line ends. A missing file is empty."""
        content = self.read(path)
        if not content:
            return Decoded()
        return self._decoder(path, content)

    def text(self, path: Path) -> str:
        """Returns a file's text with LF line ends. A missing file is empty."""
        return self.decoded(path).text


DISK = Files()


def real(path: Path) -> Path:
    """Returns a path with every symlink in it resolved."""
    return Path(os.path.realpath(path))


def read_file(path: Path) -> bytes | None:
    """Returns a file's bytes, or None if there is no such file."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_writable(path: Path) -> bool:
    """Says whether akm could replace or create this file, which takes a write to its folder too."""
    target = real(path)
    folder = next(parent for parent in target.parents if parent.exists())
    return os.access(folder, os.W_OK) and (not target.exists() or os.access(target, os.W_OK))
