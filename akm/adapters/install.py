"""Writing the block where a runtime really reads it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from akm.adapters import config_keys
from akm.adapters.block import BrokenBlockError, find_block, with_block
from akm.adapters.ledger import Installation, Ledger, Replacement
from akm.adapters.program import akm_command
from akm.adapters.settings import adopt, hook_settings, mcp_obstacle, wanted_settings
from akm.adapters.skills import refresh_skills
from akm.adapters.snippet import find_snippets
from akm.adapters.status import AdapterChange, Target, status_of, why_not_loaded
from akm.adapters.uninstall import remove_block
from akm.adapters.vaults import other_vault_of
from akm.adapters.wording import OWN_LINES, Wording, roots_named, wording_for
from akm.changes.changeset import ChangeSet
from akm.changes.files import DISK, Files, is_writable, real
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import tilde
from akm.errors import AkmError
from akm.findings import Finding, Severity, report
from akm.runtimes import registry
from akm.text.decoding import lines_with_ends
from akm.vault.edit import VaultEdit
from akm.vault.registry import register
from akm.vault.vault import Vault


@dataclass(frozen=True)
class Options:
    """What is None or False stays as it was installed before."""

    folder: Path | None = None
    project: str | None = None
    shared: bool | None = None
    allow: bool = False
    hook: bool = False
    mcp: bool = False
    keep_snippet: bool = False


def install(
    vault: Vault, names: Sequence[str], options: Options, consent: Consent
) -> tuple[AdapterChange, Receipt]:
    folder = options.folder and real(options.folder)
    if folder and not folder.is_dir():
        raise AkmError("folder-missing", f"{folder} is not a folder. Check --project-dir.")
    if folder and options.shared and (options.hook or options.mcp):
        raise AkmError(
            "usage",
            "Hooks and MCP servers serve every folder. Make a whole profile --shared instead.",
        )
    targets = [Target(runtime, folder) for runtime in registry.select(vault.config, names)]
    if not names:  # one that is pointed at another vault moves only when it is named, or with all
        known = Ledger.load()
        targets = [t for t in targets if not other_vault_of(t, vault, known)] or targets
    if not targets:
        message = "No runtime was found. Name one, as in `akm adapters install claude-code`."
        raise AkmError("no-runtime", message)

    def plan(changes: ChangeSet) -> AdapterChange:
        changes.summary = f"Install adapters: {', '.join(t.runtime.label for t in targets)}"
        ledger = Ledger.load(changes)
        register(changes, vault.config, vault.root, default=False)
        findings = []
        for target in targets:
            if obstacle := plan_block(changes, ledger, vault, target, options):
                severity: Severity = "error" if names else "warning"
                findings.append(
                    report(
                        "adapter-missing", obstacle, runtime=target.runtime.label, severity=severity
                    )
                )
        findings += config_keys.reconcile(changes, ledger)
        if options.shared and ledger.skills:  # a group chat loses the skills that are not open
            refresh_skills(VaultEdit(vault, changes), ledger)
        ledger.save(changes)
        for target in targets:
            findings += _advice(changes, ledger, vault, target)
        findings += _crowded_out(changes, vault, folder)
        reports = [status_of(target, changes, ledger).report() for target in targets]
        return AdapterChange(reports, findings)

    return transact(plan, consent)


def plan_block(
    changes: ChangeSet, ledger: Ledger, vault: Vault, target: Target, options: Options
) -> str | None:
    """Plan one block and record it. Returns why there can be none, if so."""
    runtime, path = target.runtime, target.entry_file(changes)
    if path is None:
        return f"{runtime.title} reads no file in a project's folder; its global block serves"
    seed = "" if target.folder else runtime.seed(changes)
    if seed is None:
        return f"{runtime.title} has not written its own {path.name} yet; start it once first"

    if not is_writable(path) and not find_block(changes.decoded(path).raw, path):
        return f"{tilde(path)} is read-only; add the text of `akm adapters print {runtime.label}` by hand"
    record = _updated(target, changes, ledger, vault, options)
    wording = recorded_wording(vault, record)
    body = wording.body(runtime)
    _ask_about_replacing(changes, path, body, wording, record, vault)
    for old in map(Path, record.files[:1]):
        if real(old) != real(path):
            remove_block(changes, ledger, old, keeper=record)
    if not options.keep_snippet:
        _replace_snippets(changes, ledger, path)
    raw = changes.decoded(path).raw + seed
    if seed:
        ledger.seeds[str(real(path))] = seed

    if is_writable(path):
        _place(changes, ledger, target, path, raw, body)
    record.vault, record.files = str(vault.root), [str(path)]
    for extra in [] if target.folder else runtime.memory.block_files():
        try:
            raw = with_block(changes.decoded(extra).raw, wording.memory_line(), extra)
        except BrokenBlockError:
            continue  # the runtime rewrites these files, and only the entry file is relied on
        ledger.write(changes, extra, raw, ChangeSet.write_raw)
        record.files.append(str(extra))
    record.settings = wanted_settings(runtime, record, changes)
    return None


def _place(
    changes: ChangeSet, ledger: Ledger, target: Target, path: Path, raw: str, body: str
) -> None:
    """The end of a file disturbs least. Where a cap would cut the block off, the top may load."""

    def loads_when(*, at_top: bool) -> bool:
        ledger.write(changes, path, with_block(raw, body, path, at_top=at_top), ChangeSet.write_raw)
        return why_not_loaded(target, path, body, changes) is None

    if not loads_when(at_top=False) and not loads_when(at_top=True):
        changes.write_raw(path, with_block(raw, body, path))


def recorded_wording(vault: Vault, record: Installation | None) -> Wording:
    if record is None:
        return wording_for(vault)
    portable = record.folder is not None
    return wording_for(
        vault,
        portable=portable,
        project=record.project,
        shared=record.shared,
        program=record.program,
        hooked=record.hook,
    )


def _updated(
    target: Target, files: Files, ledger: Ledger, vault: Vault, options: Options
) -> Installation:
    record, status = target.recorded(ledger), status_of(target, files, ledger)
    adopted = set() if target.folder else adopt(target.runtime, files, ledger, status.orphaned_root)
    if record is None:
        runtime, folder = target.runtime, str(target.folder) if target.folder else None
        record = Installation(
            runtime.name, runtime.instance, str(runtime.home), str(vault.root), folder
        )
        record.shared = bool(status.block and " --shared`" in status.block.body)
        ledger.installations.append(record)
    record.project = (record.project if options.project is None else options.project) or None
    record.shared = record.shared if options.shared is None else options.shared
    record.private = record.private if options.shared is None else not options.shared
    record.follows_default = vault.root == real(vault.config.default or vault.root)
    record.allow |= options.allow
    record.hook |= options.hook
    record.mcp |= options.mcp
    record.program = akm_command(record.program)[0]
    record.allow, record.hook, record.mcp = (
        getattr(record, name) or name in adopted for name in ("allow", "hook", "mcp")
    )
    return record


def _ask_about_replacing(
    changes: ChangeSet, path: Path, body: str, wording: Wording, record: Installation, vault: Vault
) -> None:
    block = find_block(changes.decoded(path).raw, path)
    old = block.body if block else ""
    if any(f"- {line}" not in old.split("\n") for line in wording.own_lines):
        changes.ask(f"The lines in {OWN_LINES} go into {tilde(path)}.")
    if block is None or block.says(body):
        return
    if block.is_edited:
        edits = [line for line in old.split("\n") if line not in body.split("\n")]
        shown = "".join(f"\n    {line}" for line in edits[:10])
        changes.ask(
            f"{tilde(path)}:{block.line}: the akm block was edited, and the edit would be replaced "
            f"(lines of your own belong in {OWN_LINES}).{shown}"
        )
    for root in roots_named(old)[:1] or [Path(record.vault)]:
        if real(root) != vault.root:
            changes.ask(f"{tilde(path)} switches from {tilde(root)} to {tilde(vault.root)}.")


def _replace_snippets(changes: ChangeSet, ledger: Ledger, path: Path) -> None:
    file = changes.decoded(path)
    snippets = find_snippets(file.text, path)
    lines = lines_with_ends(file.raw)
    numbers = sorted(number for snippet in snippets for number in snippet.own_lines)
    for snippet in snippets:
        changes.ask(
            f"{tilde(path)}:{snippet.line}: the block replaces this pasted AKM snippet for "
            f"{tilde(snippet.root)}. Your other lines stay; --keep-snippet keeps it all."
        )
    if numbers:
        ledger.replacements += [Replacement(str(path), n, lines[n - 1]) for n in reversed(numbers)]
        kept = (line for number, line in enumerate(lines, 1) if number not in numbers)
        changes.write_raw(path, "".join(kept))


def _advice(changes: ChangeSet, ledger: Ledger, vault: Vault, target: Target) -> list[Finding]:
    """What the user still has to do for this adapter to work."""
    status = status_of(target, changes, ledger)
    runtime, record, findings = target.runtime, status.record, []
    if record is None or status.block is None:
        return []

    def note(code: str, message: str, *flags: str, severity: Severity | None = None) -> None:
        fix = (
            shlex.join(["akm", "adapters", "install", *target.arguments, *flags]) if flags else None
        )
        findings.append(
            report(code, message, status.file, runtime=runtime.label, fix=fix, severity=severity)
        )

    if status.loads == "no":
        note("not-loaded", f"the block will not load: {status.reason}", severity="warning")
    if status.can_write == "no":
        note("permission-missing", f"{runtime.title} may not run akm yet", "--allow")
    elif advice := runtime.settings.advice(vault.root, changes):
        note("permission-missing", advice, severity="info")
    if target.folder and record.settings:
        note(
            "not-supported",
            f"{runtime.title}'s permissions, hooks and MCP servers are set for every folder",
        )
    if record.hook and runtime.hooks is None:
        note("not-supported", f"{runtime.title} has no hook that akm can use")
    elif (
        record.hook
        and runtime.hooks
        and (obstacle := runtime.hooks.obstacle(hook_settings(runtime, record, changes), changes))
    ):
        note("hook-inactive", obstacle)
    if record.mcp and not runtime.settings.mcp_server(["akm"], allowed=False):
        note("not-supported", f"akm cannot register an MCP server with {runtime.title}")
    elif record.mcp and (obstacle := mcp_obstacle(runtime, record, changes)):
        note("not-supported", f"it gets no MCP server, and uses the block's commands: {obstacle}")
    is_undecided = not record.shared and not record.private and not target.folder
    if is_undecided and runtime.settings.serves_chats(changes):
        message = (
            "it serves chats. One that akm cannot tell for a group is told your own notes; "
            "if nobody else is in any of them, say so with --no-shared"
        )
        note("personal-context", message, "--shared")
    return findings


def _crowded_out(changes: ChangeSet, vault: Vault, folder: Path | None) -> list[Finding]:
    """The user's own text that some runtime gets today, and would no longer get."""
    findings = []
    for runtime in registry.select(vault.config):
        target = Target(runtime, folder)
        before = {part.path: part for part in target.parts(DISK)}
        for part in target.parts(changes):
            old = before.get(part.path)
            if old and old.arrives and part.status != "loaded" and part.text != old.text:
                code = "not-loaded" if part.status == "shadowed" else "over-budget"
                message = f"with the block, less of your own text arrives: {part.reason}"
                findings.append(
                    report(
                        code,
                        message,
                        part.path,
                        runtime=runtime.label,
                        severity="warning",
                        cause="adapter",
                    )
                )
    return findings
