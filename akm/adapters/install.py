"""Writing the block where a runtime really reads it."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from akm.adapters import config_keys
from akm.adapters.block import BrokenBlockError, find_block, with_block
from akm.adapters.ledger import Installation, Ledger, Replacement
from akm.adapters.pointer import OWN_LINES, Pointer, akm_command, pointer_to, roots_named
from akm.adapters.snippet import find_snippets
from akm.adapters.standing import AdapterReport, Target, standing_of, why_not_loaded
from akm.adapters.uninstall import remove_block
from akm.changes.changeset import ChangeSet, real
from akm.changes.transaction import Consent, Receipt, transact
from akm.config import tilde
from akm.errors import AkmError
from akm.findings import Finding, Severity
from akm.runtimes import registry
from akm.runtimes.configs import Setting
from akm.text.decoding import lines_with_ends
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


@dataclass(frozen=True)
class Installed:
    runtimes: list[AdapterReport]
    findings: list[Finding]


def install(
    vault: Vault, names: Sequence[str], options: Options, consent: Consent
) -> tuple[Installed, Receipt]:
    folder = options.folder and real(options.folder)
    if folder and not folder.is_dir():
        raise AkmError("folder-missing", f"{folder} is not a folder. Check --project-dir.")
    targets = [Target(runtime, folder) for runtime in registry.select(names)]
    if not targets:
        message = "No runtime was found. Name one, as in `akm adapters install claude-code`."
        raise AkmError("no-runtime", message)

    def plan(changes: ChangeSet) -> Installed:
        changes.summary = f"Install adapters: {', '.join(t.runtime.label for t in targets)}"
        ledger = Ledger.load(changes)
        register(changes, vault.root, default=False)
        findings = []
        for target in targets:
            if obstacle := put(changes, ledger, vault, target, options):
                severity: Severity = "error" if names else "warning"
                findings.append(_finding("adapter-missing", severity, target, None, obstacle))
        config_keys.reconcile(changes, ledger)
        ledger.save(changes)
        for target in targets:
            findings += _advice(changes, ledger, vault, target)
        findings += _crowded_out(changes, folder)
        reports = [standing_of(target, changes, ledger).report() for target in targets]
        return Installed(reports, findings)

    return transact(plan, consent)


def put(
    changes: ChangeSet, ledger: Ledger, vault: Vault, target: Target, options: Options
) -> str | None:
    """Plan one block and record it. Returns why there can be none, if so."""
    runtime, path = target.runtime, target.entry_file(changes)
    if path is None:
        return f"{runtime.title} reads no file in a project's folder; its global block serves"
    seed = "" if target.folder else runtime.seed(changes)
    if seed is None:
        return f"{runtime.title} has not written its own {path.name} yet; start it once first"

    record = _updated(target, ledger, vault, options)
    pointer = pointer_for(vault, record)
    body = pointer.body(runtime)
    _ask_about_replacing(changes, path, body, pointer, record, vault)
    for old in map(Path, record.files[:1]):
        if real(old) != real(path):
            remove_block(changes, ledger, old, keeper=record)
    if not options.keep_snippet:
        _replace_snippets(changes, ledger, path)
    raw = changes.decoded(path).raw + seed
    if seed:
        ledger.seeds[str(real(path))] = seed

    _place(changes, ledger, target, path, raw, body)
    record.vault, record.files = str(vault.root), [str(path)]
    for extra in [] if target.folder else runtime.pointer_files():
        try:
            raw = with_block(changes.decoded(extra).raw, pointer.memory_line(), extra)
        except BrokenBlockError:
            continue  # the runtime rewrites these files, and only the entry file is relied on
        ledger.write(changes, extra, raw, ChangeSet.write_raw)
        record.files.append(str(extra))
    record.settings = _settings(target, record, pointer, vault)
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


def pointer_for(vault: Vault, record: Installation | None) -> Pointer:
    if record is None:
        return pointer_to(vault)
    portable = record.folder is not None
    return pointer_to(vault, portable=portable, project=record.project, shared=record.shared)


def hook_command(vault: Vault, record: Installation) -> list[str]:
    return _global_pointer(vault, record).brief


def _global_pointer(vault: Vault, record: Installation) -> Pointer:
    """Hooks and MCP servers are global. In a project's folder, brief finds the project by itself."""
    project = None if record.folder else record.project
    return Pointer(akm_command(), vault.root, project=project, shared=record.shared)


