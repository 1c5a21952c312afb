"""Reading `openclaw.json`, which may include other files."""

from pathlib import Path
from typing import Any

from akm.changes.files import Files
from akm.runtimes.configs import read_config


def read_with_includes(path: Path, files: Files, depth: int = 0) -> Any:
    """A config file with every `$include` in it resolved."""

    def resolve(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        names = value.get("$include", []) if depth < 10 else []
        merged: Any = {}
        for name in names if isinstance(names, list) else [names]:
            merged = _merged(merged, read_with_includes(path.parent / str(name), files, depth + 1))
        return _merged(merged, {k: resolve(v) for k, v in value.items() if k != "$include"})

    return resolve(read_config(files, path, "json5"))


def _merged(base: Any, over: Any) -> Any:
    if isinstance(base, dict) and isinstance(over, dict):
        return base | {key: _merged(base.get(key), value) for key, value in over.items()}
    return over
