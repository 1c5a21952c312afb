"""The files that a `GEMINI.md` takes in with `@path`."""

import os
import re
from dataclasses import replace
from pathlib import Path

from akm.changes.files import Files, real
from akm.config import git_root, tilde
from akm.runtimes.parts import Part, present, read_part
from akm.text import markdown


def imports_in(text: str) -> list[str]:
    return re.findall(r"(?<!\S)@([./A-Za-z]\S{0,250})", markdown.without_code(text))


def with_imports(part: Part, files: Files, hops: int, root: Path | None = None) -> list[Part]:
    """The part, and after it all that it imports. No import leaves the file's repository."""
    parts = [replace(part, text=part.text.strip())]
    if part.path is None:
        return parts
    root = root or real(git_root(part.path.parent) or part.path.parent)
    for name in imports_in(part.text):
        path = Path(os.path.normpath(part.path.parent / name))
        for imported in present(
            [read_part(files, path, part.tier, part.scope)] if os.path.isfile(path) else []
        ):
            if not real(path).is_relative_to(root):
                parts.append(imported.withheld("blocked", f"it is outside {tilde(root)}"))
            elif not hops:
                parts.append(imported.withheld("blocked", "it is too many imports deep"))
            else:
                parts += with_imports(imported, files, hops - 1, root)
    return list(dict.fromkeys(parts))
