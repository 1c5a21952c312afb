"""Hermes's two memory files, whose entries are parted by a line with `§`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from akm.changes.files import Files
from akm.runtimes.builtin.hermes import scanner
from akm.runtimes.configs import as_dict, as_number, dig
from akm.runtimes.memory import Memory, MemoryFile
from akm.runtimes.parts import Part, markdown_below, present, read_part

if TYPE_CHECKING:
    from akm.runtimes.builtin.hermes import Hermes

_SEPARATOR = "§"


class HermesMemory(Memory):
    runtime: "Hermes"

    def files(self, files: Files) -> list[MemoryFile]:
        limits, caps = as_dict(self.runtime.config(files).get("memory")), self.runtime.caps

        def own(name: str, limit: str, default: str) -> MemoryFile:
            path, cap = (
                self.runtime.home / "memories" / name,
                as_number(limits.get(limit), caps[default]),
            )
            return MemoryFile(
                path, cap=cap, lock=path.with_suffix(".md.lock"), separator=_SEPARATOR
            )

        found = [
            own("MEMORY.md", "memory_char_limit", "memory_characters"),
            replace(own("USER.md", "user_char_limit", "user_characters"), about="user"),
            *(MemoryFile(path, "sections") for path in markdown_below(self.runtime.home / "brain")),
        ]
        return [file for file in found if file.path.is_file()]

    def loaded(self, cwd: Path, files: Files) -> list[Part]:
        switches = {"MEMORY.md": "memory_enabled", "USER.md": "user_profile_enabled"}
        return present([self._part(name, switch, files) for name, switch in switches.items()])

    def objection(self, entry: str) -> str | None:
        hit = scanner.objection(entry, in_memory=True)
        return hit and f"Hermes's scanner drops the whole entry for {hit}"

    def _part(self, name: str, switch: str, files: Files) -> Part:
        part = read_part(files, self.runtime.home / "memories" / name, "memory", "global")
        part, between = replace(part, separator=_SEPARATOR), f"\n{_SEPARATOR}\n"
        if part.arrives and dig(self.runtime.config(files), "memory", switch) is False:
            return part.withheld("blocked", f"memory.{switch} is false")
        entries = part.text.split(between)
        reasons = [self.objection(entry) for entry in entries]
        if part.path and part.arrives and files.decoded(part.path).bom:
            reasons[0] = "Hermes's scanner drops the first entry for the byte order mark before it"
        if reason := next(filter(None, reasons), None):
            kept = (entry for entry, hit in zip(entries, reasons, strict=True) if not hit)
            return part.cut(between.join(kept), reason)
        return part
