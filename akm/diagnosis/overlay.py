"""Finding the user's files in a prompt that was really sent. What is left over is the runtime's."""

import re
from dataclasses import replace
from typing import NamedTuple

from akm.runtimes.parts import CUT, Part

ADDED_BY_RUNTIME = "added by the runtime"

_PROBE_CHARACTERS = 60  # so many must match, for a file's beginning or end to count as found
_QUOTE_MARKS = ("", "> ")  # a runtime may quote its memory line by line


class _Found(NamedTuple):
    """A part as the prompt shows it, and the span of the prompt that it takes."""

    part: Part
    start: int
    end: int


def overlay(prompt: str, predicted: list[Part]) -> list[Part]:
    """Lists the parts as the prompt shows them, in its order, and then those that it lacks."""
    prompt = prompt.replace("\r\n", "\n")
    unclaimed = prompt
    found = []
    absent = []
    # The longest go first, so that a short file is not found inside a long one.
    for part in sorted(predicted, key=lambda part: (not part.arrives, -len(part.text))):
        hit = _locate(unclaimed, part)
        if hit:
            found.append(hit)
            unclaimed = unclaimed[: hit.start] + "\0" * (hit.end - hit.start) + unclaimed[hit.end :]
        elif part.arrives:
            absent.append(part.withheld("blocked", "it is not in the prompt"))
        else:
            absent.append(part)

    parts = []
    position = 0
    for hit in sorted(found, key=lambda hit: hit.start):
        parts += _runtimes_own(prompt[position : hit.start])
        parts.append(hit.part)
        position = max(position, hit.end)
    return parts + _runtimes_own(prompt[position:]) + absent


def _runtimes_own(gap: str) -> list[Part]:
    """Makes a part of the text between two of the user's files, unless that is blank."""
    text = gap.strip()
    if not text:
        return []
    return [Part(None, "runtime", "global", "loaded", text, text, label=ADDED_BY_RUNTIME)]


def _locate(prompt: str, part: Part) -> _Found | None:
    """Finds a part in the prompt: whole if it is there, and else by its beginning and its end."""
    if part.label == "skill":
        return _locate_skill(prompt, part)
    whole = part.written.strip()
    if part.status == "loaded":
        whole = part.text.strip()
    for mark in _QUOTE_MARKS:
        text = _quoted(whole, mark)
        start = prompt.find(text)
        if whole and start >= 0:
            loaded = replace(part, status="loaded", text=whole, reason=None)
            return _Found(loaded, start, start + len(text))
    if part.arrives:
        return _locate_ends(prompt, part, whole)
    return None


def _locate_skill(prompt: str, part: Part) -> _Found | None:
    """Finds a skill's entry in the prompt's list of skills, as a bullet or as XML."""
    name = re.escape(part.written.partition(":")[0])
    entry = re.search(rf"(?m)^\s*- {name}\b.*|<name>{name}</name>\s*<description>[^<]*", prompt)
    if entry is None:
        return None
    return _Found(part, entry.start(), entry.end())


def _locate_ends(prompt: str, part: Part, whole: str) -> _Found | None:
    """Finds how much of the beginning and of the end of a file that was cut is in the prompt."""
    for mark in _QUOTE_MARKS:
        text = _quoted(whole, mark)
        start = prompt.find(text[:_PROBE_CHARACTERS])
        if start < 0:
            continue
        kept = _common_prefix(prompt[start:], text)
        end = start + len(kept)
        last_probe = prompt.find(text[-_PROBE_CHARACTERS:], end)
        if last_probe >= 0:
            end = last_probe + _PROBE_CHARACTERS
            tail = _common_suffix(prompt[:end], text)
            if tail:
                kept += CUT + tail
        kept = kept.removeprefix(mark).replace(f"\n{mark}", "\n")
        reason = part.reason or "only this much of it is in the prompt"
        return _Found(part.cut(kept, reason), start, end)
    return None


def _quoted(text: str, mark: str) -> str:
    """Puts the mark before each line of the text."""
    return mark + text.replace("\n", f"\n{mark}")


def _common_prefix(one: str, other: str) -> str:
    """Returns the longest text that both strings start with."""
    for length, (mine, theirs) in enumerate(zip(one, other, strict=False)):
        if mine != theirs:
            return one[:length]
    return one[: len(other)]


def _common_suffix(one: str, other: str) -> str:
    """Returns the longest text that both strings end with."""
    return _common_prefix(one[::-1], other[::-1])[::-1]
