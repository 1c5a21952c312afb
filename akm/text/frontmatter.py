"""A note's YAML header: read strictly as text, and edited one field at a time.

Scalars stay strings, so `no`, `1.10` and dates come back as they were typed. An edit touches the
lines of its own field and no others.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import yaml

Value: TypeAlias = "str | list[Value] | dict[str, Value] | None"

MAX_CHARACTERS = 100_000  # as written, and with every alias expanded
MAX_DEPTH = 20
MAX_VALUES = 20_000  # counted with every alias expanded

_OPENING = re.compile(r"(?:[ \t]*+(?:\r\n|\r|\n))*+---[ \t]*(?:\r\n|\r|\n)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\r|\n|\Z)")
_FIRST_FIELD = re.compile(r"(?:[ \t]*+(?:#.*+)?\n)*+[a-z][\w-]{0,40}+(?: [a-z]++)?:\s")
_KEY = re.compile(r"[\w ]{1,60}:\s")
_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_./-]*|\d{4}-\d\d-\d\d(?:T[\d:]{5,8}Z?)?")
_WORD = r"(?!null\b)\w[\w./-]*+(?: [\w./-]++)*+"
_SIMPLE_LINE = re.compile(
    rf'(\w{{1,40}}(?<!null)(?: \w{{1,40}})?): (?:"([^"\\]*+)"|\[({_WORD}(?:, {_WORD})*+)\]|({_WORD}))'
)
_TYPED_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_TRAILING_COMMENT = re.compile(r"""[^:]+:[ \t]*+(?:"[^"]*"|'[^']*'|[^"'#]*?)([ \t]++#.*)""")


class _InvalidError(Exception):
    def __init__(self, line: int, reason: str) -> None:
        self.line, self.reason = line, reason


@dataclass(frozen=True)
class Header:
    """`end` is the offset of the body, 0 with no header. Keys with no value are only in `lines`."""

    end: int = 0
    fields: dict[str, Value] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)
    problem: tuple[int, str] | None = None


def body_offset(text: str) -> int:
    """Where the text after the header starts; 0 with no header. Any line ends will do."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    return closing.end() if closing else 0


def without_header(text: str) -> str:
    return text[body_offset(text) :]


def opens_with_fields(text: str) -> bool:
    """Whether its first `---` is meant to start a header, and is not a rule above prose."""
    opening = _OPENING.match(text)
    return bool(opening and _FIRST_FIELD.match(text, opening.end()))


def foreign_fields(text: str) -> dict[str, object]:
    """The header of another program's file, typed as that program reads it. Empty if broken."""
    header = text[: body_offset(text)].strip()
    if not header or ("*" in header and "&" in header and read_header(text).problem):
        return {}  # aliases may expand without bound
    import frontmatter
    import yaml

    try:
        return frontmatter.parse(header.removesuffix("...") + "\n---")[0]
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}


def read_header(text: str) -> Header:
    if not (opening := _OPENING.match(text)):
        return Header()
    first = opening[0].count("\n") + 1
    if not (closing := _CLOSING.search(text, opening.end())):
        unclosed = (first - 1, "the header starts here and no `---` line ends it")
        return Header(problem=unclosed if _KEY.match(text, opening.end()) else None)
    try:
        source = text[opening.end() : closing.start()]
        fields, lines = parse_simple(source) or parse_yaml(source)
    except _InvalidError as error:
        return Header(closing.end(), problem=(first + error.line, error.reason))
    return Header(
        closing.end(),
        {key: value for key, value in fields.items() if value is not None},
        {key: first + line for key, line in lines.items()},
    )


def render(fields: Mapping[str, Value]) -> str:
    lines = (f"{key}: {_spell(value)}\n" for key, value in fields.items() if value is not None)
    return f"---\n{''.join(lines)}---\n"


def with_fields(text: str, fields: Mapping[str, Value]) -> str:
    """Set these fields, or remove them with None. The header must be readable, or absent."""
    header = read_header(text)
    if not header.end:
        return f"{render(fields)}\n{text}"
    lines = text[: header.end].removesuffix("\n").split("\n")
    top = min(header.lines.values(), default=len(lines)) - 1
    if lines[top].lstrip().startswith("{"):  # a flow mapping has no line per field
        return render({**header.fields, **fields}) + text[header.end :]
    indent = lines[top][: len(lines[top]) - len(lines[top].lstrip())]

    def spelled(key: str) -> list[str]:
        return [] if fields[key] is None else [f"{indent}{key}: {_spell(fields[key])}"]

    starts = [*(line - 1 for line in header.lines.values()), len(lines) - 1]
    lines[-1:-1] = [line for key in fields if key not in header.lines for line in spelled(key)]
    for key, start, end in reversed(list(zip(header.lines, starts, starts[1:], strict=False))):
        if key in fields:
            while end > start + 1 and lines[end - 1].lstrip()[:1] in ("", "#"):
                end -= 1
            comment = _TRAILING_COMMENT.fullmatch(lines[start][:2000])
            inner = [] if re.search("[|>][+-]?$", lines[start]) else lines[start + 1 : end]
            remarks = [indent + line.lstrip() for line in inner if line.lstrip().startswith("#")]
            lines[start:end] = remarks + [
                line + (comment[1] if comment else "") for line in spelled(key)
            ]
    return "\n".join(lines) + "\n" + text[header.end :]


