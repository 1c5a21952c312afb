"""`akm setup`: from nothing to working, with one plan and one approval."""

import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from importlib.util import find_spec
from pathlib import Path

from akm.adapters.install import Options, install
from akm.adapters.program import akm_command
from akm.adapters.skills import sync_skills
from akm.adapters.status import AdapterReport
from akm.adapters.vaults import runtimes_of
from akm.changes.files import real
from akm.changes.transaction import Consent, Receipt
from akm.config import Config, config_file, tilde
from akm.drift import schedule
from akm.drift.audit import audit
from akm.errors import AkmError
from akm.findings import Finding, in_order, report
from akm.importing.choices import Choices
from akm.importing.importing import Source, import_from
from akm.learnback.scanning import scan
from akm.migrations.format_2 import upgraded
from akm.runtimes import registry
from akm.runtimes.scratch import write_scratch
from akm.setup.initialise import Initialised, initialise
from akm.vault import template
from akm.vault.opening import open_vault
from akm.vault.settings import Settings
from akm.vault.vault import Vault

PARTS = ("blocks", "permissions", "hooks", "mcp", "import", "skills", "schedule")
_SAID = (
    "Import ",
    "These procedures",
    "The list of skills",
)  # questions that a step puts in its own words
_QUIET = ("blind-test-due", "originals-kept")  # true of every new set-up, and no step of it


@dataclass(frozen=True)
class Wishes:
    folder: Path | None = None
    language: str | None = None
    declined: Collection[str] = ()
    leave_pointers: bool = False
    corrections: bool = False  # whether transcripts may be read


@dataclass
class SetUp:
    """`steps` is the plan in words, and `changes` has the ids for undo, in order."""

    vault: str
    runtimes: list[AdapterReport] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)


def set_up(config: Config, wishes: Wishes, consent: Consent) -> SetUp:
    """It is rehearsed first. Each part is a change of its own, so one that fails stops no other."""
    questions: list[str] = []
    plan = _run(config, wishes, Consent(dry_run=True, overhear=questions.extend))
    plan.steps += [
        question for question in dict.fromkeys(questions) if not question.startswith(_SAID)
    ]
    if consent.dry_run:
        return plan
    if plan.steps and not consent.yes:
        if consent.confirm is None:
            raise AkmError(
                "approval-required",
                "\n".join([*plan.steps, "Nothing was changed. Approve this with --yes."]),
            )
        if not consent.confirm(plan.steps, ""):
            raise AkmError(
                "declined", "Nothing was changed. Leave a part out with --no-PART; see --help."
            )
    result = _run(config, wishes, Consent(yes=True))
    checked = audit(open_vault(config, Path(result.vault))).findings
    said = {(finding.code, finding.runtime) for finding in result.findings}
    unsaid = (f for f in checked if (f.code, f.runtime) not in said and f.code not in _QUIET)
    asked = (
        f
        for f in unsaid
        if f.runtime
        and f.severity != "info"
        and f.cause == "adapter"
        and "blocks" not in wishes.declined
    )
    result.findings = in_order([*result.findings, *asked])
    return result


def _run(config: Config, wishes: Wishes, consent: Consent) -> SetUp:
    found, receipt = initialise(
        config, wishes.folder, consent, language=wishes.language, user=None, default=False
    )
    config.reload()
    result = SetUp(found.vault, findings=list(_other_akm()))
    _note(
        result, f"vault: {'start one at' if found.created else 'use'} {tilde(found.vault)}", receipt
    )
    steps: dict[str, Callable[[Vault, Wishes, Consent, SetUp], None]] = {
        "blocks": _connect,
        "import": _import,
        "skills": _skills,
        "schedule": _schedule,
        "corrections": _corrections,
    }
    with _opened(config, found, consent) as vault:
        for part in (part for part in steps if part not in wishes.declined):
            try:
                steps[part](vault, wishes, consent, result)
            except AkmError as error:
                result.findings.append(report("step-failed", f"{part}: {error.message}"))
    return result


@contextmanager
def _opened(config: Config, found: Initialised, consent: Consent) -> Iterator[Vault]:
    """A vault that does not exist yet is rehearsed on a scratch one."""
    if not (consent.dry_run and found.created):
        vault = open_vault(config, Path(found.vault))
        yield vault if consent.dry_run else upgraded(vault)
        return
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(language=found.language, user=found.user, split_index=True)
        for path, text in template.new_vault(settings, date.today().isoformat()).items():
            write_scratch(Path(folder, path), text)
        yield Vault(real(Path(folder)), settings, config)


def _connect(vault: Vault, wishes: Wishes, consent: Consent, result: SetUp) -> None:
    wanted = [part for part in ("permissions", "hooks", "mcp") if part not in wishes.declined]
    wanted = [part for part in wanted if part != "mcp" or find_spec("mcp")]
    options = Options(allow="permissions" in wanted, hook="hooks" in wanted, mcp="mcp" in wanted)
    runtimes = runtimes_of(vault)
    if registry.select(vault.config) and not runtimes:
        return  # each is pointed at another vault
    installed, receipt = install(vault, (), options, consent)
    result.runtimes = installed.runtimes
    result.findings += [f for f in installed.findings if f.code != "not-supported"]
    names = ", ".join(runtime.label for runtime in runtimes)
    files = ", ".join(tilde(path) for path in receipt.changed if Path(path) != config_file())
    _note(result, f"{', '.join(['blocks', *wanted])}: for {names}\n    in {files}", receipt)


def _import(vault: Vault, wishes: Wishes, consent: Consent, result: SetUp) -> None:
    source = Source(runtimes_of(vault))
    plan, receipt = import_from(
        vault, source, Choices(), consent, leave_pointers=wishes.leave_pointers
    )
    result.findings += plan.findings
    originals = "" if wishes.leave_pointers else " The originals stay."
    _note(result, f"import: {plan.summary()}{originals}", receipt)
    result.steps += [f"    {sentence}" for sentence in plan.audience_notices()]
    result.steps += [f"    no longer fits the brief: {text}" for text in plan.displaced]


def _skills(vault: Vault, wishes: Wishes, consent: Consent, result: SetUp) -> None:
    synced, receipt = sync_skills(vault, (), consent, tag=None, names=(), remove=False)
    notes = sorted({skill.note for skill in synced if skill.action == "written"})
    _note(result, f"skills: offer {', '.join(notes)}", receipt)


def _schedule(vault: Vault, wishes: Wishes, consent: Consent, result: SetUp) -> None:
    if not schedule.status().installed:
        is_default = consent.dry_run or vault.root == real(vault.config.default or vault.root)
        schedule.install(
            None,
            ["corrections"] if wishes.corrections else [],
            None if is_default else vault.root,
            consent,
        )
        result.steps.append("schedule: audit every day")


def _corrections(vault: Vault, wishes: Wishes, consent: Consent, result: SetUp) -> None:
    if wishes.corrections:
        result.findings += [] if consent.dry_run else scan(vault, runtimes_of(vault))
        result.steps.append(
            "corrections: read the transcripts for what you had to repeat; see `akm corrections list`"
        )


def _note(result: SetUp, step: str, receipt: Receipt) -> None:
    if receipt.changed:
        result.steps += [step]
        result.changes += filter(None, [receipt.change])


def _other_akm() -> Iterator[Finding]:
    """Another tool installs a command of this name."""
    ours, found = akm_command()[0], shutil.which("akm")
    if found and real(Path(found)) != real(Path(ours)):
        message = f"`akm` on PATH is another program, or another copy of this one. Put {Path(ours).parent} before it"
        yield report("other-akm", message, found)
