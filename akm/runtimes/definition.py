"""A runtime's paths, caps and commands: from `adapters/`, or from the user's own config."""

import json
import os
import re
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from akm import resources
from akm.config import config_file, env_path, expand, tilde
from akm.errors import AkmError


@dataclass(frozen=True)
class Definition:
    """The keys are explained in `schema/adapter.schema.json`."""

    name: str
    home: str
    entry: str
    title: str = ""
    order: int = 1000
    command: str = ""
    shell_variable: str = ""
    assistant: bool = False
    profiles: str = ""
    chats: dict[str, str] = field(default_factory=dict)
    events: dict[str, str] = field(default_factory=dict)
    home_variable: str = ""
    other_variables: list[str] = field(default_factory=list)
    default_instance: str = ""
    project_entry: str = ""
    other_entries: list[str] = field(default_factory=list)
    text_by: Literal["quotes", "heredoc"] = "quotes"
    memory: list[str] = field(default_factory=list)
    skills: str = ""
    template_digests: list[str] = field(default_factory=list)
    headless: list[str] = field(default_factory=list)
    caps: dict[str, int] = field(default_factory=dict)
    pointer: dict[str, str] = field(default_factory=dict)
    built_in: bool = False  # whether it has a folder in `builtin/`

    @property
    def home_folder(self) -> Path:
        return env_path(self.home_variable) or expand(self.home)


def definitions() -> dict[str, Definition]:
    """A user's file for a built-in runtime's name and home changes the keys that it has."""
    found = dict(_built_in())
    for file in sorted((config_file().parent / "runtimes").glob("*.toml")):
        if not re.fullmatch(r"[\w-]+", file.stem):
            raise _invalid(file, "its name has more than letters, digits and -")
        keys, known = _checked_keys(file), found.get(file.stem)
        if known and expand(keys["home"]) == expand(known.home):
            found[file.stem] = replace(known, **keys | {"caps": known.caps | keys.get("caps", {})})
        else:
            found[file.stem] = Definition(file.stem, **keys)
    return dict(sorted(found.items(), key=lambda each: each[1].order))


def calling_runtimes(client: str = "") -> list[str]:
    """The runtime that an MCP client's name gives away, or else those that the environment does.

    One that another has started inherits its variable, so there may be several. A person has none.
    """
    known = list(reversed(definitions().values()))
    named = [d.name for d in known if d.command and d.command in client.lower()]
    return named[:1] or [d.name for d in known if os.environ.get(d.shell_variable)]


@cache
def _built_in() -> dict[str, Definition]:
    return {
        file.stem: Definition(file.stem, **tomllib.loads(file.read_text("utf-8")), built_in=True)
        for file in sorted((resources.DATA / "adapters").glob("*.toml"))
    }


def _checked_keys(file: Path) -> dict[str, Any]:
    from jsonschema import Draft202012Validator

    try:
        data = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise _invalid(file, str(error)) from None
    schema = json.loads(resources.read("schema/adapter.schema.json"))
    for problem in Draft202012Validator(schema).iter_errors(data):
        key = ".".join(map(str, problem.path))
        if problem.validator == "pattern" and not str(problem.instance).strip():
            raise _invalid(file, f"{key} is empty")
        raise _invalid(file, f"{key}: {problem.message}" if key else problem.message)
    return data


def _invalid(file: Path, reason: str) -> AkmError:
    return AkmError("runtime-invalid", f"{tilde(file)}: {reason}. Correct the file.")
