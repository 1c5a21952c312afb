"""The bullets of a cumulative note. Each that akm adds ends in a block id, `^id`."""

import re
import textwrap
from dataclasses import dataclass
from itertools import islice

from akm.text import markdown
from akm.text.commonmark import parse
from akm.text.frontmatter import body_offset
from akm.text.remark import NO_REMARK, REMARK, Remark, without_remarks
from akm.text.similarity import body_key

_BLOCK_ID = re.compile(r"\s\^([A-Za-z0-9-]{1,64})[ \t]*\Z")


@dataclass(frozen=True)
class Item:
    """`text` is without the bullet, the indentation, the remark and the id."""

    text: str
    id: str | None
    line: int
    last_line: int
    remark: Remark = NO_REMARK


def items_in(body: str, first_line: int = 1) -> list[Item]:
    found = []
    for block in markdown.blocks(body, first_line):
        if bullet := markdown.BULLET.match(block.text):
            text = block.text[bullet.end() :].replace("\n  ", "\n")
            tail = _BLOCK_ID.search(text, max(0, len(text) - 200))
            if not tail and "^" in text and (child := re.search(r"\n[ \t]*[-*+] ", text)):
                tail = _BLOCK_ID.search(
                    text, 0, child.start()
                )  # someone added sub-bullets below it
            text = text[: tail.start()] + text[tail.end() :] if tail else text
            item_id = tail[1] if tail else None
            remark = _remark_in(text)
            found.append(Item(without_remarks(text), item_id, block.line, block.last_line, remark))
    return found


def _remark_in(text: str) -> Remark:
    """The last remark counts, because one inside the saved text may have been put there to deceive."""
    remarks = list(REMARK.finditer(text)) if "<!-- " in text else []
    return Remark.of(remarks[-1]) if remarks else NO_REMARK


def new_id(text: str, taken: str) -> str:
    """Drawn from the text, so that two machines give the same item the same id."""
    key = body_key(text)
    while f"^{key[:6]}" in taken:
        key = body_key(key)
    return key[:6]


def is_made_by_akm(item_id: str | None) -> bool:
    """Whether an item's id is of the kind that akm gives. Any other was written by hand."""
    return re.fullmatch("[0-9a-f]{6}", item_id or "") is not None


def with_item(
    note_text: str, text: str, item_id: str, below: int | None = None, remark: Remark = NO_REMARK
) -> str:
    """The note with one more item, below that line or at its end."""
    lines, tail = note_text.split("\n"), f"{remark} ^{item_id}".lstrip()
    if below is None or not "".join(lines[below:]).strip():
        return _with_last_item(note_text, text, tail)
    rest = "\n".join(lines[below:])
    gap = "" if rest.startswith(("\n", "- ")) else "\n"
    return _with_last_item("\n".join([*lines[:below], ""]), text, tail) + gap + rest


def neutral_end(note_text: str) -> int | None:
    """The last line below which a new item stands under no section and no lead-in.

    Under a `## Never do` that someone added, it would say the opposite. None where that is the end.
    """
    start = body_offset(note_text)
    body, first = note_text[start:], markdown.line_at(note_text, start)
    titles = [section for section in markdown.sections(body, first) if section.headings]
    below_title = titles[bool(titles) and titles[0].text.startswith("# ") :]
    lead_ins = (block.lead_in.line for block in markdown.blocks(body, first) if block.lead_in)
    stops = [*(section.line for section in below_title[:1]), *islice(lead_ins, 1)]
    if not stops:
        return None
    return len("\n".join(note_text.split("\n")[: min(stops) - 1]).rstrip().splitlines())


def _with_last_item(note_text: str, text: str, tail: str) -> str:
    text = textwrap.dedent(text).strip()  # blanks after the bullet would shift its other lines out
    if text.startswith(("- ", "* ")) and len(list(markdown.blocks(text))) == 1:
        text = text[2:].replace("\n  ", "\n")
    lines = markdown.with_fence_closed(text).split("\n")
    if markdown.fenced(lines)[-1]:
        lines.append(tail)
    else:
        lines[-1] += f" {tail}"
    if re.fullmatch(r"[- \t]+", lines[0]):  # after the bullet, these would make a rule
        lines.insert(0, "")
    item = "- " + "\n".join([lines[0], *(f"  {line}" if line else "" for line in lines[1:])])

    start = body_offset(note_text)
    body = markdown.with_html_closed(
        markdown.with_fence_closed(note_text[start:].removesuffix("\n"))
    )
    before = note_text[:start] + body if body or start == 0 else note_text.removesuffix("\n")
    last = before.rpartition("\n")[2]
    in_list = last.startswith(("- ", "  ")) and (
        _BLOCK_ID.search(last[-200:]) or _ends_in_a_list(body)
    )
    return f"{before}\n{item}\n" if in_list or not last.strip() else f"{before}\n\n{item}\n"


def _ends_in_a_list(body: str) -> bool:
    return [block.kind for block in parse(body).blocks[-1:]] == ["item"]


def without_item(note_text: str, item: Item) -> str:
    return markdown.replace_lines(note_text, item.line, item.last_line, [])


def with_remark(note_text: str, item: Item, remark: Remark) -> str:
    """The item must have an id. Its own words stay as they are."""
    old = without_remarks("\n".join(note_text.split("\n")[item.line - 1 : item.last_line]))
    before, mark, after = old.rpartition(f"^{item.id}")
    before += "" if before[-1:].isspace() else " "
    return markdown.replace_lines(
        note_text, item.line, item.last_line, [f"{before}{remark} {mark}{after}"]
    )
