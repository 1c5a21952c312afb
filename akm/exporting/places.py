"""The path that each file of the vault has in a bundle."""

import posixpath
import re
from urllib.parse import quote

from akm.text.decoding import fold

NEWEST_VERSION = "0.2"
FIRST_VERSION = "0.1"

_NEEDS_AN_ESCAPE = r"""[\s()<>%#?"'\[\]]"""


def places_in_bundle(paths: list[str], version: str) -> dict[str, str]:
    """Gives each path of the vault a place of its own in the bundle, which is mostly the same path."""
    places = {}
    taken = set(map(fold, paths))
    for path in paths:
        place = usual_place(path, version)
        while place != path and fold(place) in taken:
            stem, suffix = posixpath.splitext(place)
            place = f"{stem}-2{suffix}"
        places[path] = place
        taken.add(fold(place))
    return places


def usual_place(path: str, version: str) -> str:
    """Returns the place that a file gets in a bundle, unless another file has that already.

    A bundle reserves `index.md` and `log.md`. After the first version, no name needs an escape,
    because not every reader undoes one.
    """
    place = re.sub(r"(?i)/(index|log)\.md$", r"/\1-note.md", path)
    if version == FIRST_VERSION:
        return place
    return re.sub(f"{_NEEDS_AN_ESCAPE}+", "-", place)


def escaped(path: str) -> str:
    """Spells a path as the target of a Markdown link. Hangul stays as it is."""
    return re.sub(_NEEDS_AN_ESCAPE, lambda match: quote(match[0]), path)
