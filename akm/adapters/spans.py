"""Where each value of a JSON, JSON5 or YAML document stands in its text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

_TOKEN = re.compile(
    r"""//[^\n]*+|/\*.*?\*/|\s++|(?P<token>"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[{}\[\],:]"""
    r"""|[^\s{}\[\],:/]++)""",
    re.DOTALL,
)


@dataclass
class Node:
    """For a member of a mapping, `start` is that of its key and `value_start` that of its value."""

    kind: Literal["mapping", "list", "scalar"]
    start: int
    value_start: int
    end: int
    flow: bool = True  # written with brackets, not with indentation
    key: str | None = None
    children: list["Node"] = field(default_factory=list)

    def child(self, key: str) -> "Node | None":
        return next((child for child in reversed(self.children) if child.key == key), None)


def json_spans(text: str) -> Node:
    """For text that is known to parse."""
    tokens = (match for match in _TOKEN.finditer(text) if match["token"] not in (None, ",", ":"))
    return _json_node(next(tokens), tokens)


def _json_node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    if first[0] not in ("{", "["):
        return Node("scalar", first.start(), first.start(), first.end())
    node = Node("mapping" if first[0] == "{" else "list", first.start(), first.start(), 0)
    while (token := next(tokens))[0] not in ("}", "]"):
        if node.kind == "list":
            node.children.append(_json_node(token, tokens))
        else:
            child = _json_node(next(tokens), tokens)
            child.key, child.start = token[0].strip("\"'"), token.start()
            node.children.append(child)
    node.end = token.end()
    return node


def yaml_spans(text: str) -> Node | None:
    """None for a document with nothing but comments."""
    import yaml

    root = yaml.compose(text, yaml.SafeLoader)  # the C loader's marks count bytes on some builds
    return _yaml_node(root) if root else None


def _yaml_node(source: Any) -> Node:
    start, end = source.start_mark.index, source.end_mark.index
    if source.id == "scalar":
        return Node("scalar", start, start, end)
    node = Node("mapping" if source.id == "mapping" else "list", start, start, end)
    node.flow = bool(source.flow_style)
    for entry in source.value:
        child = _yaml_node(entry if node.kind == "list" else entry[1])
        if node.kind == "mapping":
            child.key, child.start = str(entry[0].value), entry[0].start_mark.index
        node.children.append(child)
    if not node.flow:
        node.end = node.children[-1].end
    return node
