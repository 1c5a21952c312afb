"""A home with a new vault, which is made once and then copied for each test."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SavedFile:
    path: str
    content: bytes
    mode: int
    modified_ns: int


class HomeTemplate:
    """Holds all the folders and files of a home in memory."""

    def __init__(self, home):
        self.home = home
        self.folders = {}
        self.files = []
        for path in sorted(home.rglob("*")):
            name = str(path.relative_to(home))
            status = path.stat()
            if path.is_dir():
                self.folders[name] = status.st_mode
            else:
                saved = SavedFile(name, path.read_bytes(), status.st_mode, status.st_mtime_ns)
                self.files.append(saved)

    def copy_to(self, home: Path):
        """Writes the files into another home. The config and the state then name that home."""
        for name, mode in self.folders.items():
            os.makedirs(f"{home}/{name}", mode, exist_ok=True)
        for file in self.files:
            content = file.content
            if not file.path.startswith("akm/"):
                content = content.replace(bytes(self.home), bytes(home))
            descriptor = os.open(f"{home}/{file.path}", os.O_WRONLY | os.O_CREAT, file.mode)
            os.write(descriptor, content)
            os.utime(descriptor, ns=(file.modified_ns, file.modified_ns))
            os.close(descriptor)
