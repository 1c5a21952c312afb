"""The settings that an installation wants, and those of akm's that name a program which is gone."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from akm.adapters.ledger import Installation, Ledger, Owned
from akm.adapters.program import akm_command, dead_program
from akm.adapters.wording import Wording
from akm.changes.files import Files
from akm.runtimes.configs import Setting, as_list, commands_in, dig, read_config
from akm.runtimes.runtime import Runtime

Option = Literal["allow", "hook", "mcp"]


class Stale(NamedTuple):
    """One of akm's settings from before an upgrade, or from another machine."""

    option: Option
    setting: Setting
    program: str


def wanted_settings(runtime: Runtime, record: Installation, files: Files) -> list[Setting]:
    settings, wording = runtime.settings, _global_wording(record)
    allowed = [
        *settings.permission_to_run(agent_command(record)),
        *settings.permission_to_edit(Path(record.vault), files),
    ]
    server = settings.mcp_server([*wording.akm, "mcp", *wording.options], allowed=record.allow)
    return [
        *(allowed if record.allow else []),
        *(hook_settings(runtime, record) if record.hook else []),
        *(server if record.mcp else []),
    ]


def agent_command(record: Installation) -> list[str]:
    """As its block spells it. A project's block may be committed, and so holds no path."""
    return [*(["akm"] if record.folder else akm_command(record.program)), "agent"]


def hook_settings(runtime: Runtime, record: Installation) -> list[Setting]:
    return runtime.hooks.at_start(_global_wording(record).brief) if runtime.hooks else []


def stale_settings(runtime: Runtime, files: Files) -> Iterator[Stale]:
    """Looks wherever akm would put a setting, so it needs no record of them."""
    sample = Installation(runtime.name, runtime.instance, str(runtime.home), str(Path.home()))
    command = agent_command(sample)
    places: dict[Option, list[Setting]] = {
        "allow": runtime.settings.permission_to_run(command),
        "hook": hook_settings(runtime, sample),
        "mcp": runtime.settings.mcp_server(command, allowed=False),
    }
    for option, settings in places.items():
        for setting in settings:
            for text, value in _calls_at(setting, files):
                if program := dead_program(text):
                    yield Stale(option, replace(setting, value=value), program)


def claim(ledger: Ledger, stale: Stale) -> None:
    """Record it as akm's, so that it is removed with whatever else is not wanted."""
    ledger.owned.insert(0, Owned(stale.setting, 0, "", "", 0))


def _calls_at(setting: Setting, files: Files) -> Iterator[tuple[str, object]]:
    """Each command line in a setting's place, with the value by which that one is known."""
    found = dig(read_config(files, Path(setting.path), setting.syntax), *setting.keys)
    if setting.is_entry:
        yield str(dig(found, "command")), {key: dig(found, key) for key in setting.value}
    elif setting.syntax == "text":
        yield str(found), found
    else:
        yield from ((rule, rule) for rule in as_list(found) if isinstance(rule, str))
        yield from ((line, {"command": line}) for _, line in commands_in(found))


def _global_wording(record: Installation) -> Wording:
    """Hooks and MCP servers are global. In a project's folder, brief finds the project by itself."""
    project = None if record.folder else record.project
    return Wording(
        akm_command(record.program), Path(record.vault), project=project, shared=record.shared
    )
