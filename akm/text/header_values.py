"""The YAML inside a header: reading it into plain values, and spelling a value on one line.

Scalars stay strings, so `no`, `1.10` and dates come back as they were typed.
"""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, cast

from akm.text.decoding import printable

if TYPE_CHECKING:
    import yaml

Value: TypeAlias = "str | list[Value] | dict[str, Value] | None"
# The fields of a header, and the line on which each starts, counted from 0.
FieldsAndLines: TypeAlias = tuple[dict[str, Value], dict[str, int]]

MAX_CHARACTERS = 100_000  # as written, and with every alias expanded
MAX_DEPTH = 20
MAX_VALUES = 20_000  # counted with every alias expanded

_MAX_SIMPLE_CHARACTERS = 5000
_WORD = r"(?!null\b)\w[\w./-]*+(?: [\w./-]++)*+"
_SIMPLE_LINE = re.compile(
    r"(\w{1,40}(?<!null)(?: \w{1,40})?): "  # the key, and then a value in one of three forms
    rf'(?:"([^"\\]*+)"|\[({_WORD}(?:, {_WORD})*+)\]|({_WORD}))'
)
_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z][A-Za-z0-9_./-]*|\d{4}-\d\d-\d\d(?:T[\d:]{5,8}Z?)?")
_TYPED_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
_NEEDS_ESCAPE = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"


class InvalidHeaderError(Exception):
    """A header cannot be read. `line` counts from 0, at the line after the opening `---`."""

    def __init__(self, line: int, reason: str) -> None:
        self.line = line
        self.reason = reason


