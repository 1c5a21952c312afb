"""Which instance of which runtime is calling, and whether a group chat is reading along.

The evidence is what the runtime sets: its environment, and the command in its own config. An agent
can leave out none of it. Hooks import this file, so it reads the ledger and the runtimes'
definitions as plain data.
"""

import os
import re
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from akm import prepared, resources
from akm.config import config_file, env_path, expand
from akm.store import records
from akm.store.records import InstalledBlock, InstalledBlocks
from akm.vault.audience import ANY_AGENT, Listener

# akm's plugin sets this for a runtime whose own environment does not tell its instances apart.
INSTANCE_VARIABLE = "AKM_INSTANCE"


class Installed(NamedTuple):
    """One block in the ledger: an instance's own, or that for a project's `folder`."""

    runtime: str
    label: str
    vault: str
    folder: str | None
    project: str | None
    shared: bool
    private: bool
    files: list[str]


def installed() -> list[Installed]:
    """Lists the blocks that akm has installed on this machine."""

    def pick(ledger: InstalledBlocks) -> list[Installed]:
        return [_as_installed(block) for block in ledger.get("installations", [])]

    return records.ledger(InstalledBlocks).glance(pick)


def _as_installed(block: InstalledBlock) -> Installed:
    """Reads one block of the ledger. `os.fspath` fails for a value that is no text."""
    runtime = os.fspath(block.get("runtime", ""))
    return Installed(
        runtime=runtime,
        label=label_of(f"{runtime}:{block.get('instance') or ''}"),
        vault=os.fspath(block.get("vault", "")),
        folder=os.fspath(block.get("folder") or "") or None,
        project=os.fspath(block.get("project") or "") or None,
        shared=bool(block.get("shared")),
        private=bool(block.get("private")),
        files=[os.fspath(file) for file in block.get("files", [])],
    )


def blocks_of(label: str, cwd: Path) -> list[Installed]:
    """Lists the blocks that a session of this instance in `cwd` reads, that of its folder first."""
    own = [each for each in installed() if each.label == label]
    in_folder = [each for each in own if each.folder and cwd.is_relative_to(each.folder)]
    return in_folder + [each for each in own if not each.folder]


def listener_for(names: Sequence[str], cwd: Path, *, shared: bool, session: str = "") -> Listener:
    """Returns the listener of a call that comes from one of these runtimes or instances.

    Where the evidence fits several instances, the call gets only what all of them may hear.
    """
    labels = sorted({label for name in names for label in _labels_meant(name, cwd)})
    in_group = shared or any(_is_in_group(label, cwd, session) for label in labels)
    return Listener("+".join(labels) or ANY_AGENT.instance, in_group)


def label_of(name: str) -> str:
    """Spells an instance in its one way: the default one goes by its runtime's name alone."""
    runtime, _, instance = name.lower().partition(":")
    if not instance or instance == _definition(runtime).get("default_instance"):
        return runtime
    return f"{runtime}:{instance}"


def is_assistant(label: str) -> bool:
    """Says whether an instance is one that people tell about their lives. Of several, one is enough."""
    runtimes = (each.partition(":")[0] for each in label.split("+"))
    return any(_definition(runtime).get("assistant") for runtime in runtimes)


def _labels_meant(name: str, cwd: Path) -> list[str]:
    """Lists the instances that a runtime's name may stand for, by its environment and the folder."""
    if ":" in name:
        return [label_of(name)]
    stated = os.environ.get(INSTANCE_VARIABLE, "")
    if stated.partition(":")[0] == name:
        return [label_of(stated)]
    definition = _definition(name)
    if definition.get("profiles"):
        home = _home(definition)
        if home.parent.name == definition["profiles"]:
            return [label_of(f"{name}:{home.name}")]
        return [name]
    own = [each for each in installed() if each.runtime == name and not each.folder]
    workspaces = {Path(each.files[0]).parent: each.label for each in own if each.files}
    for folder in (cwd, *cwd.parents):
        if folder in workspaces:
            return [workspaces[folder]]
    return [each.label for each in own] or [name]


def _is_in_group(label: str, cwd: Path, session: str) -> bool:
    """Says whether a session is a group chat, by its block or by the key of its chat."""
    blocks = blocks_of(label, cwd)
    if any(each.shared for each in blocks):
        return True
    definition = _definition(label.partition(":")[0])
    chats = definition.get("chats")
    if not chats or any(each.private for each in blocks):
        return False
    key = os.environ.get(chats["key_variable"]) or _stored_key(definition, session)
    return re.search(chats["group_key"], key) is not None


def _stored_key(definition: dict[str, Any], session: str) -> str:
    """Looks a session's key up in the runtime's database, for a hook that is told only its id."""
    chats = definition["chats"]
    if not session or "database" not in chats:
        return ""
    import sqlite3

    address = (_home(definition) / chats["database"]).as_uri()
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{address}?mode=ro", uri=True)) as db:
        for (key,) in db.execute(chats["key_query"], [session]):
            return str(key or "")
    return ""


def _home(definition: dict[str, Any]) -> Path:
    """Gives a runtime's home folder: from its environment variable, or else its usual place."""
    return env_path(definition.get("home_variable", "")) or expand(definition["home"])


def _definition(runtime: str) -> dict[str, Any]:
    """Reads the keys of a runtime's definition, with those of the user's own file for it."""
    if not re.fullmatch(r"[\w-]+", runtime):
        return {}
    own = _keys_in(config_file().parent / "runtimes" / f"{runtime}.toml")
    return _built_in(runtime) | own


@cache
def _built_in(runtime: str) -> dict[str, Any]:
    """Reads what identifies a runtime from the adapter file that ships with akm."""
    return _keys_in(resources.DATA / "adapters" / f"{runtime}.toml")


def _keys_in(file: Path) -> dict[str, Any]:
    """Reads a TOML file. A broken one is empty here; any command that lists runtimes names the fault."""
    with suppress(OSError, ValueError):
        return prepared.toml(file)
    return {}
