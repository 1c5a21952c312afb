"""A note's YAML header: read strictly as text, and edited one field at a time.

An edit touches the lines of its own field and no others.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from akm.text.header_values import InvalidHeaderError, parse_simple, parse_yaml, spell
from akm.text.header_values import Value as Value

_OPENING = re.compile(r"(?:[ \t]*+(?:\r\n|\r|\n))*+---[ \t]*(?:\r\n|\r|\n)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|\Z)")
_FIRST_FIELD = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+[a-z][\w-]{0,40}+(?: [a-z]++)?:\s")
_KEY = re.compile(r"[\w ]{1,60}:\s")
_STARTS_TEXT_BLOCK = "[|>][+-]?$"
_LONGEST_LINE_WITH_COMMENT = 2000
_TRAILING_COMMENT = re.compile(r"""[^:]+:[ \t]*+(?:"[^"]*"|'[^']*'|[^"'#]*?)([ \t]++#.*)""")


@dataclass(frozen=True)
class Header:
    """What was read from a note's header."""

    end: int = 0  # the offset of the body, which is 0 with no header
    fields: dict[str, Value] = field(default_factory=dict)  # without the keys that have no value
    lines: dict[str, int] = field(default_factory=dict)  # of every key, counted from 1
    problem: tuple[int, str] | None = None  # the line at which it cannot be read, and why


def body_offset(text: str) -> int:
    """Returns where the text after the header starts, or 0 with no header. Any line ends will do."""
    opening = _OPENING.match(text)
    if opening is None:
        return 0
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        return 0
    return closing.end()


def without_header(text: str) -> str:
    """Gives the text that follows a note's YAML header, or all of it if there is no header."""
    return text[body_offset(text) :]


def opens_with_fields(text: str) -> bool:
    """Tells whether a text's first `---` is meant to start a header, and is not a rule above prose."""
    opening = _OPENING.match(text)
    return opening is not None and _FIRST_FIELD.match(text, opening.end()) is not None


def foreign_fields(text: str) -> dict[str, object]:
    """Reads the header of another program's file, with YAML's types. A broken one has no fields."""
    header = text[: body_offset(text)].strip()
    if not header:
        return {}
    may_have_aliases = "*" in header and "&" in header
    if may_have_aliases and read_header(text).problem:
        return {}  # aliases may expand without bound
    import frontmatter
    import yaml

    try:
        return frontmatter.parse(header.removesuffix("...") + "\n---")[0]
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}


def read_header(text: str) -> Header:
    """Reads a note's header. It never raises: a header that cannot be read has a `problem`."""
    opening = _OPENING.match(text)
    if opening is None:
        return Header()
    first_line = opening[0].count("\n") + 1
    closing = _CLOSING.search(text, opening.end())
    if closing is None:
        if not _KEY.match(text, opening.end()):
            return Header()
        return Header(problem=(first_line - 1, "the header starts here and no `---` line ends it"))
    source = text[opening.end() : closing.start()]
    try:
        fields, lines = parse_simple(source) or parse_yaml(source)
    except InvalidHeaderError as error:
        return Header(closing.end(), problem=(first_line + error.line, error.reason))
    return Header(
        closing.end(),
        {key: value for key, value in fields.items() if value is not None},
        {key: first_line + line for key, line in lines.items()},
    )


def render(fields: Mapping[str, Value]) -> str:
    """Writes a whole header with these fields. A field whose value is None is left out."""
    lines = [f"{key}: {spell(value)}\n" for key, value in fields.items() if value is not None]
    return f"---\n{''.join(lines)}---\n"


def with_fields(text: str, fields: Mapping[str, Value]) -> str:
    """Sets these fields of a note, or removes them with None. The header must be readable, or absent."""
    header = read_header(text)
    if not header.end:
        return f"{render(fields)}\n{text}"
    body = text[header.end :]
    lines = text[: header.end].removesuffix("\n").split("\n")
    top_line = lines[min(header.lines.values(), default=len(lines)) - 1]
    if top_line.lstrip().startswith("{"):  # a flow mapping has no line per field
        return render({**header.fields, **fields}) + body
    indent = top_line.removesuffix(top_line.lstrip())

    starts = [line - 1 for line in header.lines.values()]
    places = dict(zip(header.lines, pairwise([*starts, len(lines) - 1]), strict=True))
    for key, value in fields.items():
        if key not in places and value is not None:
            lines.insert(-1, f"{indent}{key}: {spell(value)}")
    # The last field is edited first, so that the places of the others hold.
    for key, (start, next_start) in reversed(places.items()):
        if key in fields:
            end = _end_of_field(lines, start, next_start)
            lines[start:end] = _rewritten_field(lines[start:end], indent, key, fields[key])
    return "\n".join(lines) + "\n" + body


def field_lines(header: str) -> list[str]:
    """Cuts a readable header into its lines, but keeps all the lines of a field in one piece."""
    lines = header.removesuffix("\n").split("\n")
    starts = {line - 1 for line in read_header(header).lines.values()}
    starts.add(len(lines) - 1)
    for start, next_start in reversed(list(pairwise(sorted(starts)))):
        end = _end_of_field(lines, start, next_start)
        lines[start:end] = ["\n".join(lines[start:end])]
    return lines


def _end_of_field(lines: list[str], start: int, next_start: int) -> int:
    """Returns the index after a field's last line. Comments and blank lines below it do not count."""
    end = next_start
    while end > start + 1 and lines[end - 1].lstrip()[:1] in ("", "#"):
        end -= 1
    return end


def _rewritten_field(old_lines: list[str], indent: str, key: str, value: Value) -> list[str]:
    """Returns the lines that give a field a new value, with the comments of its old lines."""
    new_lines = []
    if old_lines and not re.search(_STARTS_TEXT_BLOCK, old_lines[0]):  # there, `#` is text
        for line in old_lines[1:]:
            if line.lstrip().startswith("#"):
                new_lines.append(indent + line.lstrip())
    if value is None:
        return new_lines
    line = f"{indent}{key}: {spell(value)}"
    if old_lines:
        comment = _TRAILING_COMMENT.fullmatch(old_lines[0][:_LONGEST_LINE_WITH_COMMENT])
        if comment:
            line += comment[1]
    return [*new_lines, line]
