"""The text of a skill that akm writes: a name, a description and the path of a procedure."""

import re

from akm.runtimes.runtime import Runtime
from akm.secrets import mask
from akm.text import gist, markdown
from akm.text.decoding import fold
from akm.text.frontmatter import read_header, render, without_header
from akm.validation.procedures import TRIGGER
from akm.vault.naming import slug
from akm.vault.note import Note, stem_of
from akm.vault.settings import LANGUAGES
from akm.vault.template import phrase
from akm.vault.vault import Vault

_MARK = re.compile(r"^akm-procedure: (.+)$", re.MULTILINE)
_LONGEST_DESCRIPTION = 1024  # the limit of Agent Skills
# A description that akm took from a note's opening is known by its first characters alone,
# because an addition may have changed the rest.
_COMPARED_CHARACTERS = 60
_OPENING_CHARACTERS = 1000


def skill_name(path: str) -> str:
    """Names the skill of a procedure. Agent Skills allows lower-case letters, digits and hyphens."""
    return slug(stem_of(path), ascii_only=True)


def skill_text(vault: Vault, path: str, description: str) -> str:
    """Writes the SKILL.md that sends an agent to the procedure at `path`."""
    header = render({"name": skill_name(path), "description": description})
    instruction = phrase(vault.settings.language, "trigger", path=(vault.root / path).as_posix())
    return f"{header}\n{instruction}\n\n<!--\nakm-procedure: {path}\n-->\n"


def skill_description(note: Note, runtime: Runtime) -> str:
    """Writes the line by which a runtime picks a skill, so it says when to use the procedure."""
    opening = gist.description(note.body, _OPENING_CHARACTERS)
    is_derived = note.description.rstrip("…")[:_COMPARED_CHARACTERS] in opening
    subject = note.description
    if is_derived:
        subject = note.title
    subject = gist.plain(subject).rstrip(".")
    when = gist.plain(note.get("akmWhen") or _trigger_section(note))
    if when:
        text = f"{subject}. Use when: {when}"
    elif is_derived:
        text = f"Use to: {subject}"
    else:
        text = note.description
    cap = runtime.caps.get("skill_description", _LONGEST_DESCRIPTION)
    return gist.shorten(gist.plain(mask(text)), min(cap, _LONGEST_DESCRIPTION))


def procedure_of(text: str) -> str | None:
    """Returns the path of the procedure that a skill of akm's leads to, or None for another skill."""
    mark = _MARK.search(text)
    if mark is None:
        return None
    return mark[1]


def is_as_written(text: str) -> bool:
    """Says whether a skill is as akm wrote it. Once the user has added to it, it is theirs."""
    path = procedure_of(text)
    if path is None or set(read_header(text).lines) != {"name", "description"}:
        return False
    lines = (re.escape(phrase(language, "trigger", path="PATH")) for language in LANGUAGES)
    instruction = "|".join(line.replace("PATH", ".+") for line in lines)
    shape = rf"\s*(?:{instruction})\s+<!--\s+akm-procedure: {re.escape(path)}\s+-->\s*"
    return re.fullmatch(shape, without_header(text)) is not None


def _trigger_section(note: Note) -> str:
    """Returns the text of the section that says when to use a procedure, or nothing."""
    for section in markdown.sections(note.body):
        if section.headings and re.search(TRIGGER, fold(section.headings[-1])):
            return section.text.partition("\n")[2]
    return ""
