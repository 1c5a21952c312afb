"""Why an entry of a runtime's memory is not imported."""

import re

from akm.adapters.skill_text import procedure_of
from akm.adapters.stubs import is_stub, leads_into_vault, names_the_vault
from akm.importing.entries import Entry
from akm.importing.titles import DAY
from akm.runtimes.skills import Skill
from akm.secrets import Secret, find_secrets
from akm.text import markdown
from akm.text.decoding import fold
from akm.text.safety import is_vital

IN_A_LOG = "it is in a daily log, and no model has judged it"
BOOKKEEPING = "it is the runtime's own bookkeeping"

INDEX_LINE = re.compile(r"[-*] \[[^\]\n]*\]\([^():\n]+\.md\)[^\n]*")
_FORM_TEXT = re.compile(
    r"<!--.*?-->|\*\*[^*\n]{1,40}\*\*:?|[_*]\([^()]*\)[_*]|^_[^_]+_$|^\*[^*]+\*$|^#+ [^\n]*|\W",
    re.DOTALL | re.MULTILINE,
)
_ASIDE = re.compile(r">.*|\*[^*\n]+\*|_[^_\n]+_", re.DOTALL)  # a quote, or a line in italics
_DATE_LINE = re.compile(rf"(?:[^:\n]{{1,20}}:)?[\W_]*{DAY}[\W_]*")  # such as `Updated: 2026-01-05`

# These are in characters.
_READ_FOR_FORM_TEXT = 5000
_LONGEST_FRAME = 400


def secrets_in(entry: Entry) -> list[Secret]:
    """Finds the secrets in an entry, and in all that would go into the vault with it."""
    return find_secrets(f"{entry.text}\n{entry.in_context}\n{entry.description}\n{entry.origin}")


def is_importable(entry: Entry) -> bool:
    """Says whether an import takes an entry when the user chooses nothing about it."""
    return not (why_never_imported(entry) or why_left_native(entry) or find_secrets(entry.text))


def why_never_imported(entry: Entry) -> str | None:
    """Says why an entry is no memory at all, such as a pointer or template text. None if it is one."""
    if entry.is_edited_stub:
        return None
    if _only_points_into_vault(entry.text):
        return "it points into the vault"
    if entry.skill and procedure_of(entry.skill.text):
        return "it is a skill that akm wrote"
    if all(INDEX_LINE.fullmatch(block.text) for block in markdown.blocks(entry.text)):
        return "it is a line of the runtime's own index"
    if _is_frame(entry) or entry.runtime.memory.is_template(entry.passage):
        return "it is template text"
    if not _FORM_TEXT.sub("", entry.text[:_READ_FOR_FORM_TEXT]):  # a form with nothing filled in
        return "it is template text"
    return None


def why_left_native(entry: Entry) -> str | None:
    """Says why an entry stays with its runtime by default. The user can take it all the same."""
    if entry.is_edited_stub:
        return None
    if entry.skill:
        if _serves_only(entry.skill, entry.runtime.title):
            return "this skill serves only its runtime"
        return None
    if entry.is_bookkeeping:
        return BOOKKEEPING
    if entry.file.form == "log":
        return IN_A_LOG
    return None


def _only_points_into_vault(text: str) -> bool:
    """Says whether a text is a pointer into the vault. A stub that was added to is more than that."""
    if is_stub(text):
        return True
    is_extended_stub = "(akm vault: " in text
    return not is_extended_stub and leads_into_vault(text) and names_the_vault(text)


def _serves_only(skill: Skill, runtime_title: str) -> bool:
    """Says whether a skill has files of its own beside it, or names its runtime."""
    if any(path != skill.path for path in skill.path.parent.iterdir()):
        return True
    return re.search(rf"\b{re.escape(runtime_title.lower())}\b", fold(skill.text)) is not None


def _is_frame(entry: Entry) -> bool:
    """Says whether an entry is only what its file says of itself, above or below the memories."""
    if entry.file.form == "whole":
        return False
    text = markdown.HEADING.sub("", entry.text).strip()
    if markdown.BULLET.match(text) or len(text) >= _LONGEST_FRAME or is_vital(text):
        return False
    if _ASIDE.fullmatch(text) and re.search(DAY, text) and not text.startswith(">"):
        return True  # a footer, which stands under the last heading
    if len(entry.passage.headings) != 1:  # only the file's own title may stand above it
        return False
    return bool(_ASIDE.fullmatch(text) or _DATE_LINE.fullmatch(text))
