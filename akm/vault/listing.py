"""One pass over a vault's folders. Every command pays for this, so it does little."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISREG

from akm.store.lookups import folders_in_place
from akm.text.decoding import printable
from akm.vault.foreign import is_foreign
from akm.vault.layers import NOTE_FOLDERS

UNSETTLED = 0

_NOT_NOTES = {"readme.md", "index.local.md"}
_SECOND = 1_000_000_000


@dataclass
class Listing:
    """`notes` maps each path to a stamp that changes whenever the file does."""

    under: tuple[str, ...] = ()  # the beginnings of the paths that were looked for, if not all
    notes: dict[str, int] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)  # attachments, rules, symlinks, folders
    in_place: bool = False  # whether the notes outside the vault were looked for
    unreadable: dict[str, str] = field(default_factory=dict)
    secret_names: set[str] = field(default_factory=set)  # notes that the cache would not take


def is_note_name(name: str) -> bool:
    lower = name.lower()
    return lower.endswith(".md") and lower[0] != "." and lower not in _NOT_NOTES


def is_note_path(path: str) -> bool:
    return path.partition("/")[0] in NOTE_FOLDERS and is_note_name(path.rpartition("/")[2])


def scan(root: Path, *under: str) -> Listing:
    """List the vault, or some folders of it. Hidden folders and symlinks are never entered."""
    listing = Listing(tuple(f"{folder}/" for folder in under))
    folders = [f for f in listing.under or [""] if os.path.realpath(root / f) == str(root / f)]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(f"{root}/{folder}") as entries:
                folders += _take(listing, folder, list(entries))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            listing.unreadable[folder] = (error.strerror or "it cannot be read").lower()
    return listing


def scan_all(root: Path) -> Listing:
    """With the folders that are read in place. Their notes go by their absolute paths."""
    listing = scan(root)
    for place in folders_in_place(root):
        for parent, folders, names in os.walk(place):
            folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
            is_outside = is_foreign(Path(parent))  # in the stamp, so that approving reads it anew
            for path in (Path(parent, name) for name in names if is_note_name(name)):
                with suppress(OSError):
                    if S_ISREG((stat := path.lstat()).st_mode) and printable(str(path)) == str(
                        path
                    ):
                        stamp = _stamp(stat, time.time_ns())
                        listing.notes[path.as_posix()] = -stamp if is_outside else stamp
    listing.in_place = True
    return listing


def _stamp(stat: os.stat_result, now: int) -> int:
    """A file written within the clock's last tick could change again under the same stamp."""
    changed = stat.st_ctime_ns
    settled = abs(now - changed) > (_SECOND // 20 if changed % _SECOND else 2 * _SECOND)
    return hash((stat.st_mtime_ns, changed, stat.st_size)) if settled else UNSETTLED


def just_written(root: Path, paths: list[str]) -> Listing:
    notes = list(filter(is_note_path, paths))
    return Listing(tuple(notes), {path: UNSETTLED for path in notes if (root / path).is_file()})


def _take(listing: Listing, folder: str, entries: list[os.DirEntry[str]]) -> list[str]:
    """Add one folder's entries, and return its subfolders."""
    holds_notes = folder.partition("/")[0] in NOTE_FOLDERS
    notes, subfolders, now = listing.notes, [], time.time_ns()
    for entry in entries:
        name = entry.name
        if name[0] == ".":
            if name.endswith(".icloud"):
                listing.others.append(folder + name[1:-7])
                listing.unreadable[folder + name[1:-7]] = "it is not downloaded from iCloud"
        elif not name.isascii() and any("\ud800" <= c <= "\udfff" for c in name):
            listing.unreadable[folder + ascii(name)] = "its name is not UTF-8"
        elif holds_notes and is_note_name(name) and entry.is_file(follow_symlinks=False):
            try:
                stat = entry.stat()
            except FileNotFoundError:
                continue
            notes[folder + name] = _stamp(stat, now)
        else:
            listing.others.append(folder + name)
            if name != "node_modules" and entry.is_dir(follow_symlinks=False):
                subfolders.append(f"{folder}{name}/")
    return subfolders
