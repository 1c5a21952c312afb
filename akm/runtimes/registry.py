"""Which runtimes there are, and which instances a RUNTIME argument names."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from akm.changes.files import DISK, real
from akm.config import Config
from akm.errors import AkmError
from akm.runtimes.asking import Asking
from akm.runtimes.definition import Definition, definitions
from akm.runtimes.runtime import Runtime


def all_runtimes() -> list[Runtime]:
    return [r for known in definitions().values() for r in _class_of(known).discover(known)]


def select(config: Config, names: Sequence[str] = ()) -> list[Runtime]:
    """The instances named; with no names, all that are present and not excluded."""
    everything = all_runtimes()
    if not names:
        excluded = config.exclude
        return [
            r for r in everything if r.is_present() and not any(is_named(r, n) for n in excluded)
        ]
    return _named(everything, names)


def select_one(name: str) -> Runtime:
    """A bare name stands for the default instance."""
    return min(_named(all_runtimes(), [name]), key=lambda runtime: runtime.instance is not None)


def select_some(config: Config, name: str | None) -> list[Runtime]:
    """The one that is named, or all that are present, of which there must be one."""
    if found := [select_one(name)] if name else select(config):
        return found
    raise AkmError(
        "no-runtime", "No runtime was found on this machine. Name one, such as claude-code."
    )


def is_named(runtime: Runtime, name: str) -> bool:
    instance = runtime.instance or runtime.definition.default_instance
    return name in (runtime.name, f"{runtime.name}:{instance}")


def at_home(name: str, home: Path, instance: str | None) -> Runtime | None:
    """The instance that was at `home` once, whatever the environment says now."""
    definition = definitions().get(name)
    return _class_of(definition)(definition, home, instance) if definition else None


def at_folder(folder: Path) -> Runtime | None:
    """The instance whose home or workspace a folder is, or seems to be."""
    found = (_class_of(known).recognise(known, folder) for known in definitions().values())
    if (seeming := next(filter(None, found), None)) is None:
        return None
    own = (r for r in all_runtimes() if real(r.entry_file(DISK).parent) == folder)
    return next((runtime for runtime in own if runtime.name == seeming.name), seeming)


def askable(name: str) -> Asking:
    runtime = select_one(name)
    if runtime.asking is None:
        able = ", ".join(dict.fromkeys(r.name for r in all_runtimes() if r.asking))
        raise AkmError(
            "ask-unsupported",
            f"akm cannot turn off {runtime.title}'s tools, hooks and MCP servers, so it gets no "
            f"untrusted text. Use --ask with one of {able}.",
        )
    return runtime.asking


def _named(everything: list[Runtime], names: Sequence[str]) -> list[Runtime]:
    for name in names:
        if not any(is_named(runtime, name) for runtime in everything):
            known = ", ".join(runtime.label for runtime in everything)
            raise AkmError("runtime-unknown", f"There is no runtime `{name}`. Choose from {known}.")
    return [r for r in everything if any(is_named(r, name) for name in names)]


def _class_of(definition: Definition) -> type[Runtime]:
    if not definition.built_in:
        return Runtime
    found: type[Runtime] = import_module(
        f"akm.runtimes.builtin.{definition.name.replace('-', '_')}"
    ).RUNTIME
    return found
