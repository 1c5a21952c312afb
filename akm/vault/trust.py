"""How far a note is trusted, beyond what its `trustLevel` says."""

from akm.vault.note import Note

TRUSTED = ("reviewed", "canonical")
PASSED_BY = "akmPassedBy"  # the agent whose pass made it reviewed, until the user passes it too
ADDED_SINCE = "akmAddedSinceVerified"  # the day on which an addition made it unverified again
FAILED_ON = "akmFailedOn"  # the day of a failed verification, until one passes


def is_trusted(note: Note) -> bool:
    """Tells whether a note is `reviewed` or `canonical`."""
    return note.get("trustLevel") in TRUSTED


def was_trusted(note: Note) -> bool:
    """Tells whether a note is trusted, or was until an addition that waits for its verification."""
    return is_trusted(note) or (
        note.get("trustLevel") == "unverified" and bool(note.get(ADDED_SINCE))
    )
