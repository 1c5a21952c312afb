"""The pieces of what a session starts with: a file, or a line about a skill."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from akm.changes.files import Files
from akm.errors import AkmError
from akm.text.decoding import printable

Tier = Literal["stable", "work", "memory", "runtime"]
Scope = Literal["global", "project"]
Status = Literal["loaded", "truncated", "shadowed", "blocked", "missing", "not_checked"]

CUT = "\n[… cut …]\n"
MEBIBYTE = 1024 * 1024

_SKIPPED_FOLDERS = (".", "node_modules")


@dataclass(frozen=True)
class Part:
    """One file's share of what a session starts with.

    `written` is what the file holds, and `text` is what of it reaches the model.
    """

    path: Path | None
    tier: Tier
    scope: Scope
    status: Status
    text: str = ""
    written: str = ""
    reason: str | None = None
    label: str = ""  # for a part that is no file's text
    cap: int | None = None  # the characters that would still fit
    separator: str = ""  # a line of its own between the entries of a memory file

    @property
    def arrives(self) -> bool:
        """Tells whether any of the text reaches the model."""
        return self.status in ("loaded", "truncated")

    def withheld(self, status: Status, reason: str) -> "Part":
        """Returns this part as one of which nothing reaches the model."""
        return replace(self, status=status, text="", reason=reason)

    def cut(self, text: str, reason: str) -> "Part":
        """Returns this part as one of which only `text` reaches the model."""
        return replace(self, status="truncated", text=text, reason=reason)

    def cut_in_the_middle(self, head: int, tail: int, reason: str) -> "Part":
        """Returns this part with only its first `head` and last `tail` characters."""
        return self.cut(self.text[:head] + CUT + self.text[len(self.text) - tail :], reason)


def read_part(files: Files, path: Path, tier: Tier, scope: Scope) -> Part:
    """Reads a file as a runtime does: as UTF-8, whatever it was saved as."""
    try:
        content = files.read(path)
        file = files.decoded(path)
    except OSError as error:
        return Part(path, tier, scope, "not_checked", reason=f"it cannot be read: {error.strerror}")
    except AkmError:
        return Part(path, tier, scope, "blocked", reason="it is binary data")
    if content is None:
        return Part(path, tier, scope, "missing", reason="there is no such file")
    written = printable(file.text)
    part = Part(path, tier, scope, "loaded", written, written)
    if file.encoding == "utf-8":
        return part
    reason = f"it is saved as {file.encoding}, and is read as UTF-8"
    if file.encoding.startswith("utf"):
        return part.withheld("blocked", reason)
    return part.cut(content.decode("utf-8", "replace").replace("\r\n", "\n"), reason)


def present(parts: list[Part]) -> list[Part]:
    """Leaves out the parts whose file is missing."""
    return [part for part in parts if part.status != "missing"]


def down_to(folder: Path, top: Path | None = None) -> list[Path]:
    """Lists the folders from `top`, or from the file system's root, down to `folder`."""
    way_down = [*reversed(folder.parents), folder]
    if top is None:
        return way_down
    return [each for each in way_down if each.is_relative_to(top)]


def markdown_below(folder: Path) -> list[Path]:
    """Lists the Markdown files at any depth, apart from hidden ones and those of packages."""
    found = []
    for path in folder.rglob("*.md"):
        names = path.relative_to(folder).parts
        if path.is_file() and not any(name.startswith(_SKIPPED_FOLDERS) for name in names):
            found.append(path)
    return sorted(found)
