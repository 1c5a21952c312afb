"""`akm audit`: runs the checks on the vault and on every runtime. It changes nothing."""

from dataclasses import dataclass

from akm import checks
from akm.adapters.status import AdapterStatus, Target
from akm.changes.files import Files
from akm.changes.transaction import consistently
from akm.drift.machine import Machine
from akm.findings import CODES, COLUMNS, Column, Finding, in_order
from akm.validation.accepted import without_accepted
from akm.validation.notes import CHECKS
from akm.vault.cache.bodies import BODIES
from akm.vault.cache.fulltext import FULLTEXT
from akm.vault.catalog import Catalog
from akm.vault.vault import Vault

DATABASES = (CHECKS, FULLTEXT, BODIES)


@dataclass(frozen=True)
class RuntimeHealth:
    """One row of audit's table. `checks` has ok, warning, error or not_checked for each column."""

    runtime: str
    instance: str | None
    project_dir: str | None
    checks: dict[str, str]


@dataclass(frozen=True)
class Audit:
    findings: list[Finding]
    runtimes: list[RuntimeHealth]


def audit(vault: Vault) -> Audit:
    """Audits the vault and its runtimes as they are on disk."""
    return consistently(vault, lambda: audit_with(Catalog(vault, *DATABASES), Files(vault.decode)))


def audit_with(catalog: Catalog, files: Files, *, with_proof: bool = True) -> Audit:
    """Audits the vault and its runtimes as `files` shows them, which may be a planned change.

    Without proof it starts no program but git, so that an agent may ask for it.
    """
    machine = Machine(catalog, files, with_proof)
    # The machine's checks report each dead pin too, and also say where its note went.
    findings = [each for each in checks.check_notes(catalog) if each.code != "pointer-broken"]
    of_machine = list(checks.check_machine(machine))
    findings += of_machine
    rows = []
    for status in machine.statuses:
        own = list(checks.check_adapter(machine, status))
        own += checks.check_files(machine.files_of(status.target))
        findings += own
        shared = [each for each in of_machine if _concerns(each, status.target)]
        rows.append(_health_of(status, own + shared))
    distinct = dict.fromkeys(without_accepted(catalog.vault, findings))
    return Audit(in_order(distinct), rows)


def _concerns(finding: Finding, target: Target) -> bool:
    """Tells whether a finding about the whole machine belongs in this target's row."""
    if target.folder and not (finding.path or "").startswith(str(target.folder)):
        return False
    return finding.runtime == target.runtime.label or finding.code == "not-delivered"


def _health_of(status: AdapterStatus, findings: list[Finding]) -> RuntimeHealth:
    """Sums up the findings about one adapter as a row of the table."""
    states: dict[str, str] = {column: _worst_in(column, findings) for column in COLUMNS}
    if status.loads != "yes" and states["loads"] == "ok":
        states["loads"] = "not_checked"
    project_dir = None
    if status.target.folder:
        project_dir = str(status.target.folder)
    if status.block is None or project_dir:
        states["proven"] = "not_checked"
    runtime = status.target.runtime
    return RuntimeHealth(runtime.name, runtime.instance, project_dir, states)


def _worst_in(column: Column, findings: list[Finding]) -> str:
    """Returns the highest severity among the findings of one column, or `ok`."""
    severities = {each.severity for each in findings if CODES[each.code].column == column}
    for severity in ("error", "warning"):
        if severity in severities:
            return severity
    return "ok"
