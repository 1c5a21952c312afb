"""What the router is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal

Outcome = Literal["filed", "appended", "duplicate", "inbox", "refused"]


@dataclass(frozen=True)
class Request:
    """A text and the options of `akm route`. `as_` is `--as`."""

    text: str
    as_: str | None = None
    title: str | None = None
    description: str | None = None
    project: str | None = None
    source: str | None = None
    compiled_from: str | None = None
    into: str | None = None
    supersedes: str | None = None
    pin: bool = False
    file: str | None = None  # where the text was read from
    origins: tuple[str, ...] = ()  # where an import found it


@dataclass(frozen=True)
class Candidate:
    layer: str
    score: float


@dataclass(frozen=True)
class Similar:
    """A note or item that says much the same, with the options that join or replace it."""

    path: str
    item: str | None
    score: float
    into: str
    supersedes: str


@dataclass(frozen=True)
class Routed:
    """Where a text went, and why. `advice` holds what the caller may want to do next."""

    outcome: Outcome
    layer: str | None = None
    type: str | None = None
    path: str | None = None
    item: str | None = None
    pointer: str | None = None
    confidence: float | None = None
    candidates: list[Candidate] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    similar: list[Similar] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
