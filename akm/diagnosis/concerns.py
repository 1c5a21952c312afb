"""What Doctor reports: a finding, with its quotes and what to do about it."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from akm.findings import Finding

Disposition = Literal["keep", "candidate", "hold"]


@dataclass(frozen=True)
class Quote:
    path: str
    line: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Concern(Finding):
    id: str
    disposition: Disposition
    quotes: list[Quote]
    diff: str | None = None
    by: Literal["rules", "model"] = "rules"


def concern_id(code: str, quotes: list[Quote]) -> str:
    """The same until the quoted text changes, so that `--apply` never hits another line."""
    identity = repr([code, *((quote.path, quote.text) for quote in quotes)])
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:8]
