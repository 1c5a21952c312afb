"""The settings that an installation wants, and those of akm's that name a program which is gone."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from akm.adapters.ledger import Installation, Ledger, Owned
from akm.adapters.program import akm_command, program_in
from akm.adapters.wording import Wording
from akm.changes.files import Files
from akm.runtimes.configs import Setting, as_list, commands_in, dig, read_config
from akm.runtimes.hooks import Commands, Hooks
from akm.runtimes.runtime import Runtime
from akm.store import records

Option = Literal["allow", "hook", "mcp"]


class Unrecorded(NamedTuple):
    """One of akm's settings, as found in a config file: from another machine, say."""

    option: Option
    setting: Setting
    program: str


def wanted_settings(runtime: Runtime, record: Installation, files: Files) -> list[Setting]:
    settings, wording = runtime.settings, _global_wording(record)
    allowed = [
        *settings.permission_to_run(agent_command(record)),
        *settings.permission_to_edit(Path(record.vault), files),
    ]
    command = [*wording.akm, "mcp", "--runtime", runtime.full_name, *wording.options]
    server = settings.mcp_server(command, allowed=record.allow)
    server += settings.permission_for_mcp() if record.allow else []
    return [
        *(allowed if record.allow else []),
        *(hook_settings(runtime, record, files) if record.hook else []),
        *(server if record.mcp and not mcp_obstacle(runtime, record, files) else []),
    ]


def mcp_obstacle(runtime: Runtime, record: Installation, files: Files) -> str | None:
    """Why a server could not tell who is asking, and so what they may hear."""
    if runtime.settings.shares_mcp_server(files):
        return "one server would answer all of its agents"
    if runtime.settings.serves_chats(files) and not (record.shared or record.private):
        return "one server would answer both you and its group chats"
    return None


def agent_command(record: Installation) -> list[str]:
    """As its block spells it. A project's block may be committed, and so holds no path."""
    return [*(["akm"] if record.folder else akm_command(record.program)), "agent"]


def hook_settings(runtime: Runtime, record: Installation, files: Files) -> list[Setting]:
    guarded = files.exists(records.guards(Path(record.vault)).path)
    return (
        runtime.hooks.settings(
            hook_commands(runtime.hooks, _global_wording(record), guarded=guarded)
        )
        if runtime.hooks
        else []
    )


def hook_commands(hooks: Hooks, wording: Wording, *, guarded: bool) -> Commands:
    """The tool hook is told all that it would otherwise have to look up."""
    start, prompt, tool = (
        [*wording.akm, "hook", event, "--runtime", hooks.runtime.label, *wording.options]
        for event in Commands._fields
    )
    if not guarded or wording.root is None:
        return Commands(start, prompt, None)
    return Commands(
        start,
        prompt,
        [*tool, "--guards", records.guards(wording.root).path.as_posix(), "--reply", hooks.refusal],
    )


def dead_settings(runtime: Runtime, files: Files) -> list[Unrecorded]:
    return [each for each in _found(runtime, files) if not os.path.exists(each.program)]


def adopt(
    runtime: Runtime, files: Files, ledger: Ledger, orphaned_root: Path | None
) -> set[Option]:
    """Record as akm's the settings whose program is gone, so that they are renewed or removed.

    A block that akm has no record of names an `orphaned_root`; then all of akm's settings are taken.
    Returns the options that they stood for.
    """
    found = list(_found(runtime, files)) if orphaned_root else dead_settings(runtime, files)
    settings, options = [each.setting for each in found], {each.option for each in found}
    if orphaned_root and "allow" in options:
        settings += runtime.settings.permission_to_edit(orphaned_root, files)
        settings += runtime.settings.permission_for_mcp()
    known = [record.setting for record in ledger.owned]
    ledger.owned[:0] = [
        Owned(setting, 0, "", "", 0) for setting in settings if setting not in known
    ]
    return options


def _found(runtime: Runtime, files: Files) -> Iterator[Unrecorded]:
    """Looks wherever akm would put a setting, so it needs no record of them."""
    sample = Installation(runtime.name, runtime.instance, str(runtime.home), str(Path.home()))
    command = agent_command(sample)
    places: dict[Option, list[Setting]] = {
        "allow": runtime.settings.permission_to_run(command),
        "hook": runtime.hooks.settings(Commands(command, command, command))
        if runtime.hooks
        else [],
        "mcp": runtime.settings.mcp_server(command, allowed=False),
    }
    for option, settings in places.items():
        for setting in settings:
            for text, value in _calls_at(setting, files):
                if program := program_in(text):
                    yield Unrecorded(option, replace(setting, value=value), program)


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
