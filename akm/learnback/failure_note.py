"""The sections of a failure's note: reading them, adding to them, and setting the prevention."""

from akm.routing.authority import may_retire, refuse_unless_may_retire
from akm.text import markdown
from akm.vault import pins
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit
from akm.vault.lessons import failure_line
from akm.vault.note import Note
from akm.vault.settings import LANGUAGES
from akm.vault.standing import ORIGIN
from akm.vault.template import phrase

LEARN_BACK = "Learn Back"  # this heading is the same in every language


def section_text(note: Note, key: str) -> str:
    """Returns the text below a heading, such as `symptom`, in whichever language the note has it."""
    found = _find_section(note, key)
    if found is None:
        return ""
    return found.text.partition("\n")[2].strip()


def stated_prevention(note: Note) -> str:
    """Returns a failure's prevention. It is empty while the note says that none is known."""
    stated = section_text(note, "prevention")
    if stated in _in_each_language("unknown"):
        return ""
    return stated


def add_to_section(edit: VaultEdit, path: str, key: str, addition: str) -> None:
    """Adds a bullet or a paragraph at the end of a section. A section that is gone is made again."""
    text = edit.text(path)
    found = _find_section(edit.note(path), key)
    if found is None:
        edit.revise(path, f"{text.rstrip()}\n\n## {_in_each_language(key)[0]}\n\n{addition}\n")
        return
    ends_in_a_list = found.text.rpartition("\n")[2].startswith(("- ", "  "))
    lines = ["", addition]
    if ends_in_a_list and addition.startswith("- "):
        lines = [addition]
    edit.revise(path, markdown.replace_lines(text, found.last_line + 1, found.last_line, lines))


def give_prevention(edit: VaultEdit, path: str, prevention: str) -> None:
    """Sets a prevention in the caller's words. An agent's never passes for the user's, nor replaces it."""
    note = edit.note(path)
    is_new = " ".join(prevention.split()) not in section_text(note, "prevention")
    if is_new and not may_retire(edit, Address(path)):
        if stated_prevention(note):
            refuse_unless_may_retire(edit, Address(path))
        edit.set_fields(path, {ORIGIN: edit.vault.listener.origin})
    set_prevention(edit, path, prevention)


def set_prevention(edit: VaultEdit, path: str, prevention: str) -> None:
    """Sets and pins the line that sessions get for a failure. An earlier one moves to Learn Back."""
    note = edit.note(path)
    new = " ".join(prevention.split()).lstrip("#")
    found = _find_section(note, "prevention")
    if found is None:
        add_to_section(edit, path, "prevention", new)
    elif new not in section_text(note, "prevention"):
        heading = found.text.partition("\n")[0]
        lines = [heading, "", new]
        edit.revise(
            path, markdown.replace_lines(edit.text(path), found.line, found.last_line, lines)
        )
        old = stated_prevention(note)
        if old:
            lead_in = phrase(edit.vault.settings.language, "replaced", date=edit.today)
            add_to_section(edit, path, LEARN_BACK, f"{lead_in}\n\n{old}")
    asked_for = pins.was_asked_for(edit, Address(path))
    pins.unpin(edit, Address(path))
    pins.pin(edit, Address(path), failure_line(edit.note(path)), asked_for=asked_for)


def _find_section(note: Note, key: str) -> markdown.Passage | None:
    """Finds the last section of that name, because a symptom may have headings of its own."""
    headings = _in_each_language(key)
    for section in reversed(list(markdown.sections(note.body, note.body_line))):
        if section.headings and section.headings[-1] in headings:
            return section
    return None


def _in_each_language(key: str) -> list[str]:
    """Lists the wordings of one of the template's phrases."""
    if key == LEARN_BACK:
        return [key]
    return [phrase(language, key) for language in LANGUAGES]
