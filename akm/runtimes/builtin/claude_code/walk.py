"""How Claude Code (2.1.358) takes in instruction files: comments, imports and off switches."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from akm.changes.files import Files, real
from akm.runtimes.configs import as_list, dig, read_config
from akm.runtimes.parts import Part, Scope, read_part
from akm.text import markdown
from akm.text.frontmatter import foreign_fields, without_header

_IMPORT = re.compile(r"(?<!\S)@((?:\\ |[^\s\\])+)")


@dataclass
class Walk:
    """Takes instruction files one after another, each once, each followed by its imports."""

    home: Path
    caps: dict[str, int]
    cwd: Path | None
    files: Files
    settings: dict[str, Any]
    state_file: Path
    seen: set[Path] = field(default_factory=set)

    def adds_text(self, path: Path) -> bool:
        written = read_part(self.files, path, "work", "project").written
        return real(path) not in self.seen and bool(visible(written)) and not self._excluded(path)

    def take(self, paths: list[Path], scope: Scope, hops: int = 0) -> list[Part]:
        parts = []
        for path in paths:
            part = read_part(self.files, path, "stable" if scope == "global" else "work", scope)
            if real(path) in self.seen or part.status == "missing" or os.path.isdir(path):
                continue
            if reason := self._obstacle(path, part, hops):
                parts.append(part.withheld("blocked", reason))
                continue
            self.seen.add(real(path))
            text = visible(part.text)
            parts += [replace(part, text=text)] if text or not part.arrives else []
            imported = [real(path).parent / os.path.expanduser(name) for name in imports_in(text)]
            parts += self.take([Path(os.path.normpath(p)) for p in imported], scope, hops + 1)
        return parts

    def _excluded(self, path: Path) -> bool:
        patterns = as_list(self.settings.get("claudeMdExcludes"))
        return any(fnmatch(path.as_posix(), str(pattern)) for pattern in patterns)

    def _obstacle(self, path: Path, part: Part, hops: int) -> str | None:
        caps = self.caps
        if is_on("DISABLE_CLAUDE_MDS", self.settings):
            return "CLAUDE_CODE_DISABLE_CLAUDE_MDS is set"
        if self._excluded(path):
            return "claudeMdExcludes in settings.json names it"
        if len(part.written.encode()) > caps["file_bytes"]:
            return f"it is larger than {caps['file_bytes'] >> 20} MiB"
        if hops > caps["import_hops"]:
            return f"it is more than {caps['import_hops']} imports deep"
        is_rule = not hops and any(
            f.name == "rules" and f.parent.name in (".claude", self.home.name) for f in path.parents
        )
        if is_rule and foreign_fields(part.written).get("paths"):
            return "its `paths:` load it only once a matching file is read"
        if part.scope == "project" and self.cwd and (hops or (is_rule and path.is_symlink())):
            state = read_config(self.files, self.state_file, "json")
            approved = dig(state, "projects", str(self.cwd), "hasClaudeMdExternalIncludesApproved")
            if not approved and not real(path).is_relative_to(real(self.cwd)):
                return "it is outside the working folder, and such imports are not approved"
        return None


def is_on(switch: str, settings: dict[str, Any]) -> bool:
    name = f"CLAUDE_CODE_{switch}"
    return str(dig(settings, "env", name) or os.environ.get(name)).lower() in ("1", "true")


def visible(text: str) -> str:
    """Without the frontmatter, and without the comments that start a line."""
    text = without_header(text)
    prose = markdown.without_code_blocks(text)
    pieces, done = [], 0
    for start in re.finditer(r"^ {0,3}<!--", prose, re.MULTILINE):
        if start.start() >= done:
            if (end := text.find("-->", start.end())) < 0:
                break
            pieces.append(text[done : start.start()])
            done = end + 3 + text.startswith("\n", end + 3)
    return "".join([*pieces, text[done:]]).strip()


def imports_in(text: str) -> Iterator[str]:
    for match in _IMPORT.finditer(markdown.without_code(text)):
        if len(match[1]) < 250:
            yield match[1].partition("#")[0].replace("\\ ", " ")
