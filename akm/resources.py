"""The data that ships with akm: `adapters/`, `schema/` and `vault-template/`."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries the folders inside the package; a checkout has them beside it.
DATA = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent


def read(name: str) -> str:
    """Gives the text of a file that ships with akm, named like `schema/note.schema.json`."""
    return (DATA / name).read_text(encoding="utf-8")
