"""Cutting and joining entries where a model says so. Only whole lines of the original are copied."""

import re
from dataclasses import replace
from itertools import pairwise

from akm.importing.entries import Entry
from akm.text import gist, markdown
from akm.text.markdown import Passage
from akm.text.units import statements

Span = tuple[int, int]  # the first and the last line, counted from 1 within an entry

_LONGEST_CUT = 8000  # characters; a model is shown only the opening of a longer entry
_ENDS_A_SENTENCE = re.compile(r"[.!?。！？][)\"'*_`]*\s*\Z")


def can_be_cut(entry: Entry) -> bool:
    """Tells whether an entry may be cut or joined. A page stays whole, since others link to it."""
    return entry.file.form != "whole" and len(entry.text) <= _LONGEST_CUT


def can_follow(before: Entry, entry: Entry) -> bool:
    """Tells whether the next entry of a file can be joined to the one before, and keep its meaning."""
    if not can_be_cut(before) or not can_be_cut(entry) or before.file != entry.file:
        return False
    own = entry.passage.headings
    if markdown.HEADING.match(entry.text):
        own = own[:-1]
        return own == before.passage.headings[: len(own)]
    return own == before.passage.headings


def joined(entries: list[Entry]) -> Entry:
    """Makes one entry of some that follow each other in a file."""
    first = entries[0]
    if len(entries) == 1:
        return first
    text = first.text
    for before, entry in pairwise(entries):
        if entry.passage.line > before.passage.last_line + 1:
            text += "\n"
        text += f"\n{entry.text}"
    return replace(first, passage=replace(first.passage, text=text), is_piece=True)


def are_clean_cuts(entry: Entry, spans: list[Span]) -> bool:
    """Tells whether these spans are in order, and part no sentence, table or block of code."""
    lines = entry.text.split("\n")
    starts = _places_to_cut(entry.text)
    end = 0
    for first, last in spans:
        if not end < first <= last <= len(lines) or {first, last + 1} - starts:
            return False
        if not _says_something(lines[first - 1 : last]):
            return False
        end = last
    return can_be_cut(entry)


def piece_of(entry: Entry, span: Span) -> Entry:
    """Copies some lines of an entry, with the headings and the lead-ins that govern them."""
    lines = entry.text.split("\n")
    first, last = span
    if not rest_of(entry, [span]):
        return entry
    while not lines[first - 1].strip():
        first += 1
    own = lines[first - 1 : last]
    indent = " " * _indent_of(own[0])
    text = "\n".join(line.removeprefix(indent) for line in own).rstrip()
    passage = Passage(text, entry.passage.line + first - 1, _headings_at(entry, first))
    lead_ins = tuple(gist.plain(line).rstrip(":：") for line in _lead_ins_of(entry.text, first))
    return replace(entry, passage=passage, lead_ins=lead_ins, description=None, is_piece=True)


def rest_of(entry: Entry, spans: list[Span]) -> str:
    """Returns the lines that say something and stand in none of these spans, nor above one."""
    lines = entry.text.split("\n")
    taken = {number for first, last in spans for number in range(first, last + 1)}
    above = {line for first, _ in spans for line in _lead_ins_of(entry.text, first)}
    rest = [line for number, line in enumerate(lines, 1) if number not in taken]
    return "\n".join(line for line in rest if _says_something([line]) and line not in above)


def _says_something(lines: list[str]) -> bool:
    """Tells whether some of these lines has a word and is no heading."""
    return any(any(map(str.isalnum, line)) and not markdown.HEADING.match(line) for line in lines)


def _places_to_cut(text: str) -> set[int]:
    """Lists the numbers of the lines before which a text may be cut."""
    lines = text.split("\n")
    is_code = markdown.fenced(lines)
    places = {1, len(lines) + 1}
    for number in range(2, len(lines) + 1):
        before = lines[number - 2]
        line = lines[number - 1].lstrip()
        if is_code[number - 2] and is_code[number - 1]:
            continue
        is_at_a_gap = not before.strip() or not line or markdown.HEADING.match(before)
        starts_a_block = markdown.BULLET.match(line) or markdown.HEADING.match(line)
        if is_at_a_gap or starts_a_block or _ENDS_A_SENTENCE.search(before):
            places.add(number)
    return places


def _headings_at(entry: Entry, number: int) -> tuple[str, ...]:
    """Lists the headings that stand over one line of an entry, in its file."""
    outer = entry.passage.headings
    if markdown.HEADING.match(entry.text):
        outer = outer[:-1]
    inner: tuple[str, ...] = ()
    for section in markdown.sections(entry.text):
        if section.line <= number:
            inner = section.headings
    return (*outer, *inner)


def _lead_ins_of(text: str, number: int) -> list[str]:
    """Lists the lines that govern one line, outermost first: a list's lead-in, and its parent bullets."""
    lines = text.split("\n")
    around = (each for each in statements(text) if each.line < number <= each.last_line)
    statement = next(around, None)
    if statement is None:
        return []
    found: list[str] = []
    indent = _indent_of(lines[number - 1])
    for line in reversed(lines[statement.line - 1 : number - 1]):
        if line.strip() and _indent_of(line) < indent:
            found.insert(0, line)
            indent = _indent_of(line)
    opening = next(markdown.blocks(statement.text))
    is_lead_in = not markdown.BULLET.match(opening.text) and opening.text != statement.text
    if is_lead_in and opening.text not in found:
        found.insert(0, opening.text)
    return found


def _indent_of(line: str) -> int:
    """Counts the spaces and tabs that a line starts with."""
    return len(line) - len(line.lstrip(" \t"))
