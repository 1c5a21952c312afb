"""Making files, and comparing trees of them."""

import os
from pathlib import Path

from akm.vault.layers import layer_at

# Made up, and put together here so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "Zz9Yy8"
PROCEDURE = """# Release the shop

1. Run the tests.
2. Tag the commit and push the tag.

## Failure points

The tag fails to push when the branch is behind.

## Verification

The health page shows the new version.
"""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def note_text(path, body="Some text.\n", **fields):
    layer = layer_at(path) or layer_at("20-knowledge")
    header = {"description": "A note.", "akmLayer": layer.name, "akmType": layer.types[0]}
    header |= {
        "trustLevel": "unverified",
        "date created": "2026-01-05",
        "date modified": "2026-01-05",
    }
    lines = "".join(f"{k}: {v}\n" for k, v in (header | fields).items() if v is not None)
    return f"---\n{lines}---\n\n{body}"


def add_note(vault, path, body="Some text.\n", **fields):
    """As a person would: the note, and its line in the index."""
    with (vault / "99-system/INDEX.md").open("a", encoding="utf-8") as index:
        index.write(f"- [[{path.removesuffix('.md').rpartition('/')[2]}]] — A note.\n")
    return write(vault / path, note_text(path, body, **fields))


def tree(folder, skip=(".git", ".akm", ".local")):
    """Every file's bytes, without history, caches and akm's own state."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in skip]
        for path in (Path(parent, name) for name in names):
            found[path.relative_to(folder).as_posix()] = (
                path.read_bytes() if path.is_file() else None
            )
    return found
