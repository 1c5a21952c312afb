"""The entries of a runtime's memory and skills, each with what its origin tells."""

import re
from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import dropwhile, groupby

from akm.adapters.block import blanked
from akm.adapters.import_record import ImportRecord, entry_key
from akm.adapters.ledger import Ledger
from akm.adapters.skill_text import procedure_of
from akm.adapters.stubs import (
    is_edited_stub,
    is_stub,
    leads_into_vault,
    names_the_vault,
    written_labels,
)
from akm.changes.files import Files
from akm.config import tilde
from akm.findings import Finding, report
from akm.importing.naming import DAY, title_of
from akm.migrations import first_release
from akm.runtimes.entries import entries_of
from akm.runtimes.memory import MemoryFile
from akm.runtimes.parts import read_part
from akm.runtimes.runtime import Runtime
from akm.runtimes.skills import Skill
from akm.secrets import find_secrets
from akm.text import gist, markdown
from akm.text.decoding import fold
from akm.text.frontmatter import foreign_fields
from akm.text.markdown import Passage
from akm.text.safety import is_vital
from akm.text.units import statements
from akm.vault.vault import Vault

_GENERAL = r"\W*(?:(?:user )?(?:profile|preferences)|context|(?:long-term )?memory|notes|gemini added memories)\W*"
_ABOUT_ITSELF = r"^>|^\*[^*\n]+\*$|\bthis file\b|이 (?:파일|문서)[은는에]|此文件|本文件"
_LEANS = r"(?:[-*] )?(?:It|They|That|These) (?:must|should|is|are|needs?|can|has|have)\b|(?:[-*] )?(?:그것|이것)[은을] "
_FOOTER = r"[\W_]*(?:last updated|updated|최종 (?:수정|갱신|업데이트)|마지막 업데이트|最[後后]更新)\b.{0,60}"
_INDEX_LINE = re.compile(r"[-*] \[[^\]\n]*\]\([^():\n]+\.md\)[^\n]*")
_FORM_TEXT = re.compile(
    r"<!--.*?-->|\*\*[^*\n]{1,40}\*\*:?|[_*]\([^()]*\)[_*]|^_[^_]+_$|^\*[^*]+\*$|^#+ [^\n]*|\W",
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
    name: str = ""  # by its header, which its neighbours may link to
    is_addition: bool = False  # written beside the stub of its file
    is_edited_stub: bool = False  # somebody has changed the words that akm wrote

    @property
    def text(self) -> str:
        return self.passage.text

    @cached_property
    def key(self) -> str:
        return entry_key(self.file.path, self.text)

    @property
    def origin(self) -> str:
        return f"{self.runtime.label}: {tilde(self.file.path)}:{self.passage.line}"

    @cached_property
    def former_keys(self) -> set[str]:
        """The keys under which the first release recorded this entry."""
        return {entry_key(self.file.path, text) for text in first_release.texts_as_split(self.text)}

    def is_among(self, keys: Set[str]) -> bool:
        return self.key in keys or (bool(keys and self.former_keys) and self.former_keys <= keys)

    @property
    def place(self) -> str | None:
        """What stays the same when it is edited: its file, or its file and heading."""
        is_section = self.passage.headings and markdown.HEADING.match(self.text)
        whole = self.file.form == "whole"
        return (
            "#".join([str(self.file.path), *self.passage.headings]) if whole or is_section else None
        )

    @property
    def title(self) -> str:
        return (
            self.skill.name
            if self.skill
            else title_of(self.text, tuple(self.trail), self.description)
        )

    @property
    def day(self) -> str | None:
        """From its own opening, else its nearest heading, else its file's name."""
        opening = re.sub(
            r"\W*(?:logged|date)\W*", "", self.text.partition("\n")[0], flags=re.IGNORECASE
        ).lstrip("-*[(# ")[:10]
        found = re.search(
            DAY, " ".join([opening, *reversed(self.passage.headings), self.file.path.name])
        )
        with suppress(ValueError):
            return found and date.fromisoformat(found[0]).isoformat()
        return None

    @property
    def trail(self) -> list[str]:
        """The headings above it that say something, and are not part of its text."""
        stem = self.file.path.stem.lower()
        above = self.passage.headings[: -1 if markdown.HEADING.match(self.text) else None]
        return [
            h for h in above if not fold(h).startswith(stem) and not re.fullmatch(_GENERAL, fold(h))
        ]

    @property
    def in_context(self) -> str:
        """Under the date and the headings that give it its meaning."""
        dated = [self.day] if self.day and self.day not in f"{self.trail}{self.text[:200]}" else []
        trail = [*dated, *self.trail]
        return f"# {' › '.join(trail)}\n\n{self.text}" if trail else self.text

    @property
    def as_item(self) -> str:
        """As one bullet among others, which must bring its heading along."""
        bullet = markdown.BULLET.match(self.text) if "\n" not in self.text else None
        text = self.text[bullet.end() :] if bullet else self.text
        between = "\n" if markdown.BULLET.match(text) else " "
        above = ": ".join(gist.plain(heading).rstrip(":") for heading in self.trail)
        return f"{above}:{between}{text}" if above else text

    @property
    def is_importable(self) -> bool:
        return not (self.never_imported() or self.stays_native() or find_secrets(self.text))

    def never_imported(self) -> str | None:
        if self.is_edited_stub:
            return None
        extended = "(akm vault: " in self.text and not is_stub(self.text)
        if is_stub(self.text) or (
            leads_into_vault(self.text) and names_the_vault(self.text) and not extended
        ):
            return "it points into the vault"
        if self.skill and procedure_of(self.skill.text):
            return "it is a skill that akm wrote"
        if all(_INDEX_LINE.fullmatch(block.text) for block in markdown.blocks(self.text)):
            return "it is a line of the runtime's own index"
        if _is_frame(self):
            return "it is template text"
        is_template = self.runtime.memory.is_template(self.passage)
        return (
            "it is template text"
            if is_template or not _FORM_TEXT.sub("", self.text[:5000])
            else None
        )

    def stays_native(self) -> str | None:
        """Why it stays by default. The user can take it all the same."""
        text = fold(self.text)
        if self.is_edited_stub:
            return None
        if self.skill:
            own_files = any(path != self.skill.path for path in self.skill.path.parent.iterdir())
            named = re.search(
                rf"\b{re.escape(self.runtime.title.lower())}\b", fold(self.skill.text)
            )
            return "this skill serves only its runtime" if own_files or named else None
        if _IDENTITY.search(text):
            return "identity and persona stay native"
        if self.file.form == "log":
            return (
                None
                if _LASTING.search(fold(f"{self.passage.headings[-1:]} {self.text[:400]}"))
                else "it is the day's chatter"
            )
        return "it is short-lived" if len(text) < 200 and _SHORT_LIVED.search(text) else None


def _is_frame(entry: Entry) -> bool:
    """What a file says of itself, above or below its entries."""
    text = fold(markdown.HEADING.sub("", entry.text)).strip()
    is_outer = (
        len(entry.passage.headings) <= 1 and not markdown.BULLET.match(text) and len(text) < 400
    )
    about_itself = is_outer and re.search(_ABOUT_ITSELF, text) and not is_vital(text)
    return entry.file.form != "whole" and bool(
        about_itself or re.fullmatch(_FOOTER, text) or re.fullmatch(DAY, text)
    )


def memory_entries(runtime: Runtime, files: Files) -> Iterator[Entry]:
    ledger = Ledger.load(files)
    for file in runtime.memory.files(files):
        labels = written_labels(ledger, file.path)
        text = blanked(read_part(files, file.path, "memory", "global").written, file.path)
        header = foreign_fields(text) if file.form == "whole" else {}
        description, name = (
            value if isinstance(value := header.get(key), str) else None
            for key in ("description", "name")
        )
        passages = entries_of(text, file)
        pieces = list(_around_stubs(passages))
        is_addition = file.form == "whole" and any(is_stub(piece.text) for piece in pieces)
        for passage in _with_subjects(pieces if is_addition or file.form != "whole" else passages):
            yield Entry(
                runtime,
                file,
                passage,
                description,
                name=name or "",
                is_addition=is_addition,
                is_edited_stub=is_edited_stub(passage.text, labels),
            )


def _around_stubs(passages: list[Passage]) -> Iterator[Passage]:
    """A section that holds stubs or lines of an index is no unit any more."""
    for passage in passages:
        pieces = (
            statements(passage.text, passage.line, passage.headings) if passage.headings else []
        )
        if any(_INDEX_LINE.fullmatch(piece.text) for piece in pieces):
            yield from pieces
        elif "\n" in passage.text and any(map(is_stub, passage.text.split("\n"))):
            for _, run in groupby(
                enumerate(passage.text.split("\n"), passage.line),
                key=lambda each: is_stub(each[1]) and each[0],
            ):
                lines = list(dropwhile(lambda each: not each[1].strip(), run))
                if text := "\n".join(line for _, line in lines).rstrip():
                    yield Passage(text, lines[0][0], passage.headings)
        else:
            yield passage


def _with_subjects(passages: list[Passage]) -> Iterator[Passage]:
    """An entry that opens with `It` stands under the short one before it."""
    for before, passage in zip([None, *passages], passages, strict=False):
        leans = (
            before
            and len(before.text) < 120
            and not is_stub(before.text)
            and re.match(_LEANS, passage.text)
        )
        yield (
            replace(passage, headings=(*passage.headings, gist.plain(before.text)))
            if before and leans
            else passage
        )


def skill_entries(runtime: Runtime, files: Files) -> Iterator[Entry]:
    for skill in runtime.skills.found(None, files):
        file = MemoryFile(skill.path, "whole", writable=False)
        for passage in entries_of(skill.text, file):
            yield Entry(runtime, file, passage, skill.description or None, skill)


def check_new_entries(vault: Vault, runtimes: list[Runtime], files: Files) -> Iterator[Finding]:
    record = ImportRecord.load(files, vault.root)
    known, imported = {*record.imported, *record.kept}, set(record.imported)
    for runtime in runtimes:
        entries = list(memory_entries(runtime, files))
        if originals := [entry for entry in entries if entry.key in imported]:
            message = f"its own memory still holds {len(originals)} entries that were imported"
            yield report("originals-kept", message, originals[0].file.path, runtime=runtime.label)
        if new := [entry for entry in entries if not entry.is_among(known) and entry.is_importable]:
            message = f"its own memory has entries that the vault has not seen: {len(new)}"
            fix = f"akm import {runtime.label}"
            yield report(
                "memory-new",
                message,
                new[0].file.path,
                new[0].passage.line,
                runtime=runtime.label,
                fix=fix,
            )
