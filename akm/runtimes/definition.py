"""A runtime's paths, caps and commands: from `adapters/`, or from the user's own config."""

import json
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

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
    command: str = ""
    home_variable: str = ""
    other_variables: list[str] = field(default_factory=list)
    default_instance: str = ""
    project_entry: str = ""
    memory: list[str] = field(default_factory=list)
    skills: str = ""
    template_digests: list[str] = field(default_factory=list)
    headless: list[str] = field(default_factory=list)
    caps: dict[str, int] = field(default_factory=dict)
    pointer: dict[str, str] = field(default_factory=dict)

    @property
    def home_folder(self) -> Path:
        return env_path(self.home_variable) or expand(self.home)


def definitions() -> dict[str, Definition]:
    found = {
        file.stem: Definition(file.stem, **tomllib.loads(file.read_text(encoding="utf-8")))
        for file in sorted((resources.DATA / "adapters").glob("*.toml"))
    }
    for file in sorted((config_file().parent / "runtimes").glob("*.toml")):
        if file.stem in found or not re.fullmatch(r"[\w-]+", file.stem):
            raise _invalid(file, "this name is taken, or has more than letters, digits and -")
        found[file.stem] = _user_defined(file)
    return found


def _user_defined(file: Path) -> Definition:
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
    return Definition(file.stem, **data)


def _invalid(file: Path, reason: str) -> AkmError:
    return AkmError("runtime-invalid", f"{tilde(file)}: {reason}. Correct the file.")
