"""The links in an Obsidian canvas."""

import json
import re
from collections.abc import Callable

from akm.text import links
from akm.text.links import Link

# A canvas is JSON: a card holds a `file` by its path, or Markdown `text`.
_CARD = re.compile(r'(?P<lead>"(?P<key>file|text)"\s*:\s*)(?P<value>"(?:[^"\\]++|\\.)*+")')


def is_canvas(path: str) -> bool:
    return path.lower().endswith(".canvas")


def links_in(text: str) -> list[Link]:
    """Finds the files that a canvas shows as cards, and the links in its text cards."""
    found = []
    for card in _CARD.finditer(text):
        if card["key"] == "text":
            found += links.links_in(_value_of(card))
        else:
            found.append(_link_to_file(_value_of(card)))
    return found


def retarget(
    text: str, new_target: Callable[[Link], str | None], keep_wording: Callable[[Link], bool]
) -> str:
    """Gives a canvas's links new targets, as `links.retarget` does. Every other byte stays."""

    def retargeted(card: re.Match[str]) -> str:
        old = _value_of(card)
        if card["key"] == "text":
            new = links.retarget(old, new_target, keep_wording)
        else:
            new = new_target(_link_to_file(old)) or old
        if new == old:
            return card[0]
        return card["lead"] + json.dumps(new, ensure_ascii=False)

    return _CARD.sub(retargeted, text)


def _link_to_file(path: str) -> Link:
    """Builds the link for a canvas card that shows this file. It has no position in a text."""
    return Link(path, anchor="", line=0, start=0, end=0, wiki=False, is_card=True)


def _value_of(card: re.Match[str]) -> str:
    """Returns the path or the text that a card holds, or "" if it is not valid JSON."""
    try:
        return str(json.loads(card["value"]))
    except ValueError:
        return ""
