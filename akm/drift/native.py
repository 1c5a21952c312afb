"""The text that runtimes keep outside the vault: memory, entry files and skills."""

from dataclasses import dataclass
from pathlib import Path

from akm.adapters.block import blanked
from akm.adapters.status import Target
from akm.adapters.stubs import is_stub
from akm.changes.files import Files, real
from akm.runtimes.memory import MemoryFile
from akm.runtimes.parts import Part, read_part
from akm.runtimes.runtime import Runtime
from akm.vault.vault import Vault


@dataclass(frozen=True)
class NativeText:
    """One file of a runtime's own. In `text`, akm's block is blanked out."""

    runtime: Runtime
    file: MemoryFile
    text: str
    is_memory: bool

    def without_examples(self, text: str) -> str:
        """Blanks out the lines in which a link may be only an example. Every offset stays.

        In an entry file, a skill or a log, that is every line but akm's own stubs.
        """
        if self.is_memory and self.file.form != "log":
            return text
        lines = text.split("\n")
        for number, line in enumerate(lines):
            if not is_stub(line):
                lines[number] = " " * len(line)
        return "\n".join(lines)


@dataclass(frozen=True)
class RuntimeFiles:
    """The files of one runtime: the parts that it loads, and its memory, loaded or not."""

    runtime: Runtime
    parts: list[Part]
    memory: list[NativeText]


def read_native(runtime: Runtime, file: MemoryFile, files: Files, *, is_memory: bool) -> NativeText:
    """Reads one of a runtime's own files, without akm's block."""
    written = read_part(files, file.path, "memory", "global").written
    return NativeText(runtime, file, blanked(written, file.path), is_memory)


def native_texts(vault: Vault, targets: list[Target], files: Files) -> list[NativeText]:
    """Reads the runtimes' own files, each once however many runtimes share it.

    A file that is a symlink into the vault is left out, because it is no copy.
    """
    found: dict[Path, NativeText] = {}
    for target in targets:
        runtime = target.runtime
        memory = []
        if not target.folder:
            memory = runtime.memory.files(files)
        entry_files = [MemoryFile(part.path) for part in target.parts(files) if part.path]
        skills = [
            MemoryFile(skill.path, "whole", writable=False)
            for skill in runtime.skills.found(target.folder, files)
        ]
        for file in (*memory, *entry_files, *skills):
            place = real(file.path)
            if place not in found and not place.is_relative_to(vault.root):
                found[place] = read_native(runtime, file, files, is_memory=file in memory)
    return list(found.values())
