"""The links in an Obsidian canvas."""

import json
import re
from collections.abc import Callable
from contextlib import suppress

from akm.text import links
from akm.text.links import Link

# A canvas is JSON: a card holds a `file` by its path, or Markdown `text`.
_CARD = re.compile(r'("(file|text)"\s*:\s*)("(?:[^"\\]++|\\.)*+")')


def is_canvas(path: str) -> bool:
    return path.lower().endswith(".canvas")


def links_in(text: str) -> list[Link]:
    cards = ((match[2], _value(match)) for match in _CARD.finditer(text))
    return [
        k
        for key, value in cards
        for k in (links.links_in(value) if key == "text" else [_card(value)])
    ]


def retarget(
    text: str, new_target: Callable[[Link], str | None], keep_wording: Callable[[Link], bool]
) -> str:
    """As `links.retarget`. Every other byte stays."""

    def changed(match: re.Match[str]) -> str:
        old = _value(match)
        new = (
            links.retarget(old, new_target, keep_wording)
            if match[2] == "text"
            else new_target(_card(old)) or old
        )
        return match[0] if new == old else match[1] + json.dumps(new, ensure_ascii=False)

    return _CARD.sub(changed, text)


def _card(path: str) -> Link:
    return Link(path, "", 0, 0, 0, wiki=False, is_card=True)


def _value(match: re.Match[str]) -> str:
    with suppress(ValueError):
        return str(json.loads(match[3]))
    return ""
