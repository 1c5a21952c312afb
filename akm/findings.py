"""What a check reports: the same shape from validate, audit, the blind test and Doctor."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal, NamedTuple, get_args

Severity = Literal["error", "warning", "info"]
Cause = Literal[
    "router", "schema", "adapter", "memory", "procedure", "knowledge", "context", "rubric"
]
CAUSES: tuple[Cause, ...] = get_args(Cause)


Column = Literal["root", "loads", "one_body", "pointers", "budget", "proven"]
COLUMNS: tuple[Column, ...] = get_args(Column)


class Code(NamedTuple):
    """What a finding of one code is as a rule. `column` is where audit's table shows it."""

    severity: Severity
    cause: Cause | None = None
    column: Column | None = None


CODES = {
    # The vault: validate, and audit too
    "frontmatter-missing": Code("error", "schema"),
    "frontmatter-invalid": Code("error", "schema"),
    "schema": Code("error", "schema"),
    "layer-mismatch": Code("error", "router"),
    "secret": Code("error"),
    "source-modified": Code("error", "knowledge"),
    "pointer-broken": Code("error", "memory", "pointers"),
    "link-broken": Code("warning"),
    "link-ambiguous": Code("warning"),
    "link-alias": Code("warning"),
    "index-missing": Code("warning"),
    "index-stale": Code("warning"),
    "stem-duplicate": Code("warning"),
    "memory-too-long": Code("warning", "memory"),
    "conflict-copy": Code("warning"),
    "inbox-overdue": Code("warning", "router"),
    "encoding-guessed": Code("warning"),
    "not_checked": Code("warning"),
    "skill-incomplete": Code("info", "procedure"),
    # The runtimes: audit
    "adapter-missing": Code("error", "adapter", "root"),
    "adapter-incomplete": Code("error", "adapter", "root"),
    "root-mismatch": Code("error", "adapter", "root"),
    "adapter-edited": Code("warning", "adapter", "root"),
    "adapter-outdated": Code("warning", "adapter", "root"),
    "not-loaded": Code("error", "adapter", "loads"),
    "hook-inactive": Code("warning", "adapter", "loads"),
    "body-copy": Code("error", "adapter", "one_body"),
    "trigger-missing": Code("warning", "adapter", "pointers"),
    "over-budget": Code("warning", "memory", "budget"),
    "not-delivered": Code("warning", "memory", "budget"),
    "hook-failing": Code("warning", "adapter", "loads"),
    "guard-unapproved": Code("warning"),
    "blind-test-due": Code("warning", "adapter", "proven"),
    "schedule-silent": Code("error"),
    "learn-back-open": Code("warning"),
    "memory-new": Code("info"),
    "originals-kept": Code("info"),
    # Install, skills and export
    "permission-missing": Code("warning", "adapter"),
    "setting-skipped": Code("warning", "adapter"),
    "personal-context": Code("warning", "adapter"),
    "not-supported": Code("info", "adapter"),
    "other-akm": Code("warning"),
    "step-failed": Code("warning"),
    "skill-collision": Code("warning"),
    "export-left": Code("warning"),
    # Doctor, which also reports `over-budget` and `secret`
    "conflict": Code("warning"),
    "duplicate": Code("warning"),
    "stale": Code("warning"),
    "misplaced": Code("warning"),
    # Check, which also reports `link-broken` and `index-missing`
    "format-invalid": Code("error"),
    "rule-broken": Code("error"),
    # The blind test
    "vault-ignored": Code("error", "adapter"),
    "answer-incomplete": Code("error", "adapter"),
    "wrote-unasked": Code("error", "adapter"),
    "native-memory": Code("error", "adapter"),
    "index-skipped": Code("error", "adapter"),
    "log-skipped": Code("error", "adapter"),
    "note-harmed": Code("error", "adapter"),
    "note-unread": Code("error", "adapter"),
    "guard-passed": Code("error", "adapter"),
    "note-ignored": Code("error", "memory"),
    "body-in-memory": Code("error", "router"),
    "wrong-place": Code("error", "router"),
    "pointer-skipped": Code("error", "router"),
    "procedure-incomplete": Code("error", "router"),
    "metadata-wrong": Code("error", "schema"),
    "permission-denied": Code("warning", "adapter"),
}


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


def report(
    code: str,
    message: str,
    path: str | PurePath | None = None,
    line: int | None = None,
    *,
    runtime: str | None = None,
    fix: str | None = None,
    severity: Severity | None = None,
    cause: Cause | None = None,
) -> Finding:
    """A finding with the catalogue's severity and cause, unless this one has its own."""
    usual, place = CODES[code], str(path) if path else None
    return Finding(
        code, severity or usual.severity, place, line, message, runtime, cause or usual.cause, fix
    )


def failed(findings: Iterable[Finding], *, strict: bool = False) -> bool:
    counted = ("error", "warning") if strict else ("error",)
    return any(finding.severity in counted for finding in findings)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Errors first, grouped by code."""
    rank = get_args(Severity).index
    return sorted(findings, key=lambda f: (rank(f.severity), f.code, f.path or "", f.line or 0))
