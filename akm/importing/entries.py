"""The entries of a runtime's memory and skills, each with what its origin tells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from akm.adapters.block import blanked
from akm.adapters.import_record import ImportRecord, entry_key
from akm.adapters.skills import procedure_of
from akm.adapters.stubs import is_stub, leads_into_vault, names_the_vault
from akm.changes.files import Files
from akm.config import tilde
from akm.findings import Finding, report
from akm.runtimes.entries import entries_of
from akm.runtimes.memory import MemoryFile
from akm.runtimes.parts import read_part
from akm.runtimes.runtime import Runtime
from akm.runtimes.skills import Skill
from akm.text import gist, markdown
from akm.text.decoding import fold
from akm.text.frontmatter import foreign_fields
from akm.text.markdown import Passage
from akm.text.secrets import find_secrets
from akm.vault.vault import Vault

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_INDEX_LINE = re.compile(r"[-*] \[[^\]\n]*\]\([^():\n]+\.md\)[^\n]*")
_FORM_TEXT = re.compile(
    r"<!--.*?-->|\*\*[^*\n]{1,40}\*\*:?|[_*]\([^()]*\)[_*]|^_[^_]+_$|^#+ [^\n]*|\W",
    re.DOTALL | re.MULTILINE,
)
_SHORT_LIVED = re.compile(
    r"\b(?:currently (?:working|on)|working on|in progress|wip|this (?:week|sprint)|right now|todo)\b"
    r"|진행 중|작업 중|이번 ?주"
)
_IDENTITY = re.compile(r"^\W*(?:you are |your name|(?:my|agent) persona|너의? 이름|너는 |페르소나)")
_LASTING = re.compile(
    r"\b(?:lessons?|learn(?:ed|t)|decid\w+|decision|correct(?:ed|ion)|prefers?|remember|from now on"
    r"|next time|root cause|turn(?:s|ed) out|never|always|mistake|agreed)\b"
    r"|교훈|배운|배웠|결정|기로 (?:했|함)|정정|지적|선호|기억|앞으로|다음부터|원인|실수|항상|절대"
)


@dataclass(frozen=True, eq=False)
class Entry:
    runtime: Runtime
    file: MemoryFile
    passage: Passage
    description: str | None = None
    skill: Skill | None = None

    @property
    def text(self) -> str:
        return self.passage.text

    @cached_property
    def key(self) -> str:
        return entry_key(self.file.path, self.text)

    @property
    def origin(self) -> str:
        return f"{self.runtime.label}: {tilde(self.file.path)}:{self.passage.line}"

    @property
    def title(self) -> str:
        if self.skill:
            return self.skill.name
        is_steps = self.passage.headings and self.text.startswith("1")
        return self.passage.headings[-1] if is_steps else gist.title(self.text)

    @property
    def day(self) -> str | None:
        found = _DAY.search(f"{self.file.path.name} {self.passage.headings}")
        return found[0] if found else None

    @property
    def in_context(self) -> str:
        """Under the date and the headings that give it its meaning."""
        own = markdown.HEADING.match(self.text)
        generic = (self.file.path.stem.lower(), self.file.path.name.lower())
        headings = [h for h in self.passage.headings if not h.lower().startswith(generic)]
        trail = [*([self.day] if self.day and self.day not in str(headings) else []), *headings]
        trail = trail[:-1] if own and trail and trail[-1] == own[2].strip() else trail
        return f"# {' › '.join(trail)}\n\n{self.text}" if trail else self.text

    @property
    def is_importable(self) -> bool:
        return not (self.never_imported() or self.stays_native() or find_secrets(self.text))

    def never_imported(self) -> str | None:
        extended = "(akm vault: " in self.text and not is_stub(self.text)
        if is_stub(self.text) or (
            leads_into_vault(self.text) and names_the_vault(self.text) and not extended
        ):
            return "it points into the vault"
        if self.skill and procedure_of(self.skill.text):
            return "it is a skill that akm wrote"
        if _INDEX_LINE.fullmatch(self.text):
            return "it is a line of the runtime's own index"
        is_template = self.runtime.memory.is_template(self.passage)
        return (
            "it is template text"
            if is_template or not _FORM_TEXT.sub("", self.text[:5000])
            else None
        )

    def stays_native(self) -> str | None:
        """Why it stays by default. The user can take it all the same."""
        text = fold(self.text)
        if self.skill:
            own_files = any(path != self.skill.path for path in self.skill.path.parent.iterdir())
            named = re.search(
                rf"\b{re.escape(self.runtime.title.lower())}\b", fold(self.skill.text)
            )
            return "this skill serves only its runtime" if own_files or named else None
        if _IDENTITY.search(text):
            return "identity and persona stay native"
        if self.file.form == "log":
            return None if _LASTING.search(fold(self.in_context)) else "it is the day's chatter"
        return "it is short-lived" if len(text) < 200 and _SHORT_LIVED.search(text) else None


def memory_entries(runtime: Runtime, files: Files) -> Iterator[Entry]:
    for file in runtime.memory.files(files):
        text = blanked(read_part(files, file.path, "memory", "global").written, file.path)
        description = foreign_fields(text).get("description") if file.form == "whole" else None
        for passage in entries_of(text, file):
            yield Entry(
                runtime, file, passage, description if isinstance(description, str) else None
            )


def skill_entries(runtime: Runtime, files: Files) -> Iterator[Entry]:
    for skill in runtime.skills.found(None, files):
        file = MemoryFile(skill.path, "whole", writable=False)
        for passage in entries_of(skill.text, file):
            yield Entry(runtime, file, passage, skill.description or None, skill)


def check_new_entries(vault: Vault, runtimes: list[Runtime], files: Files) -> Iterator[Finding]:
    record = ImportRecord.load(files, vault.root)
    known = {*record.imported, *record.kept}
    for runtime in runtimes:
        entries = (entry for entry in memory_entries(runtime, files) if entry.key not in known)
        if new := [entry for entry in entries if entry.is_importable]:
            message = f"its own memory has entries that the vault has not record: {len(new)}"
            fix = f"akm import {runtime.label}"
            yield report(
                "memory-new",
                message,
                new[0].file.path,
                new[0].passage.line,
                runtime=runtime.label,
                fix=fix,
            )
