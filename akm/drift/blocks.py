"""Same root? Will it load? The checks on each block, on pasted snippets and on hooks."""

import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from akm.adapters.install import hook_command, pointer_for
from akm.adapters.pointer import OWN_LINES, akm_named, unanswered
from akm.adapters.snippet import find_snippets
from akm.adapters.standing import Standing
from akm.changes.changeset import ChangeSet, real
from akm.config import config_file, tilde
from akm.errors import RefusedError
from akm.findings import Finding, Severity
from akm.vault.vault import Vault

FIX = "akm audit --fix"


def check_adapter(vault: Vault, standing: Standing, files: ChangeSet) -> Iterator[Finding]:
    target, block, label = standing.target, standing.block, standing.target.runtime.label
    install = shlex.join(["akm", "adapters", "install", *target.arguments])

    def found(code: str, severity: Severity, message: str, fix: str | None = FIX) -> Finding:
        line = standing.broken.line if standing.broken else block.line if block else None
        path = str(standing.file) if standing.file else None
        return Finding(code, severity, path, line, message, label, "adapter", fix)

    yield from _snippets(vault, standing, files, install)
    if standing.broken:
        yield found(
            "adapter-incomplete",
            "error",
            f"{standing.broken.problem}. {standing.broken.remedy}",
            None,
        )
    elif standing.loads == "not_checked" and block is None:
        yield found("not_checked", "warning", f"it was not checked: {standing.reason}", None)
    elif block is None and standing.record:
        removed = not target.folder and not target.runtime.home.exists()
        fix = shlex.join(["akm", "adapters", "uninstall", *target.arguments]) if removed else FIX
        yield found("adapter-missing", "error", "the block that akm installed is gone", fix)
    elif block is None:
        leave_out = f'to leave it out, add "{label}" to exclude in {tilde(config_file())}'
        yield found("adapter-missing", "error", f"{label} has no adapter; {leave_out}", install)
    else:
        for code, severity, message in _block_problems(
            vault, standing, block.body, block.is_edited
        ):
            yield found(code, severity, message)
        if standing.loads == "no":
            yield found(
                "not-loaded",
                "error",
                f"the block does not load: {standing.reason}",
                _loading_fix(standing, files),
            )
        if obstacle := _hook_obstacle(vault, standing, files):
            yield found("hook-inactive", "warning", obstacle, None)


def _block_problems(
    vault: Vault, standing: Standing, body: str, edited: bool
) -> Iterator[tuple[str, Severity, str]]:
    try:
        expected = pointer_for(vault, standing.record).body(standing.target.runtime)
    except RefusedError as refusal:
        expected = body
        yield "adapter-outdated", "warning", refusal.message
    roots = standing.roots or (
        [Path(standing.record.vault)] if standing.record and not standing.target.folder else []
    )
    wrong = [root for root in roots if real(root) != vault.root]
    program = akm_named(body)
    gone = program is not None and "/" in program and shutil.which(program) is None
    if wrong:
        yield (
            "root-mismatch",
            "error",
            f"the block names {tilde(wrong[0])}, not {tilde(vault.root)}",
        )
    if gone:
        yield (
            "adapter-incomplete",
            "error",
            f"the block names {program}, which is not there any more",
        )
    if missing := unanswered(body) if body != expected else []:
        yield "adapter-incomplete", "error", f"the block does not say {', or '.join(missing)}"
    if edited:
        yield (
            "adapter-edited",
            "warning",
            f"the block was edited; lines of your own belong in {OWN_LINES}",
        )
    elif body != expected and standing.record and not (wrong or gone or missing):
        yield "adapter-outdated", "warning", "the block is not what install would write today"


def _loading_fix(standing: Standing, files: ChangeSet) -> str:
    """A block that is shadowed or cut off can be moved. Anything else is the user's to mend."""
    parts = standing.target.parts(files)
    movable = any(p.path == standing.file and p.status in ("shadowed", "truncated") for p in parts)
    return FIX if movable else f"akm xray {standing.target.runtime.label}"


def _hook_obstacle(vault: Vault, standing: Standing, files: ChangeSet) -> str | None:
    record, runtime = standing.record, standing.target.runtime
    if (
        record is None
        or not record.hook
        or not runtime.hook(command := hook_command(vault, record))
    ):
        return None
    if not all(setting.is_set(files) for setting in runtime.hook(command)):
        return f"the hook is gone from its config, or names another vault; run `{FIX}`"
    return runtime.hook_obstacle(command, files)


def _snippets(
    vault: Vault, standing: Standing, files: ChangeSet, install: str
) -> Iterator[Finding]:
    target = standing.target
    for part in target.parts(files):
        if part.path and (part.scope == "project") == bool(target.folder):
            for snippet in find_snippets(part.written, part.path):
                if real(snippet.root) != vault.root:
                    message = (
                        f"a pasted snippet names {tilde(snippet.root)}, not {tilde(vault.root)}"
                    )
                    label = target.runtime.label
                    yield Finding(
                        "root-mismatch",
                        "error",
                        str(part.path),
                        snippet.line,
                        message,
                        label,
                        "adapter",
                        install,
                    )
