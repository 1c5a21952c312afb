"""Gemini CLI's memory: a private folder for each project, and what earlier versions saved."""

from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files, real
from akm.runtimes.configs import as_dict, read_config
from akm.runtimes.memory import Memory, MemoryFile
from akm.runtimes.parts import Part, markdown_below, present, read_part

if TYPE_CHECKING:
    from akm.runtimes.builtin.gemini import Gemini


_SAVED = "Gemini Added Memories"  # the section of GEMINI.md that `save_memory` wrote to


class GeminiMemory(Memory):
    runtime: "Gemini"

    def files(self, files: Files) -> list[MemoryFile]:
        entry = self.runtime.entry_file(files)
        has_saved = f"## {_SAVED}" in read_part(files, entry, "stable", "global").written
        return [
            *([MemoryFile(entry, section=_SAVED)] if has_saved else []),
            *(
                MemoryFile(
                    path,
                    "blocks" if path.name == "MEMORY.md" else "whole",
                    "",
                    (project.name,),
                    True,
                    project,
                )
                for project, folder in self._folders(files).items()
                for path in markdown_below(folder)
            ),
        ]

    def loaded(self, cwd: Path, files: Files) -> list[Part]:
        folder = self._folders(files).get(real(cwd))
        return present(
            [read_part(files, folder / "MEMORY.md", "memory", "project")] if folder else []
        )

    def _folders(self, files: Files) -> dict[Path, Path]:
        home = self.runtime.home
        projects = as_dict(read_config(files, home / "projects.json", "json").get("projects"))
        return {
            Path(path): home / "tmp" / Path(str(name)).name / "memory"
            for path, name in projects.items()
        }
