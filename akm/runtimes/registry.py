"""Which runtimes there are, and which instances a RUNTIME argument names."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from akm.changes.files import DISK, real
from akm.config import Config
from akm.errors import AkmError
from akm.runtimes.asking import Asking
from akm.runtimes.definition import Definition, definitions, users_definition
from akm.runtimes.definition_files import users_folder
from akm.runtimes.runtime import Runtime


def all_runtimes() -> list[Runtime]:
    """Lists every instance of every runtime, whether it is on this machine or not."""
    found = []
    for definition in definitions().values():
        found += _class_of(definition).discover(definition)
    return found


def select(config: Config, names: Sequence[str] = ()) -> list[Runtime]:
    """Returns the instances that are named, or else all that are present and not excluded."""
    if names:
        return _named(names)
    on_this_machine = [runtime for runtime in all_runtimes() if runtime.is_present()]
    return [runtime for runtime in on_this_machine if not _is_among(runtime, config.exclude)]


def select_one(name: str) -> Runtime:
    """Returns the instance with this name. A runtime's bare name stands for its default one."""
    named = _named([name])
    return next((runtime for runtime in named if runtime.instance is None), named[0])


def select_some(config: Config, name: str | None) -> list[Runtime]:
    """Returns the instance that is named, or else all that are present. Refuses to find none."""
    if name:
        return [select_one(name)]
    found = select(config)
    if not found:
        raise AkmError(
            "no-runtime", "No runtime was found on this machine. Name one, such as claude-code."
        )
    return found


def is_named(runtime: Runtime, name: str) -> bool:
    """Tells whether a RUNTIME argument, such as `hermes` or `hermes:home`, covers this instance."""
    return name in (runtime.name, f"{runtime.name}:{runtime.instance_name}")


def at_home(name: str, home: Path, instance: str | None) -> Runtime | None:
    """Returns the instance that was at `home` once, whatever the environment says now."""
    definition = definitions().get(name)
    if definition is None:
        return None
    return _class_of(definition)(definition, home, instance)


def at_folder(folder: Path) -> Runtime | None:
    """Finds the instance whose home or workspace a folder is, or seems to be."""
    for definition in definitions().values():
        runtime_class = _class_of(definition)
        seeming = runtime_class.recognise(definition, folder)
        if seeming is None:
            continue
        for runtime in runtime_class.discover(definition):
            if real(runtime.entry_file(DISK).parent) == folder:
                return runtime
        return seeming
    return None


def askable(name: str) -> Asking:
    """Finds the runtime to ask, and refuses one whose tools cannot be turned off."""
    runtime = select_one(name)
    if runtime.asking is None:
        able = ", ".join(dict.fromkeys(each.name for each in all_runtimes() if each.asking))
        raise AkmError(
            "ask-unsupported",
            f"akm cannot turn off {runtime.title}'s tools, hooks and MCP servers, so it gets no "
            f"untrusted text. Use --ask with one of {able}.",
        )
    return Asking(runtime, runtime.asking)


def _named(names: Sequence[str]) -> list[Runtime]:
    """Returns the instances that these names cover, and refuses a name that covers none."""
    everything = all_runtimes()
    for name in names:
        if not any(is_named(runtime, name) for runtime in everything):
            for file in users_folder().glob("*.toml"):
                if file.stem == name:
                    users_definition(file)  # raises what is wrong with it
            known = ", ".join(runtime.label for runtime in everything)
            raise AkmError("runtime-unknown", f"There is no runtime `{name}`. Choose from {known}.")
    return [runtime for runtime in everything if _is_among(runtime, names)]


def _is_among(runtime: Runtime, names: Sequence[str]) -> bool:
    """Tells whether any of these RUNTIME arguments covers this instance."""
    return any(is_named(runtime, name) for name in names)


def _class_of(definition: Definition) -> type[Runtime]:
    """Returns the class in a built-in runtime's module, or the plain one for a user's runtime."""
    if not definition.built_in:
        return Runtime
    module = import_module(f"akm.runtimes.builtin.{definition.name.replace('-', '_')}")
    found: type[Runtime] = module.RUNTIME
    return found
