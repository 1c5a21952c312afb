"""What a check reports: the same shape from validate, audit, the blind test and Doctor."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

Severity = Literal["error", "warning", "info"]
Cause = Literal[
    "router", "schema", "adapter", "memory", "procedure", "knowledge", "context", "rubric"
]
CAUSES: tuple[Cause, ...] = get_args(Cause)


@dataclass(frozen=True)
class Finding:
    """One problem. `cause` is the layer that must change; `fix` is a command that mends it."""

    code: str
    severity: Severity
    path: str | None
    line: int | None
    message: str
    runtime: str | None = None
    cause: Cause | None = None
    fix: str | None = None

    @property
    def fingerprint(self) -> str:
        """The same for the same problem, also after the lines above it have moved."""
        identity = f"{self.code}\0{self.path}\0{self.runtime}\0{self.message}"
        return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:12]


def failed(findings: Iterable[Finding], *, strict: bool = False) -> bool:
    counted = ("error", "warning") if strict else ("error",)
    return any(finding.severity in counted for finding in findings)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Errors first, grouped by code."""
    rank = get_args(Severity).index
    return sorted(findings, key=lambda f: (rank(f.severity), f.code, f.path or "", f.line or 0))
