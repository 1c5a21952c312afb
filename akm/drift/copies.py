"""One body? Finding vault text that was copied out, also when it was reflowed or lightly edited.

The search index names the notes that share a few phrases with a section. Then each paragraph or
bullet is measured by how much of it lies in runs of letters that the note has too.
"""

from bisect import bisect
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from akm.adapters.import_record import ImportRecord, entry_key
from akm.adapters.stubs import leads_into_vault
from akm.drift.native import NativeText
from akm.findings import Finding, report
from akm.runtimes.entries import entries_of, without_separators
from akm.text import markdown
from akm.text.frontmatter import without_header
from akm.text.markdown import Passage
from akm.text.safety import is_safety_rule
from akm.text.similarity import coverage, essence, letters, runs
from akm.text.terms import terms
from akm.text.units import statements
from akm.vault.cache.fulltext import FULLTEXT, notes_with_phrases
from akm.vault.catalog import Address, Catalog
from akm.vault.layers import is_live
from akm.vault.note import Note

_PHRASE = 4
_PHRASES_PER_QUERY = 40
_SHARE = 0.5  # of a paragraph
_LEAST_BYTES = 90  # of all the copied paragraphs together: about a sentence and a half
_RULE = 140  # one line of an entry file that is shorter than this is a rule, and stays in view
_LEAST_WHOLE = 20  # for a text that is a whole note or item


@dataclass(frozen=True)
class Copy:
    native: NativeText
    first: int
    last: int
    body: Address
    exact: bool  # the vault has all that it says

    def finding(self) -> Finding:
        state = (
            "it is an exact copy" if self.exact else "the two have diverged, so merge them by hand"
        )
        removable = self.exact and self.native.file.writable
        return report(
            "body-copy",
            f"this repeats {self.body.path}; {state}",
            self.native.file.path,
            self.first,
            runtime=self.native.runtime.label,
            fix="akm audit --fix" if removable else f"akm show '{self.body.path}'",
        )


def find_copies(catalog: Catalog, native: NativeText, record: ImportRecord) -> list[Copy]:
    """An original is no copy, and neither is a text that was there before the note was imported."""
    kept = {*record.kept, *record.imported}
    copies = _copies(catalog, native, _own_blocks(native, kept))
    newer = (
        [b for b in _own_blocks(native, {*kept, *record.skipped}) if letters(b.text)]
        if copies
        else []
    )
    return [
        copy
        for copy in copies
        if any(copy.first <= block.line <= copy.last for block in newer)
        or not _was_imported(catalog.vault.read_listed(copy.body.path))
    ]


def _was_imported(note: Note) -> bool:
    return bool(note.get_list("akmOrigins")) or any(item.remark.imported for item in note.items)


def _copies(catalog: Catalog, native: NativeText, blocks: list[Passage]) -> list[Copy]:
    lines = native.text.split("\n")
    copies: list[Copy] = []
    taken: set[int] = set()
    measured = [
        _measure(catalog.vault.read_listed(path), blocks) for path in _suspects(catalog, blocks)
    ]
    for note, shares in sorted(measured, key=lambda each: -sum(each[1].values())):
        for run in _neighbours([number for number in shares if number not in taken]):
            is_one_rule = (
                len(run) == 1
                and len(blocks[run[0]].text) < _RULE
                and "\n" not in blocks[run[0]].text
            )
            if sum(shares[number] for number in run) >= _LEAST_BYTES and (
                native.is_memory or not is_one_rule
            ):
                first, last, exact = _extent(
                    lines,
                    blocks[run[0]].line,
                    blocks[run[-1]].last_line,
                    note,
                    native.file.separator,
                )
                copies.append(Copy(native, first, last, Address(note.path), exact))
                taken.update(n for n, block in enumerate(blocks) if first <= block.line <= last)
    others = (
        block for number, block in enumerate(blocks) if number not in taken and native.is_memory
    )
    return sorted([*copies, *_whole_copies(catalog, native, others)], key=lambda copy: copy.first)


