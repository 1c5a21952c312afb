"""Frontmatter that a routed text brings along: one header in the end, and nothing of it lost."""

import re
from collections.abc import Mapping

from akm.text.frontmatter import Value, body_offset, opens_with_fields, render, with_fields
from akm.validation.fields import RULES, misspelled_key, respelled
from akm.vault.note import Note
from akm.vault.standing import AUDIENCE, ORIGIN
from akm.vault.waiting import REPLACES

_TRUST_KEPT = ("draft", "raw")  # nothing that is routed ranks above unverified
# akm sets these itself, from the way in which the text came in.
_OF_ITS_WAY_IN = ("akmReceived", "akmDisagreesWith", REPLACES, ORIGIN, AUDIENCE)
# What akm records of checks, failures and projects. Routed text keeps these as remarks, never as results.
_RECORDS = (
    "akmSourceHash",
    "akmStatus",
    "akmRuntime",
    "akmFindings",
    "akmAddedSinceVerified",
    "akmRepositories",
)


def incoming_note(text: str) -> Note:
    """The text as a note. A leading `---` rule is body, and a broken header is kept as code."""
    note = Note("", text)
    if note.header.end and not note.header.problem and note.header.lines:
        if not note.second_header:
            return note
        return Note("", f"{text[: note.header.end]}\n{_with_header_as_code(note.body)}")
    is_broken = note.header.end and opens_with_fields(text)
    return Note("", render({}) + (_with_header_as_code(text) if is_broken else text))


def header_fault(text: str) -> str | None:
    """Why what is meant as the text's header cannot become the note's."""
    note = Note("", text)
    if note.header.problem and opens_with_fields(text):
        return f"its header is broken in line {note.header.problem[0]}: {note.header.problem[1]}"
    if note.second_header:
        return f"a second header starts in line {note.second_header}; join the two"
    return None


def _with_header_as_code(text: str) -> str:
    end = body_offset(text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text[:end]))])
    return f"{fence}yaml\n{text[:end].strip()}\n{fence}\n{text[end:]}"


def known_fields(note: Note) -> dict[str, Value]:
    """Those of the schema that have a usable value, in the schema's spelling."""
    fields = note.header.fields
    given = {
        key: fields.get(key if key in fields else misspelled_key(key, fields) or "")
        for key in RULES
    }
    usable = {key: respelled(key, value) for key, value in given.items() if value is not None}
    return {key: value for key, value in usable.items() if value is not None}


def note_text(incoming: Note, fields: Mapping[str, Value], body: str) -> str:
    """The note to write: `fields` over the text's own header, with its comments and order."""
    if not incoming.header.lines:
        return f"{render(fields)}\n{body}"
    own, known = incoming.header.fields, known_fields(incoming)
    edits: dict[str, Value] = dict.fromkeys((*_OF_ITS_WAY_IN, *_RECORDS))
    edits |= {f"akmOriginal-{key}": own[key] for key in _RECORDS if key in own}
    for key in RULES:
        if written := key if key in own else misspelled_key(key, own):
            edits |= {written: None, key: known.get(key)}
            if key not in known:  # the schema would refuse the value
                edits[f"akmOriginal-{key.replace(' ', '-')}"] = own[written]
    edits |= fields
    if "date created" in known:
        edits["date created"] = known["date created"]
    if known.get("trustLevel") in _TRUST_KEPT:
        edits["trustLevel"] = known["trustLevel"]
    elif "trustLevel" in known:
        edits["trustLevel"] = fields.get("trustLevel", "unverified")
    changed = {key: value for key, value in edits.items() if value != own.get(key)}
    _, *lines, _ = incoming.text[: incoming.header.end].strip().split("\n")
    header = "\n".join(["---", *lines, "---\n"])
    return f"{with_fields(header, _on_several_lines(incoming) | changed)}\n{body}"


def _on_several_lines(note: Note) -> dict[str, Value]:
    """Written again, these take one line each, which is all that the public format's lint reads."""
    lines, fields = note.text[: note.header.end].split("\n"), note.header.fields
    return {
        key: fields[key]
        for key, number in note.header.lines.items()
        if isinstance(fields.get(key), str) and re.match(r"[ \t]+[^#\s]", lines[number])
    }
