"""The validator's search for secrets, applied to what a session reads."""

from collections.abc import Iterator

from akm.diagnosis.reading import Reading
from akm.findings import Finding
from akm.validation.notes import check_secrets
from akm.vault.note import Note


def check_loaded_secrets(reading: Reading) -> Iterator[Finding]:
    """Reports each secret in a file that the session reads."""
    for part in reading.parts:
        yield from check_secrets(Note(str(part.path), part.written))