def spell(value: Value) -> str:
    """Writes a value as YAML on one line, in quotes unless YAML is sure to read it as this text."""
    if isinstance(value, list):
        return "[" + ", ".join(map(spell, value)) + "]"
    if isinstance(value, dict):
        pairs = [f"{spell(key)}: {spell(inner)}" for key, inner in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if value is None:
        return "null"
    if _NEEDS_NO_QUOTES.fullmatch(value) and value.lower() not in _TYPED_WORDS:
        return value
    quoted = json.dumps(printable(value), ensure_ascii=False)
    return re.sub(_NEEDS_ESCAPE, lambda match: f"\\u{ord(match[0]):04x}", quoted)


def parse_simple(source: str) -> FieldsAndLines | None:
    """Reads the usual header, which has one plain value to a line. Returns None for any other.

    This quick path costs a tenth of `parse_yaml`, and a property test holds the two together.
    """
    if len(source) >= _MAX_SIMPLE_CHARACTERS:
        return None
    fields: dict[str, Value] = {}
    for line in source.split("\n")[:-1]:
        match = _SIMPLE_LINE.fullmatch(line)
        if match is None or not line.isprintable():
            return None
        key, quoted, listed, plain = match.groups()
        if key in fields:
            return None
        if listed:
            fields[key] = [*listed.split(", ")]
        else:
            fields[key] = plain or quoted
    return fields, {key: number for number, key in enumerate(fields)}


def parse_yaml(source: str) -> FieldsAndLines:
    """Reads any header with the YAML parser. Raises InvalidHeaderError if it is broken or too large."""
    import yaml  # slow to import, and most headers never get here

    if len(source) > MAX_CHARACTERS:
        raise InvalidHeaderError(0, f"the header is longer than {MAX_CHARACTERS:,} characters")
    # YAML takes these for line breaks, and editors do not.
    source = re.sub("[\x85\u2028\u2029\ud800-\udfff]", "\ufffd", source)
    reader = _Reader(yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    try:
        return reader.document(), reader.lines
    except yaml.MarkedYAMLError as error:
        line = min(_line_of_error(error), source.count("\n") - 1)
        reason = f"{error.problem} {error.context or ''}".strip()
        raise InvalidHeaderError(line, f"{reason}; put the value in double quotes") from None
    except yaml.YAMLError:
        raise InvalidHeaderError(0, "the header holds a control character; remove it") from None


class _Anchored(NamedTuple):
    """A value that an alias may repeat, with how many values and characters it holds."""

    value: Value
    values: int
    characters: int


class _Reader:
    """Builds values from the parser's events, within the limits above."""

    def __init__(self, events: Iterator["yaml.Event"]) -> None:
        self.lines: dict[str, int] = {}
        self._events = events
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._characters = 0

    def document(self) -> dict[str, Value]:
        """Reads all the events, and returns the header's fields."""
        next(self._events)  # the start of the stream
        if type(next(self._events)).__name__ == "StreamEndEvent":
            return {}
        value = self._value(next(self._events), depth=0)
        for _ in self._events:  # a syntax error may still follow
            pass
        if isinstance(value, dict):
            return value
        if isinstance(value, list):
            raise InvalidHeaderError(0, "the header is a list; write it as `key: value` lines")
        raise InvalidHeaderError(0, "the header is plain text; write it as `key: value` lines")

    def _value(self, event: "yaml.Event", depth: int) -> Value:
        """Reads the value that starts with this event, and keeps it if it has an anchor."""
        kind = type(event).__name__
        values_before = self._values
        characters_before = self._characters
        self._values += 1
        value: Value
        if kind == "ScalarEvent":
            value = self._scalar(cast("yaml.ScalarEvent", event))
        elif kind == "AliasEvent":
            return self._alias(event)
        elif depth >= MAX_DEPTH:
            reason = f"values are nested deeper than {MAX_DEPTH} levels"
            raise InvalidHeaderError(_line_of(event), reason)
        elif kind == "SequenceStartEvent":
            value = [self._value(child, depth + 1) for child in self._children()]
        else:
            value = self._mapping(depth)
        anchor = getattr(event, "anchor", None)
        if anchor:
            values = self._values - values_before
            self._anchors[anchor] = _Anchored(value, values, self._characters - characters_before)
        return value

    def _scalar(self, event: "yaml.ScalarEvent") -> Value:
        """Reads a single value as text, or an unquoted null as None, and counts its length."""
        self._characters += len(event.value)
        if not event.style and event.value in ("", "~", "null"):
            return None
        return str(event.value)

    def _alias(self, event: "yaml.Event") -> Value:
        """Returns the value that an alias repeats, and counts it against the limits again."""
        anchored = self._anchors.get(getattr(event, "anchor", ""))
        if anchored is None:
            reason = "`*` starts an alias; put the value in double quotes"
            raise InvalidHeaderError(_line_of(event), reason)
        self._values += anchored.values
        self._characters += anchored.characters
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            reason = f"aliases expand to over {limits}; write them out"
            raise InvalidHeaderError(_line_of(event), reason)
        return anchored.value

    def _mapping(self, depth: int) -> dict[str, Value]:
        """Reads `key: value` pairs, refuses a repeated key, and notes each top-level key's line."""
        found: dict[str, Value] = {}
        for event in self._children():
            key = str(self._value(event, depth + 1))
            if key in found:
                raise InvalidHeaderError(_line_of(event), f"`{key}` is given twice; keep one")
            if depth == 0:
                self.lines[key] = _line_of(event)
            found[key] = self._value(next(self._events), depth + 1)
        return found

    def _children(self) -> Iterator["yaml.Event"]:
        """Yields the events up to the end of the list or mapping that is being read."""
        for event in self._events:
            if type(event).__name__.endswith("EndEvent"):
                return
            yield event


def _line_of(event: "yaml.Event") -> int:
    """Gives the line of the YAML on which a parser's event starts, counted from 0."""
    if event.start_mark is None:
        return 0
    return int(event.start_mark.line)


def _line_of_error(error: "yaml.MarkedYAMLError") -> int:
    """Returns the line to blame. For an open quote or key, that is where it starts."""
    context = error.context or ""
    if error.context_mark and ("quoted" in context or "simple key" in context):
        return int(error.context_mark.line)
    if error.problem_mark:
        return int(error.problem_mark.line)
    return 0
