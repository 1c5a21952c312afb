"""Same root? Will it load? The checks on each block, on pasted snippets and on hooks."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from akm.adapters.block import Block
from akm.adapters.install import recorded_wording
from akm.adapters.program import dead_program
from akm.adapters.settings import dead_settings, hook_settings
from akm.adapters.snippet import find_snippets
from akm.adapters.status import AdapterStatus
from akm.adapters.wording import OWN_LINES, unanswered
from akm.changes.files import Files, real
from akm.config import config_file, tilde
from akm.errors import RefusedError
from akm.findings import Finding, report
from akm.vault.vault import Vault

FIX = "akm audit --fix"


def check_adapter(vault: Vault, status: AdapterStatus, files: Files) -> Iterator[Finding]:
    target, block, label = status.target, status.block, status.target.runtime.label
    install = shlex.join(["akm", "adapters", "install", *target.arguments])

    def found(code: str, message: str, fix: str | None = FIX) -> Finding:
        line = status.broken.line if status.broken else block.line if block else None
        return report(code, message, status.file, line, runtime=label, fix=fix)

    yield from _snippets(vault, status, files, install)
    for dead in [] if target.folder else dead_settings(target.runtime, files):
        message = f"a setting of akm's names {dead.program}, which is not there any more"
        yield report("adapter-incomplete", message, dead.setting.path, runtime=label, fix=FIX)
    if status.broken:
        yield found("adapter-incomplete", f"{status.broken.problem}. {status.broken.remedy}", None)
    elif status.loads == "not_checked" and block is None:
        yield found("not_checked", f"it was not checked: {status.reason}", None)
    elif block is None and status.record:
        removed = not target.folder and not target.runtime.home.exists()
        fix = shlex.join(["akm", "adapters", "uninstall", *target.arguments]) if removed else FIX
        yield found("adapter-missing", "the block that akm installed is gone", fix)
    elif block is None:
        leave_out = f'to leave it out, add "{label}" to exclude in {tilde(config_file())}'
        yield found("adapter-missing", f"{label} has no adapter; {leave_out}", install)
    else:
        for code, message in _block_problems(vault, status, block):
            yield found(code, message)
        if status.loads == "no":
            yield found(
                "not-loaded",
                f"the block does not load: {status.reason}",
                _loading_fix(status, files),
            )
        if (
            status.record
            and status.record.hook
            and any(
                setting not in status.record.settings
                for setting in hook_settings(target.runtime, status.record, files)
            )
        ):
            yield found(
                "adapter-outdated", "its hooks are not those that install would write today"
            )
        elif obstacle := _hook_obstacle(status, files):
            yield found("hook-inactive", obstacle, None)


def _block_problems(vault: Vault, status: AdapterStatus, block: Block) -> Iterator[tuple[str, str]]:
    body, edited = block.body, block.is_edited
    try:
        expected = recorded_wording(vault, status.record).body(status.target.runtime)
    except RefusedError as refusal:
        expected = body
        yield "adapter-outdated", refusal.message
    roots = status.roots or (
        [Path(status.record.vault)] if status.record and not status.target.folder else []
    )
    wrong = [root for root in roots if real(root) != vault.root]
    gone = dead_program(body)
    if wrong:
        yield "root-mismatch", f"the block names {tilde(wrong[0])}, not {tilde(vault.root)}"
    if gone:
        yield "adapter-incomplete", f"the block names {gone}, which is not there any more"
    if missing := unanswered(body) if not block.says(expected) else []:
        yield "adapter-incomplete", f"the block does not say {', or '.join(missing)}"
    if edited:
        yield "adapter-edited", f"the block was edited; lines of your own belong in {OWN_LINES}"
    elif not block.says(expected) and status.record and not (wrong or gone or missing):
        yield "adapter-outdated", "the block is not what install would write today"


def _loading_fix(status: AdapterStatus, files: Files) -> str:
    """A block that is shadowed or cut off can be moved. Anything else is the user's to mend."""
    parts = status.target.parts(files)
    movable = any(p.path == status.file and p.status in ("shadowed", "truncated") for p in parts)
    return FIX if movable else f"akm xray {status.target.runtime.label}"


def _hook_obstacle(status: AdapterStatus, files: Files) -> str | None:
    record, runtime = status.record, status.target.runtime
    if record is None or not record.hook or runtime.hooks is None:
        return None
    settings = hook_settings(runtime, record, files)
    if not all(setting.is_set(files) for setting in settings):
        return f"the hook is gone from its config, or is not today's; run `{FIX}`"
    return runtime.hooks.obstacle(settings, files)


def _snippets(vault: Vault, status: AdapterStatus, files: Files, install: str) -> Iterator[Finding]:
    target = status.target
    for part in target.parts(files):
        if part.path and (part.scope == "project") == bool(target.folder):
            for snippet in find_snippets(part.written, part.path):
                if real(snippet.root) != vault.root:
                    message = (
                        f"a pasted snippet names {tilde(snippet.root)}, not {tilde(vault.root)}"
                    )
                    label = target.runtime.label
                    yield report(
                        "root-mismatch",
                        message,
                        part.path,
                        snippet.line,
                        runtime=label,
                        fix=install,
                    )
