"""The `index.md` that each folder of a bundle has."""

import posixpath

from akm.exporting.places import escaped
from akm.text import gist
from akm.text.frontmatter import render
from akm.vault.note import Note


def indexes_for(notes: dict[str, Note], version: str) -> dict[str, str]:
    """Returns the text of each index, by its place. `notes` are by their places too."""
    texts = {}
    for folder, lines in _lines_by_folder(notes).items():
        text = f"# {folder or 'Knowledge bundle'}\n\n"
        text += "".join(f"{line}\n" for line in lines.values())
        if not folder:
            text = f"{render({'okf_version': version})}\n{text}"
        texts[posixpath.join(folder, "index.md")] = text
    return texts


def _lines_by_folder(notes: dict[str, Note]) -> dict[str, dict[str, str]]:
    """Gives each folder a line for each note and each folder in it, by that one's name."""
    lines: dict[str, dict[str, str]] = {"": {}}
    for place, note in sorted(notes.items()):
        folder, name = posixpath.split(place)
        link = f"[{gist.plain(note.title)}]({escaped(name)})"
        lines.setdefault(folder, {})[name] = f"* {link} - {gist.plain(note.description)}"
        while folder:
            folder, name = posixpath.split(folder)
            lines.setdefault(folder, {})[name] = f"* [{name}]({escaped(name)}/)"
    return lines