def _updated(target: Target, ledger: Ledger, vault: Vault, options: Options) -> Installation:
    record = target.recorded(ledger)
    if record is None:
        runtime, folder = target.runtime, str(target.folder) if target.folder else None
        record = Installation(
            runtime.name, runtime.instance, str(runtime.home), str(vault.root), folder
        )
        ledger.installations.append(record)
    record.project = (record.project if options.project is None else options.project) or None
    record.shared = record.shared if options.shared is None else options.shared
    record.allow |= options.allow
    record.hook |= options.hook
    record.mcp |= options.mcp
    return record


def _settings(
    target: Target, record: Installation, pointer: Pointer, vault: Vault
) -> list[Setting]:
    runtime, settings = target.runtime, []
    if record.allow:
        settings += runtime.permissions(pointer.agent, vault.root)
    if record.hook:
        settings += runtime.hook(hook_command(vault, record))
    if record.mcp:
        settings += runtime.mcp([*akm_command(), "mcp", *_global_pointer(vault, record).options])
        settings += runtime.mcp_permissions() if record.allow else []
    return settings


def _ask_about_replacing(
    changes: ChangeSet, path: Path, body: str, pointer: Pointer, record: Installation, vault: Vault
) -> None:
    block = find_block(changes.decoded(path).raw, path)
    old = block.body if block else ""
    if any(f"- {line}" not in old.split("\n") for line in pointer.own_lines):
        changes.ask(f"The lines in {OWN_LINES} go into {tilde(path)}.")
    if block is None or old == body:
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
    standing = standing_of(target, changes, ledger)
    runtime, record, findings = target.runtime, standing.record, []
    if record is None or standing.block is None:
        return []

    def note(code: str, severity: Severity, message: str, *flags: str) -> None:
        fix = (
            shlex.join(["akm", "adapters", "install", *target.arguments, *flags]) if flags else None
        )
        findings.append(replace(_finding(code, severity, target, standing.file, message), fix=fix))

    if standing.loads == "no":
        note("not-loaded", "warning", f"the block will not load: {standing.reason}")
    if standing.can_write == "no":
        note("permission-missing", "warning", f"{runtime.title} may not run akm yet", "--allow")
    elif standing.can_write == "not_checked":
        note("permission-missing", "info", runtime.permission_advice(vault.root))
    command = hook_command(vault, record)
    if record.hook and not runtime.hook(command):
        note("not-supported", "info", f"{runtime.title} has no hook that akm can use")
    elif record.hook and (obstacle := runtime.hook_obstacle(command, changes)):
        note("hook-inactive", "warning", obstacle)
    if record.mcp and not runtime.mcp(command):
        note("not-supported", "info", f"akm cannot register an MCP server with {runtime.title}")
    if not record.shared and not target.folder and runtime.serves_chats(changes):
        message = "it serves chats, where others could be told your personal context"
        note("personal-context", "warning", message, "--shared")
    return findings


def _crowded_out(changes: ChangeSet, folder: Path | None) -> list[Finding]:
    """The user's own text that some runtime gets today, and would no longer get."""
    findings, disk = [], ChangeSet()
    for runtime in registry.select():
        target = Target(runtime, folder)
        before = {part.path: part for part in target.parts(disk)}
        for part in target.parts(changes):
            old = before.get(part.path)
            if old and old.arrives and part.status != "loaded" and part.text != old.text:
                code = "not-loaded" if part.status == "shadowed" else "over-budget"
                message = f"with the block, less of your own text arrives: {part.reason}"
                findings.append(_finding(code, "warning", target, part.path, message))
    return findings


def _finding(
    code: str, severity: Severity, target: Target, path: Path | None, message: str
) -> Finding:
    name = os.fspath(path) if path else None
    return Finding(code, severity, name, None, message, target.runtime.label, "adapter")
