"""Finds the secrets in a table, in a column whose head is a label such as "Password"."""

import re
from collections.abc import Iterator

from akm.secrets.cards import CODE_KIND, CODE_LABEL
from akm.secrets.label_words import KEY_WORDS, PASSWORD_LABEL, PUBLIC, LabelledText
from akm.secrets.values import CREDENTIAL, PASSWORD, Found, is_key, is_password
from akm.secrets.words import is_chosen_word

# Each matches a table's head, and then its rows.
_MARKDOWN_TABLE = r"(?m)^([^|\n]*+\|.*+)\n(?=.*\|)[ >:|-]++\n((?:[^|\n]*+\|.*+\n?)++)"
_CSV_TABLE = r'(?m)^((?:"?\w{1,30}"?,)++"?\w{1,30}"?)\n((?:[^,\n]*+,.*+\n?)++)'
_LONGEST_HEAD = 40


def secrets_in_columns(passage: LabelledText) -> Iterator[Found]:
    """Finds the secrets in the labelled columns of Markdown tables and of comma-separated rows."""
    # The patterns are slow, so each runs only on a text that has its signs.
    if "|" in passage.text and "--" in passage.text:
        yield from _in_tables(passage, _MARKDOWN_TABLE, "|")
    if "password" in passage.lower and "," in passage.text:
        yield from _in_tables(passage, _CSV_TABLE, ",")


def _in_tables(passage: LabelledText, shape: str, separator: str) -> Iterator[Found]:
    """Yields the secrets under a telling column head, in each table that `shape` matches."""
    for table in re.finditer(shape, passage.lower):
        kinds = [_column_kind(head) for head in table[1].split(separator)]
        if not any(kinds):
            continue
        offset = table.start(2)
        for row in passage.text[offset : table.end(2)].split("\n"):
            yield from _in_cells(row.split(separator), kinds, offset)
            offset += len(row) + 1


def _column_kind(head: str) -> str:
    """Returns the kind of secret that a column with this head holds, or "" for none."""
    head = head.strip(' *`":')[-_LONGEST_HEAD:]
    if head not in ("pass", "pin") and re.search(f"(?:{PASSWORD_LABEL})$", head):
        return PASSWORD
    if head.endswith(KEY_WORDS) and not re.search(PUBLIC, head):
        return CREDENTIAL
    if re.fullmatch(CODE_LABEL, head):
        return CODE_KIND
    return ""


def _in_cells(cells: list[str], kinds: list[str], offset: int) -> Iterator[Found]:
    """Finds the cells of a row that hold their column's kind of secret. The row starts at `offset`."""
    for cell, kind in zip(cells, kinds, strict=False):
        value = cell.strip(' `*"')
        if kind and _is_of_kind(value, kind):
            start = offset + cell.index(value)
            yield start, start + len(value), kind
        offset += len(cell) + 1


def _is_of_kind(value: str, kind: str) -> bool:
    """Tells whether a cell's value looks like a real secret of this kind."""
    if kind == CODE_KIND:
        return re.fullmatch(r"\d{3,4}", value) is not None
    is_one_word = re.fullmatch("[!-~]{4,400}", value) is not None
    if kind == CREDENTIAL:
        return is_one_word and is_key(value)
    return (is_one_word and is_password(value)) or is_chosen_word(value)
