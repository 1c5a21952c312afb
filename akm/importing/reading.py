"""Reading a runtime's memory files and skills as entries."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from akm.adapters.block import blanked
from akm.adapters.ledger import Ledger
from akm.adapters.stubs import is_edited_stub, is_stub, written_labels
from akm.changes.files import Files, real
from akm.importing.entries import Entry
from akm.importing.skipping import INDEX_LINE
from akm.runtimes.entries import entries_of
from akm.runtimes.memory import MemoryFile
from akm.runtimes.parts import read_part
from akm.runtimes.runtime import Runtime
from akm.text import gist
from akm.text.frontmatter import foreign_fields
from akm.text.markdown import Passage
from akm.text.units import statements

_OPENS_WITH_A_PRONOUN = re.compile(
    r"(?:[-*] )?(?:It|They|That|These) (?:must|should|is|are|needs?|can|has|have)\b"
    r"|(?:[-*] )?(?:그것|이것)[은을] "
)
_LONGEST_SUBJECT = 120  # characters


def all_entries(runtimes: list[Runtime], files: Files) -> list[Entry]:
    """Reads the memories and skills of these runtimes."""
    entries: list[Entry] = []
    for runtime in runtimes:
        entries += [*memory_entries(runtime, files), *_skill_entries(runtime, files)]
    return _once_each(entries)


def all_memories(runtimes: list[Runtime], files: Files) -> list[Entry]:
    """Reads the memories of these runtimes, without their skills."""
    return _once_each([entry for runtime in runtimes for entry in memory_entries(runtime, files)])


def memory_entries(runtime: Runtime, files: Files) -> Iterator[Entry]:
    """Yields the entries of each of a runtime's memory files, without akm's own block."""
    ledger = Ledger.load(files)
    for file in runtime.memory.files(files):
        labels = written_labels(ledger, file.path)
        text = blanked(read_part(files, file.path, "memory", "global").written, file.path)
        for entry in _entries_of_file(runtime, file, text):
            yield replace(entry, is_edited_stub=is_edited_stub(entry.text, labels))


def _once_each(entries: list[Entry]) -> list[Entry]:
    """Keeps one reading of each file that several runtimes share."""
    firsts: dict[tuple[Path, int], Entry] = {}
    for entry in entries:
        firsts.setdefault((real(entry.file.path), entry.passage.line), entry)
    return list(firsts.values())


def _entries_of_file(runtime: Runtime, file: MemoryFile, text: str) -> Iterator[Entry]:
    """Yields the entries of one file. A whole document is one entry, until it holds a stub."""
    passages = entries_of(text, file)
    pieces = list(_split_at_pointers(passages))
    if file.form != "whole":
        pieces = list(_with_subjects(pieces))
        for piece, meaning in zip(pieces, runtime.memory.meanings(file, pieces), strict=True):
            yield Entry(
                runtime,
                meaning.file,
                piece,
                meaning.summary,
                subject=meaning.subject,
                is_bookkeeping=meaning.is_bookkeeping,
            )
        return
    is_addition = any(is_stub(piece.text) for piece in pieces)
    if is_addition:
        passages = pieces
    header = foreign_fields(text)
    description = _text_field(header, "description")
    name = _text_field(header, "name") or ""
    for passage in _with_subjects(passages):
        yield Entry(runtime, file, passage, description, name=name, is_addition=is_addition)


def _skill_entries(runtime: Runtime, files: Files) -> Iterator[Entry]:
    """Yields the entries of the skills that a runtime has outside any project."""
    for skill in runtime.skills.found(None, files):
        file = MemoryFile(skill.path, "whole", writable=False)
        for passage in entries_of(skill.text, file):
            yield Entry(runtime, file, passage, skill.description or None, skill)


def _text_field(header: Mapping[str, object], key: str) -> str | None:
    """Returns a field of a header, if it is a text."""
    value = header.get(key)
    if isinstance(value, str):
        return value
    return None


def _split_at_pointers(passages: list[Passage]) -> Iterator[Passage]:
    """Splits each passage that holds stubs or lines of an index, because it is not one memory."""
    for passage in passages:
        pieces = []
        if passage.headings:
            pieces = statements(passage.text, passage.line, passage.headings)
        if any(INDEX_LINE.fullmatch(piece.text) for piece in pieces):
            yield from pieces
        elif "\n" in passage.text and any(map(is_stub, passage.text.split("\n"))):
            yield from _split_at_stubs(passage)
        else:
            yield passage


def _split_at_stubs(passage: Passage) -> Iterator[Passage]:
    """Yields each stub of a passage alone, and each run of other lines between them."""
    runs: dict[int, list[str]] = {}  # by the number of their first line
    run: list[str] | None = None
    for number, line in enumerate(passage.text.split("\n"), passage.line):
        if is_stub(line):
            runs[number] = [line]
            run = None
        elif run is not None:
            run.append(line)
        elif line.strip():
            run = [line]
            runs[number] = run
    for number, lines in runs.items():
        yield Passage("\n".join(lines).rstrip(), number, passage.headings)


def _with_subjects(passages: list[Passage]) -> Iterator[Passage]:
    """Gives a passage that opens with a pronoun the short passage before it as a heading."""
    for before, passage in zip([None, *passages], passages, strict=False):
        if before and _can_be_a_subject(before) and _OPENS_WITH_A_PRONOUN.match(passage.text):
            yield replace(passage, headings=(*passage.headings, gist.plain(before.text)))
        else:
            yield passage


def _can_be_a_subject(passage: Passage) -> bool:
    """Tells whether a pronoun after this passage may refer to it: it is short, and is no stub."""
    return len(passage.text) < _LONGEST_SUBJECT and not is_stub(passage.text)
