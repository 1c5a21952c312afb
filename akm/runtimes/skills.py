"""Skills in the Agent Skills format: a folder with a `SKILL.md` in it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.parts import Part, read_part
from akm.text.frontmatter import foreign_fields

if TYPE_CHECKING:
    from akm.runtimes.runtime import Runtime


@dataclass(frozen=True)
class Skill:
    path: Path
    name: str
    description: str
    text: str
    hidden: bool = False

    def listed(self, limit: int) -> Part:
        """The line that the prompt gets. The body loads only when the skill is used."""
        whole = f"{self.name}: {self.description}"
        part = Part(self.path, "stable", "global", "loaded", whole, whole, label="skill")
        if len(self.description) <= limit:
            return part
        reason = f"{limit:,} characters of a skill's description are listed"
        return part.cut(f"{self.name}: {self.description[:limit]}".removesuffix(": "), reason)


@dataclass(frozen=True)
class Skills:
    runtime: "Runtime"

    def folder(self, files: Files) -> Path | None:
        """Where `akm skills sync` writes."""
        name = self.runtime.definition.skills
        return self.runtime.home / name if name else None

    def found(self, cwd: Path | None, files: Files) -> list[Skill]:
        """Those that the runtime sees. Without `cwd`, the global ones."""
        folder = self.folder(files)
        return self.below([folder] if folder else [], files)

    def listed(self, cwd: Path, files: Files) -> list[Part]:
        """The lines that a session gets."""
        limit = self.runtime.caps.get("skill_description", 1024)
        return [skill.listed(limit) for skill in self.found(cwd, files) if not skill.hidden]

    def below(self, folders: list[Path], files: Files) -> list[Skill]:
        depth = self.runtime.caps.get("skill_depth", 2)
        paths = (path for folder in folders for path in _skill_files(folder, depth))
        texts = ((path, read_part(files, path, "stable", "global").written) for path in paths)
        return [_skill(path, text) for path, text in texts if text]


def _skill_files(folder: Path, depth: int) -> Iterator[Path]:
    """A skill's folder may be a link."""
    for child in sorted(folder.glob("[!.]*")) if depth else ():
        if child.name != "node_modules" and os.path.isdir(child):
            if os.path.isfile(child / "SKILL.md"):
                yield child / "SKILL.md"
            yield from _skill_files(child, depth - 1)


def _skill(path: Path, text: str) -> Skill:
    header = foreign_fields(text)
    name = str(header.get("name") or path.parent.name)
    description = " ".join(str(header.get("description") or "").split())
    return Skill(path, name, description, text, header.get("disable-model-invocation") is True)
