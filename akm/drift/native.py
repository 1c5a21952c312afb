"""The text that runtimes keep outside the vault: memory, entry files and skills."""

from dataclasses import dataclass

from akm.adapters.block import blanked
from akm.adapters.status import Target
from akm.adapters.stubs import is_stub
from akm.changes.files import Files, real
from akm.runtimes.memory import MemoryFile
from akm.runtimes.parts import read_part
from akm.runtimes.runtime import Runtime
from akm.vault.vault import Vault


@dataclass(frozen=True)
class NativeText:
    """`text` has akm's own block blanked out."""

    runtime: Runtime
    file: MemoryFile
    text: str
    is_memory: bool

    def only_links(self, text: str) -> str:
        """In an entry file, a skill or a log a wikilink may be an example, so only akm's own lines count."""
        is_curated = self.is_memory and self.file.form != "log"
        lines = text.split("\n")
        return "\n".join(s if is_curated or is_stub(s) else " " * len(s) for s in lines)


def native_texts(vault: Vault, targets: list[Target], files: Files) -> list[NativeText]:
    """Each file once, however many runtimes read it. One that is a link into the vault is no copy."""
    found = {}
    for target in targets:
        runtime = target.runtime
        memory = [] if target.folder else runtime.memory.files(files)
        entries = [MemoryFile(part.path) for part in target.parts(files) if part.path]
        skills = [
            MemoryFile(skill.path, "whole", writable=False)
            for skill in runtime.skills.found(target.folder, files)
        ]
        for file in (*memory, *entries, *skills):
            place = real(file.path)
            if place not in found and not place.is_relative_to(vault.root):
                text = blanked(read_part(files, file.path, "memory", "global").written, file.path)
                found[place] = NativeText(runtime, file, text, file in memory)
    return list(found.values())
