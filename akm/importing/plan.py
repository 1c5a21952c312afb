"""The account of an import: what becomes of every entry."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from akm.findings import Finding, report
from akm.routing.request import Routed
from akm.secrets import Secret, mask
from akm.text import gist
from akm.text.markdown import line_at
from akm.vault.audience import MINE, covers

Outcome = Literal["filed", "duplicate", "inbox", "skipped"]


@dataclass
class Line:
    """`id` is what --keep-native and --take name. `replaced` says that a pointer took its place."""

    id: str
    origin: str
    gist: str
    outcome: Outcome = "skipped"
    layer: str | None = None
    path: str | None = None
    reason: str | None = None
    pinned: bool = False
    replaced: bool = False
    audience: str | None = None
    from_outside: bool = False

    @classmethod
    def of(cls, key: str, origin: str, text: str) -> "Line":
        return cls(key, origin, gist.shorten(gist.plain(mask(text[:5000])), 100))

    def take(self, routed: Routed) -> None:
        outcomes: dict[str, Outcome] = {"duplicate": "duplicate", "inbox": "inbox"}
        self.outcome = outcomes.get(routed.outcome, "filed")
        self.layer, self.path, self.pinned = routed.layer, routed.path, routed.pointer is not None
        self.audience = routed.audience
        self.from_outside = routed.origin == "outside" and routed.layer != "source"


@dataclass(frozen=True)
class SessionAccount:
    """How many entries of the user's profile a runtime's sessions start with."""

    runtime: str
    before: int
    after: int
    by_brief: int


@dataclass
class Plan:
    entries: list[Line] = field(default_factory=list)
    disagreements: list[list[str]] = field(default_factory=list)  # pairs of ids
    findings: list[Finding] = field(default_factory=list)
    sessions: list[SessionAccount] = field(default_factory=list)
    brief_before: str = ""
    brief_after: str = ""
    displaced: list[str] = field(default_factory=list)  # preferences and rules that the brief loses

    @property
    def counts(self) -> dict[str, int]:
        return dict(Counter(line.outcome for line in self.entries))

    @property
    def layers(self) -> dict[str, int]:
        return dict(Counter(line.layer or "" for line in self.entries if line.outcome == "filed"))

    def held_back(self) -> list[str]:
        """Says what not every session gets, and how the user changes that."""
        new = [line for line in self.entries if line.outcome in ("filed", "inbox")]
        kept = Counter(line.audience for line in new if not covers(line.audience or MINE, MINE))
        sentences = [
            f"Kept to {audience}: {count:,} of them. No other runtime is told."
            for audience, count in kept.items()
        ]
        if kept:
            sentences.append("Share them, singly or as a group, with `akm review --kind kept`.")
        if outside := sum(line.from_outside for line in new):
            sentences.append(
                f"From a repository, a web page or a group chat: {outside:,} of them. Sessions get none "
                "of their words until you approve them, with `akm review --kind outside`."
            )
        return sentences

    def summary(self) -> str:
        counts = self.counts
        layers = ", ".join(f"{count} {layer}" for layer, count in sorted(self.layers.items()))
        return (
            f"{len(self.entries)} entries: {counts.get('filed', 0)} to file{f' ({layers})' * bool(layers)}, "
            f"{counts.get('duplicate', 0)} duplicates, {counts.get('inbox', 0)} unsure, "
            f"{counts.get('skipped', 0)} skipped; {sum(line.pinned for line in self.entries)} to pin, "
            f"{sum(line.replaced for line in self.entries)} to replace with a pointer."
        )

    def hold_back(self, line: Line, path: str, first_line: int, text: str, secret: Secret) -> None:
        line.reason = "it holds a secret"
        number = first_line + line_at(text, secret.start) - 1
        message = f"{secret.kind}; it was held back. Remove it there, and rotate it"
        self.findings.append(report("secret", message, path, number, severity="warning"))
