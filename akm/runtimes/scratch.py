"""Laying out the scratch folders in which akm starts a runtime."""

from collections.abc import Iterable
from pathlib import Path


def write_scratch(path: Path, text: str) -> Path:
    """Writes a file that is thrown away later, and so needs no journal. Returns its path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    return path


def borrow(real_home: Path, scratch_home: Path, names: Iterable[str]) -> None:
    """Links these files of the real home into the scratch one. A copy could go stale, or leak."""
    scratch_home.mkdir(parents=True, exist_ok=True)
    for name in names:
        if (real_home / name).exists():
            (scratch_home / name).symlink_to(real_home / name)


def borrow_all_but(real_home: Path, scratch_home: Path, left_out: set[Path]) -> None:
    """Links all of the real home into the scratch one, apart from the paths that are left out.

    A folder above such a path is made anew, so that a write to the path never reaches the real one.
    """
    scratch_home.mkdir(parents=True, exist_ok=True)
    for path in real_home.glob("*"):
        if path in left_out:
            continue
        if any(path in each.parents for each in left_out):
            borrow_all_but(path, scratch_home / path.name, left_out)
        else:
            borrow(real_home, scratch_home, [path.name])
