"""What `import akm` offers."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import ParamSpec

from akm.calling.caller import Caller
from akm.calling.surroundings import around
from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.findings import Finding
from akm.routing import route as routing
from akm.routing.request import Routed, RouteOptions
from akm.validation import validate as validation

__all__ = ["AkmError", "Finding", "Receipt", "Routed", "route", "validate"]

P = ParamSpec("P")
Folder = str | os.PathLike[str] | None


@dataclass(frozen=True, kw_only=True)
class _RouteCall(RouteOptions):
    vault: Folder = None
    dry_run: bool = False


def _route_with_signature_of(
    arguments: Callable[P, _RouteCall],
) -> Callable[P, tuple[Routed, Receipt]]:
    """Builds `route` with the signature of a dataclass, so that its options are declared only once."""

    def route(*args: P.args, **kwargs: P.kwargs) -> tuple[Routed, Receipt]:
        """File a text, as `akm route` does. Returns where it went, and the change that put it there.

        Text that is refused is an outcome. A call that cannot run raises `AkmError`.
        """
        call = arguments(*args, **kwargs)
        caller = _caller(call.vault)
        request = call.request(caller.identity.runtime, around(caller))
        return routing.route(caller.vault, request, Consent(call.dry_run))

    signature = inspect.signature(arguments).replace(return_annotation=tuple[Routed, Receipt])
    vars(route).update(__signature__=signature)
    route.__qualname__ = "route"
    return route


route = _route_with_signature_of(_RouteCall)


def validate(vault: Folder = None) -> list[Finding]:
    """Return the findings of `akm validate`, errors first. No note is changed."""
    return validation.validate(_caller(vault).vault)


def _caller(vault: Folder) -> Caller:
    """Builds the caller for a library call, on the given vault or else on the usual one."""
    if not vault:
        return Caller()
    return Caller(vault_folder=Path(vault))