def _own_blocks(native: NativeText, kept: Collection[str]) -> list[Passage]:
    body = without_header(native.text)
    first = native.text.count("\n") - body.count("\n") + 1
    # The first release made an entry of each block.
    entries = [*entries_of(native.text, native.file), *statements(body, first)] if kept else []
    staying = [e for e in entries if entry_key(native.file.path, e.text) in kept]
    return [
        block
        for block in markdown.blocks(without_separators(body, native.file.separator), first)
        if not leads_into_vault(block.text)
        and not any(e.line <= block.line <= e.last_line for e in staying)
    ]


def _suspects(catalog: Catalog, blocks: list[Passage]) -> list[str]:
    words = terms(" ".join(block.text for block in blocks))
    stride = _PHRASE if len(words) < 2000 else 2 * _PHRASE
    starts = range(0, len(words) - _PHRASE + 1, stride)
    phrases = list(dict.fromkeys(tuple(words[i : i + _PHRASE]) for i in starts))
    cache = catalog.cache(FULLTEXT)
    return sorted(
        {
            path
            for i in range(0, len(phrases), _PHRASES_PER_QUERY)
            for path in notes_with_phrases(cache, phrases[i : i + _PHRASES_PER_QUERY], limit=8)
            if is_live(path) and path in catalog.listing.notes
        }
    )


def _measure(note: Note, blocks: list[Passage]) -> tuple[Note, dict[int, int]]:
    """The copied bytes of each block that is mostly the note's, by its number."""
    known, vocabulary, shares = runs(note.body), set(terms(note.body)), {}
    for number, block in enumerate(blocks):
        own = terms(block.text)
        if sum(term in vocabulary for term in own) >= _SHARE * len(own):  # the cheap test first
            covered, size = coverage(block.text, known)
            if size and covered >= _SHARE * size:
                shares[number] = covered
    return note, shares


def _neighbours(numbers: list[int]) -> Iterator[list[int]]:
    """Runs of blocks, with room for two added or short ones in between."""
    breaks = [0]
    for before, number in zip(numbers, numbers[1:], strict=False):  # noqa: RUF007
        breaks.append(breaks[-1] + (number - before > 3))
    for _, group in groupby(zip(breaks, numbers, strict=False), key=lambda pair: pair[0]):
        yield [number for _, number in group]


def _extent(
    lines: list[str], first: int, last: int, note: Note, separator: str
) -> tuple[int, int, bool]:
    """An exact copy takes in the headings and short lines around it that the note has too."""
    whole = essence(note.body)
    breaks = {n for n, line in enumerate(lines, 1) if separator and line.strip() == separator}

    def is_exact(start: int, end: int) -> bool:
        return essence("\n".join(lines[start - 1 : end])) in whole

    if not is_exact(first, last):
        return first, last, False
    above = next((n for n in range(first - 1, 0, -1) if n in breaks), 0)
    first -= bisect(range(first - 1, above, -1), False, key=lambda n: not is_exact(n, last))
    below = next((n for n in range(last + 1, len(lines) + 1) if n in breaks), len(lines) + 1)
    last += bisect(range(last + 1, below), False, key=lambda n: not is_exact(first, n))
    filled = [n for n in range(first, last + 1) if lines[n - 1].strip()]
    return filled[0], filled[-1], True


def _whole_copies(
    catalog: Catalog, native: NativeText, blocks: Iterator[Passage]
) -> Iterator[Copy]:
    """A short text counts where it is all of a note or an item, and need not stay in view."""
    for block in blocks:
        holders = [body for body in catalog.holders(block.text) if is_live(body.path)]
        if (
            holders
            and len(letters(block.text).encode()) >= _LEAST_WHOLE
            and not is_safety_rule(block.text)
        ):
            body = Address.of_item(holders[0].path, holders[0].item)
            yield Copy(native, block.line, block.last_line, body, exact=True)
