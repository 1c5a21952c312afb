"""Which project a text is filed for, when the caller stands in one and does not say."""

import shlex
from dataclasses import replace

from akm.errors import AkmError
from akm.routing.decide import Decision
from akm.routing.kinds import PREFERENCE, Kind
from akm.routing.request import Request
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.cumulative import add_repository
from akm.vault.edit import VaultEdit
from akm.vault.layers import PROJECTS
from akm.vault.naming import project_key

_SCOPED = ("project", "constraint", "failure-pattern", "recovery-note", "decision", "handoff")


def scoped(request: Request, decision: Decision) -> Decision:
    """A preference is the person's, and so holds everywhere unless `--project` is given."""
    if request.global_ and request.project:
        raise AkmError("usage", "Give --project or --global, not both.")
    here, kind = request.around and request.around.project, decision.kind
    if kind is None or request.project or decision.project:
        return decision
    if not here or request.global_:
        if kind.variety == "project" and (request.as_ or "").lower() != "project":
            decision = replace(decision, kind=Kind("context", "domain"))  # it names no project
        return _with_hint(request, decision) if kind.variety in _SCOPED else decision
    is_guess = (request.as_ or "").lower() == "context" or not (
        request.as_ or kind.variety in (PREFERENCE, "user")
    )
    if kind.layer == "context" and is_guess:
        kind = Kind("context", "project")
    if kind.variety not in _SCOPED:
        return _with_hint(request, decision) if kind.layer == "operational-memory" else decision
    reason = f"this folder is the project {here}, so it is kept for that; --global keeps it for all"
    return replace(decision, kind=kind, project=here, reasons=[*decision.reasons, reason])


def _with_hint(request: Request, decision: Decision) -> Decision:
    """Says that a text which may be meant for this repository alone is kept for all."""
    around = request.around
    name = around and (
        around.project or (around.repository and around.repository.names[0].rpartition("/")[2])
    )
    if not name or request.global_:
        return decision
    reason = f"it is kept for all projects; --project {shlex.quote(name)} keeps it for this one"
    return replace(decision, reasons=[*decision.reasons, reason])


def bind_repository(edit: VaultEdit, request: Request, project: str) -> None:
    """The first save from a repository of the project's name tells the vault which one that is."""
    repository = request.around and request.around.repository
    if repository and repository.is_called(project):
        bound = {project_key(name) for name, _ in fresh_memos(edit.vault, PROJECTS).repositories()}
        if project_key(project) not in bound:
            add_repository(edit, project, repository.names[0])
