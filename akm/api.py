"""What `import akm` offers."""

import os
from pathlib import Path

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.findings import Finding
from akm.routing import route as routing
from akm.routing.request import Request, Routed
from akm.validation import validate as validation
from akm.vault.vault import open_vault

__all__ = ["AkmError", "Finding", "Receipt", "Routed", "route", "validate"]


def route(
    text: str,
    *,
    vault: str | os.PathLike[str] | None = None,
    as_: str | None = None,
    title: str | None = None,
    description: str | None = None,
    project: str | None = None,
    source: str | None = None,
    compiled_from: str | None = None,
    into: str | None = None,
    supersedes: str | None = None,
    pin: bool = False,
    dry_run: bool = False,
) -> tuple[Routed, Receipt]:
    """File a text, as `akm route` does. Returns where it went, and the change that put it there.

    Text that is refused is an outcome. A call that cannot run raises `AkmError`.
    """
    request = Request(
        text, as_, title, description, project, source, compiled_from, into, supersedes, pin
    )
    return routing.route(open_vault(Path(vault) if vault else None), request, Consent(dry_run))


def validate(vault: str | os.PathLike[str] | None = None) -> list[Finding]:
    """The findings of `akm validate`, errors first. No note is changed."""
    return validation.validate(open_vault(Path(vault) if vault else None))
