"""The results that several commands share."""

from dataclasses import dataclass

from akm.findings import Finding


@dataclass(frozen=True)
class Error:
    code: str
    message: str


@dataclass(frozen=True)
class Failed:
    """The reply of a call that could not go on."""

    error: Error


@dataclass(frozen=True)
class Findings:
    findings: list[Finding]


@dataclass(frozen=True)
class NotePlace:
    """The path of a note, with the id of an item if one is meant."""

    path: str
    item: str | None


@dataclass(frozen=True)
class NotePath:
    path: str


@dataclass(frozen=True)
class DryRun:
    dry_run: bool
