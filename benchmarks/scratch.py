"""A scratch home for a measurement, and the data that several of them share."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from akm.changes.transaction import Consent
from akm.config import Config
from akm.setup.initialise import initialise
from akm.text.frontmatter import render
from akm.vault.layers import LAYERS
from akm.vault.opening import open_vault
from akm.vault.vault import Vault


@contextmanager
def scratch_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="akm-bench-") as folder:
        home = Path(folder).resolve()
        with patch.dict(os.environ, {"HOME": str(home), "PATH": os.environ["PATH"]}, clear=True):
            yield home


def rows(name: str) -> list[dict[str, Any]]:
    lines = (Path(__file__).with_name("data") / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
    return path


def vault_of_notes(home: Path) -> Vault:
    """With the notes of `data/notes.jsonl`. Their file names say nothing, so as to give no hint."""
    initialise(Config(), home / "akm", Consent(), language="en", user="me", default=True)
    for number, note in enumerate(rows("notes")):
        header = render({"description": note["description"], "id": note["id"]})
        path = home / "akm" / LAYERS[note["layer"]].folder / f"n{number}.md"
        write(path, f"{header}\n# {note['title']}\n\n{note['body']}\n")
    return open_vault(Config())
