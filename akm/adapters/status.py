"""The status of an adapter: whether it is installed, names which root, loads, and can write."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from akm.adapters.block import Block, BrokenBlockError, find_block
from akm.adapters.ledger import Installation, Ledger
from akm.adapters.program import akm_command
from akm.adapters.wording import roots_named
from akm.changes.files import Files, real
from akm.config import Config
from akm.findings import Finding
from akm.runtimes import registry
from akm.runtimes.parts import Part, read_part
from akm.runtimes.runtime import Runtime

YesOrNo = Literal["yes", "no", "not_checked"]


@dataclass(frozen=True)
class Target:
    """A place for a block: an instance's global entry file, or a project's `folder`."""

    runtime: Runtime
    folder: Path | None = None

    def entry_file(self, files: Files) -> Path | None:
        if self.folder:
            return self.runtime.project_entry_file(self.folder, files)
        return self.runtime.entry_file(files)

    def recorded(self, ledger: Ledger) -> Installation | None:
        mine = (self.runtime.name, self.runtime.instance, str(self.runtime.home), self.folder)
        return next(
            (
                each
                for each in ledger.installations
                if (each.runtime, each.instance, each.home, each.folder and Path(each.folder))
                == mine
            ),
            None,
        )

    def parts(self, files: Files) -> list[Part]:
        return self.runtime.instructions(self.folder, files)

    def own_files(self, files: Files, ledger: Ledger) -> list[Path]:
        """Where its block may be: where the runtime reads now, where it was put, and beside."""
        entry, record = self.entry_file(files), self.recorded(ledger)
        beside = self.folder or (entry.parent if entry else None)
        seen = [part.path for part in self.parts(files) if part.path and part.path.parent == beside]
        paths = [*([entry] if entry else []), *map(Path, record.files[:1] if record else []), *seen]
        return list(dict.fromkeys(paths))

    @property
    def arguments(self) -> list[str]:
        """What names it on the command line."""
        return [
            self.runtime.full_name,
            *(["--project-dir", str(self.folder)] if self.folder else []),
        ]


@dataclass(frozen=True)
class AdapterStatus:
    target: Target
    record: Installation | None
    file: Path | None
    block: Block | None = None
    broken: BrokenBlockError | None = None
    loads: YesOrNo = "no"
    reason: str | None = None
    can_write: YesOrNo = "not_checked"

    @property
    def roots(self) -> list[Path]:
        return roots_named(self.block.body) if self.block else []

    @property
    def orphaned_root(self) -> Path | None:
        """The vault in a global block that akm has no record of, as after copying dotfiles."""
        return None if self.record or self.target.folder else next(iter(self.roots), None)

    def report(self) -> "AdapterReport":
        target, record = self.target, self.record
        root = next(iter(self.roots), None) or (record.vault if record and self.block else None)
        return AdapterReport(
            runtime=target.runtime.name,
            instance=target.runtime.instance,
            path=str(self.file) if self.file else None,
            installed=self.block is not None,
            root=str(root) if root else None,
            loads=self.loads,
            can_write=self.can_write,
            reason=self.reason,
            project=record.project if record else None,
            project_dir=str(target.folder) if target.folder else None,
        )


@dataclass(frozen=True)
class AdapterReport:
    runtime: str
    instance: str | None
    path: str | None
    installed: bool
    root: str | None
    loads: YesOrNo
    can_write: YesOrNo
    reason: str | None
    project: str | None
    project_dir: str | None


@dataclass(frozen=True)
class AdapterChange:
    """What install or uninstall leaves, and what the user still has to do."""

    runtimes: list[AdapterReport]
    findings: list[Finding]


def known_targets(config: Config, ledger: Ledger, names: Sequence[str] = ()) -> list[Target]:
    """Every runtime that is present or named, and every place where a block was installed."""
    targets = [Target(runtime) for runtime in registry.select(config, names)]
    for each in ledger.installations:
        runtime = registry.at_home(each.runtime, Path(each.home), each.instance)
        if runtime and (not names or any(registry.is_named(runtime, name) for name in names)):
            target = Target(runtime, Path(each.folder) if each.folder else None)
            targets += [target] if target not in targets else []
    return targets


def status_of(target: Target, files: Files, ledger: Ledger) -> AdapterStatus:
    record = target.recorded(ledger)
    for path in target.own_files(files, ledger):
        part = read_part(files, path, "stable", "global")
        if part.status == "not_checked":
            return AdapterStatus(target, record, path, loads="not_checked", reason=part.reason)
        try:
            block = find_block(part.written, path)
        except BrokenBlockError as error:
            return AdapterStatus(target, record, path, broken=error, reason=error.problem)
        if block:
            reason = why_not_loaded(target, path, block.body, files)
            loads: YesOrNo = "no" if reason else "yes" if target.runtime.measured else "not_checked"
            can_write = _can_write(target, record, files)
            return AdapterStatus(target, record, path, block, None, loads, reason, can_write)
    return AdapterStatus(target, record, target.entry_file(files), reason="there is no akm block")


def why_not_loaded(target: Target, path: Path, body: str, files: Files) -> str | None:
    parts = [part for part in target.parts(files) if part.path and real(part.path) == real(path)]
    if any(" ".join(body.split()) in " ".join(part.text.split()) for part in parts):
        return None
    reasons = (part.reason for part in parts if part.reason)
    return next(reasons, f"{target.runtime.title} does not read this text")


def _can_write(target: Target, record: Installation | None, files: Files) -> YesOrNo:
    command = ["akm"] if target.folder else akm_command(record.program if record else None)
    able = target.runtime.settings.can_run([*command, "agent"], files)
    return "not_checked" if able is None else "yes" if able else "no"
