"""Which runtimes there are, and which instances a RUNTIME argument names."""

from collections.abc import Sequence
from pathlib import Path

from akm.config import load_config
from akm.errors import AkmError
from akm.runtimes.aside import Aside
from akm.runtimes.claude_code import ClaudeCode
from akm.runtimes.codex import Codex
from akm.runtimes.definition import definitions
from akm.runtimes.hermes import Hermes
from akm.runtimes.openclaw import OpenClaw
from akm.runtimes.runtime import Runtime

_BUILT_IN: dict[str, type[Runtime]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "hermes": Hermes,
    "aside": Aside,
    "openclaw": OpenClaw,
}


def all_runtimes() -> list[Runtime]:
    known = definitions()
    names = dict.fromkeys([*_BUILT_IN, *known])
    return [r for name in names for r in _BUILT_IN.get(name, Runtime).discover(known[name])]


def select(names: Sequence[str] = ()) -> list[Runtime]:
    """The instances named; with no names, all that are present and not excluded."""
    everything = all_runtimes()
    if not names:
        excluded = load_config().exclude
        return [
            r for r in everything if r.is_present() and not any(is_named(r, n) for n in excluded)
        ]
    for name in names:
        if not any(is_named(runtime, name) for runtime in everything):
            known = ", ".join(runtime.label for runtime in everything)
            raise AkmError("runtime-unknown", f"There is no runtime `{name}`. Choose from {known}.")
    return [r for r in everything if any(is_named(r, name) for name in names)]


def select_one(name: str) -> Runtime:
    """A bare name stands for the default instance."""
    return min(select([name]), key=lambda runtime: runtime.instance is not None)


def select_some(name: str | None) -> list[Runtime]:
    """The one that is named, or all that are present, of which there must be one."""
    if found := [select_one(name)] if name else select():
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
    return _BUILT_IN.get(name, Runtime)(definition, home, instance) if definition else None


def at_folder(folder: Path) -> Runtime | None:
    known = definitions()
    return next(
        filter(None, (kind.recognise(known[name], folder) for name, kind in _BUILT_IN.items())),
        None,
    )