def field_lines(header: str) -> list[str]:
    """A readable header cut into its fields, each with all its lines, and the lines between."""
    lines = header.removesuffix("\n").split("\n")
    starts = sorted({line - 1 for line in read_header(header).lines.values()} | {len(lines) - 1})
    for start, end in reversed(list(pairwise(starts))):
        while end > start + 1 and lines[end - 1].lstrip()[:1] in ("", "#"):
            end -= 1
        lines[start:end] = ["\n".join(lines[start:end])]
    return lines


def _spell(value: Value) -> str:
    """On one line, and quoted unless YAML is sure to read it as this text."""
    if isinstance(value, list):
        return f"[{', '.join(map(_spell, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_spell(k)}: {_spell(v)}" for k, v in value.items()) + "}"
    if value is None:
        return "null"
    if _PLAIN.fullmatch(value) and value.lower() not in _TYPED_WORDS:
        return value
    unsafe = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
    quoted = json.dumps(re.sub("[\ud800-\udfff]", "\ufffd", value), ensure_ascii=False)
    return re.sub(unsafe, lambda match: f"\\u{ord(match[0]):04x}", quoted)


def parse_simple(source: str) -> tuple[dict[str, Value], dict[str, int]] | None:
    """The usual header, a plain value to a line, at a tenth of the cost. None for any other.

    A property test holds this to what `parse_yaml` says.
    """
    fields: dict[str, Value] = {}
    for line in source.split("\n")[:-1] if len(source) < 5000 else [""]:
        match = _SIMPLE_LINE.fullmatch(line)
        if match is None or match[1] in fields or not line.isprintable():
            return None
        key, quoted, listed, plain = match.groups()
        fields[key] = [*listed.split(", ")] if listed else plain or quoted
    return fields, {key: number for number, key in enumerate(fields)}


def parse_yaml(source: str) -> tuple[dict[str, Value], dict[str, int]]:
    import yaml  # slow to import, and most headers never get here

    if len(source) > MAX_CHARACTERS:
        raise _InvalidError(0, f"the header is longer than {MAX_CHARACTERS:,} characters")
    # YAML takes these for line breaks, and editors do not.
    source = re.sub("[\x85\u2028\u2029\ud800-\udfff]", "\ufffd", source)
    reader = _Reader(yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    try:
        return reader.document(), reader.lines
    except yaml.MarkedYAMLError as error:
        scalar = "quoted" in (error.context or "") or "simple key" in (error.context or "")
        mark = (scalar and error.context_mark) or error.problem_mark
        reason = f"{error.problem} {error.context or ''}".strip()
        line = min(mark.line if mark else 0, source.count("\n") - 1)
        raise _InvalidError(line, f"{reason}; put the value in double quotes") from None
    except yaml.YAMLError:
        raise _InvalidError(0, "the header holds a control character; remove it") from None


class _Reader:
    """Builds values from the parser's events, within the limits above."""

    def __init__(self, events: Iterator["yaml.Event"]) -> None:
        self.events = events
        self.lines: dict[str, int] = {}
        self.anchors: dict[str, tuple[Value, int, int]] = {}  # with its values and characters
        self.count = self.characters = 0

    def document(self) -> dict[str, Value]:
        next(self.events)
        if type(next(self.events)).__name__ == "StreamEndEvent":
            return {}
        value = self.value(next(self.events), 0)
        for _ in self.events:  # a syntax error may still follow
            pass
        if not isinstance(value, dict):
            found = "a list" if isinstance(value, list) else "plain text"
            raise _InvalidError(0, f"the header is {found}; write it as `key: value` lines")
        return value

    def value(self, event: "yaml.Event", depth: int) -> Value:
        kind, count, characters = type(event).__name__, self.count, self.characters
        self.count += 1
        value: Value
        if kind == "ScalarEvent":
            scalar: yaml.ScalarEvent = event  # type: ignore[assignment]
            value = None if not scalar.style and scalar.value in ("", "~", "null") else scalar.value
            self.characters += len(scalar.value)
        elif kind == "AliasEvent":
            return self.alias(event)
        elif depth >= MAX_DEPTH:
            raise _InvalidError(_line(event), f"values are nested deeper than {MAX_DEPTH} levels")
        elif kind == "SequenceStartEvent":
            value = [self.value(child, depth + 1) for child in self.children()]
        else:
            value = self.mapping(depth)
        if anchor := getattr(event, "anchor", None):
            self.anchors[anchor] = value, self.count - count, self.characters - characters
        return value

    def alias(self, event: "yaml.Event") -> Value:
        anchor = getattr(event, "anchor", "")
        if anchor not in self.anchors:
            raise _InvalidError(_line(event), "`*` starts an alias; put the value in double quotes")
        value, count, characters = self.anchors[anchor]
        self.count += count
        self.characters += characters
        if self.count > MAX_VALUES or self.characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise _InvalidError(_line(event), f"aliases expand to over {limits}; write them out")
        return value

    def mapping(self, depth: int) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for event in self.children():
            key = str(self.value(event, depth + 1))
            if key in found:
                raise _InvalidError(_line(event), f"`{key}` is given twice; keep one")
            if not depth:
                self.lines[key] = _line(event)
            found[key] = self.value(next(self.events), depth + 1)
        return found

    def children(self) -> Iterator["yaml.Event"]:
        while not type(event := next(self.events)).__name__.endswith("EndEvent"):
            yield event


def _line(event: "yaml.Event") -> int:
    return int(event.start_mark.line) if event.start_mark else 0
