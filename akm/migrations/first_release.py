"""Reading what the first release left outside the vault. It is read where it lies, and not rewritten."""

import re
from pathlib import Path
from typing import Any

from akm.changes.journal import Journal
from akm.text import markdown
from akm.text.markdown import Passage
from akm.text.units import statements

Json = dict[str, Any]


def join_server_keys(ledger: Json) -> None:
    """Makes one setting of akm's MCP server in TOML, whose keys the ledger held one by one."""
    for installation in ledger.get("installations", []):
        settings = installation.get("settings", [])
        keys = [setting for setting in settings if _is_server_key(setting)]
        if keys:
            others = [setting for setting in settings if not _is_server_key(setting)]
            installation["settings"] = [*others, _server_of(keys)]
    by_file: dict[str, list[Json]] = {}
    for owned in ledger.get("owned", []):
        if _is_server_key(owned["setting"]):
            by_file.setdefault(owned["setting"]["path"], []).append(owned)
    for parts in by_file.values():
        first = parts[0]
        first["added"] = "".join(part["added"] for part in parts)
        first["setting"] = _server_of([part["setting"] for part in parts])
        for part in parts[1:]:
            ledger["owned"].remove(part)


def checksummed_texts(body: str) -> list[str]:
    """Lists the forms of a block's text of which its marker may hold the checksum."""
    without_blank_lines = "\n".join(line for line in body.split("\n") if line.strip())
    return [body, without_blank_lines]


def entries_as_split(text: str, first_line: int = 1) -> list[Passage]:
    """Splits a runtime's memory into the entries whose keys an import recorded: one for each block."""
    return list(statements(text, first_line))


def texts_as_split(entry: str) -> list[str]:
    """Splits one of today's entries into the texts that an import recorded for it."""
    return [block.text for block in markdown.blocks(entry)]


def exported_digests(summary: str, folder: Path) -> dict[str, str | None]:
    """Looks up in the journal what exports wrote to a folder, since they left no manifest there."""
    digests = {}
    for record in reversed(list(Journal.of_machine().history())):
        if record.summary != summary:
            continue
        for patch in record.patches:
            if patch.path.is_relative_to(folder):
                digests[patch.path.relative_to(folder).as_posix()] = patch.after
    return digests


def job_command(job_text: str) -> str:
    """Returns a scheduled job's text as quoted words. Its program stands there, and in no record."""
    return re.sub(r"</?\w+>", '"', job_text)


def _is_server_key(setting: Json) -> bool:
    """Tells whether a recorded setting is a key directly under `mcp_servers.akm`."""
    return bool(setting["keys"][:-1] == ["mcp_servers", "akm"])


def _server_of(keys: list[Json]) -> Json:
    """Builds the setting of the whole server from the settings of its keys."""
    table = {setting["keys"][-1]: setting["value"] for setting in keys}
    return keys[0] | {"keys": keys[0]["keys"][:-1], "value": table}
