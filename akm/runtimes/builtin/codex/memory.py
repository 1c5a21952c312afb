"""Codex's memories, which are off by default."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.configs import dig
from akm.runtimes.memory import Memory, MemoryFile
from akm.runtimes.parts import Part, present, read_part

if TYPE_CHECKING:
    from akm.runtimes.builtin.codex import Codex


class CodexMemory(Memory):
    runtime: "Codex"

    def files(self, files: Files) -> list[MemoryFile]:
        # Codex keeps this folder in a git repository of its own, and rewrites it in the background.
        folder = self.runtime.home / "memories"
        notes = sorted(folder.glob("extensions/ad_hoc/notes/*.md"))
        found = [
            MemoryFile(folder / "memory_summary.md", cap=self.runtime.caps["memory_characters"]),
            MemoryFile(folder / "MEMORY.md"),
            *(MemoryFile(path, "whole") for path in notes),
        ]
        return [replace(file, writable=False) for file in found if file.path.is_file()]

    def loaded(self, cwd: Path, files: Files) -> list[Part]:
        memory = read_part(
            files, self.runtime.home / "memories" / "memory_summary.md", "memory", "global"
        )
        cap = self.runtime.caps["memory_characters"]
        if memory.arrives and not dig(self.runtime.config(files), "features", "memories"):
            memory = memory.withheld("blocked", "memories are off, as they are by default")
        elif len(memory.text) > cap:
            memory = memory.cut_in_the_middle(cap // 2, cap // 2, f"about {cap:,} characters fit")
        return present([memory])
