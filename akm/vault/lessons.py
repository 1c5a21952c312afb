"""What a session is told of a failure: what to do, and what went wrong."""

from akm.text import gist
from akm.text.one_line import one_line
from akm.text.prevention import prevention_in, stands_alone
from akm.vault.note import Note
from akm.vault.settings import LANGUAGES
from akm.vault.template import phrase


def prevention_of(note: Note) -> str:
    """Finds what a failure's note says to do: in its section on that, or else in its last words."""
    unknown = [phrase(language, "unknown") for language in LANGUAGES]
    for language in LANGUAGES:
        stated = _section(note, phrase(language, "prevention"))
        if stated and stated not in unknown:
            return stated
    return prevention_in(_symptom(note))


def failure_line(note: Note) -> str:
    """Words the pin of a failure. It says what to do, where the note does."""
    if not prevention_of(note):
        return note.description
    _, summary = told_of_failure(note)
    return summary


def told_of_failure(note: Note) -> tuple[str, str]:
    """Words a failure twice: in full for recall, and in short for the brief."""
    symptom = _symptom(note)
    prevention = prevention_of(note)
    if not prevention:
        return one_line(symptom), f"Went wrong before: {gist.description(symptom)}"
    if prevention in gist.plain(symptom):
        told = one_line(symptom)
    else:
        told = f"{gist.description(symptom)} → {prevention}"
    if stands_alone(prevention) or gist.title(symptom).rstrip(".") in prevention:
        return told, prevention
    return told, f"{prevention} ({gist.title(symptom)})"


def _symptom(note: Note) -> str:
    """Finds the account of what went wrong: the section of that name, or else the whole body."""
    for language in LANGUAGES:
        text = _section(note, phrase(language, "symptom"))
        if text:
            return text
    return note.body


def _section(note: Note, title: str) -> str:
    """Gives the text under a heading without its Markdown. It is empty where there is no such heading."""
    if title.lower() not in note.body.lower():
        return ""
    found = note.section(title)
    if found is None:
        return ""
    heading_line, last_line = found
    return gist.plain("\n".join(note.text.split("\n")[heading_line:last_line]))
