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
    """One value and its place in the text. A member of a mapping has its `start` at its key."""

    kind: Literal["mapping", "list", "scalar"]
    start: int
    value_start: int
    end: int
    flow: bool = True  # written with brackets, not with indentation
    key: str | None = None
    children: list["Node"] = field(default_factory=list)

    def child(self, key: str) -> "Node | None":
        """Finds the member with this key. Of several, the last one counts."""
        return next((child for child in reversed(self.children) if child.key == key), None)


def json_spans(text: str) -> Node:
    """Finds where each value stands in JSON or JSON5 that is known to parse."""
    tokens = (match for match in _TOKEN.finditer(text) if match["token"] not in (None, ",", ":"))
    return _json_node(next(tokens), tokens)


def _json_node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> Node:
    """Reads the value that begins at `first`, and takes its other tokens from `tokens`."""
    if first[0] not in ("{", "["):
        return Node("scalar", first.start(), first.start(), first.end())
    node = Node("list", first.start(), first.start(), 0)
    if first[0] == "{":
        node.kind = "mapping"
    token = next(tokens)
    while token[0] not in ("}", "]"):
        if node.kind == "list":
            child = _json_node(token, tokens)
        else:
            child = _json_node(next(tokens), tokens)
            child.key = token[0].strip("\"'")
            child.start = token.start()
        node.children.append(child)
        token = next(tokens)
    node.end = token.end()
    return node


def yaml_spans(text: str) -> Node | None:
    """Finds where each value stands in YAML. Returns None if it has nothing but comments."""
    import yaml

    root = yaml.compose(text, yaml.SafeLoader)  # the C loader's marks count bytes on some builds
    if root is None:
        return None
    return _yaml_node(root)


def _yaml_node(source: Any) -> Node:
    """Turns one of PyYAML's nodes, with all that is below it, into a `Node`."""
    start = source.start_mark.index
    end = source.end_mark.index
    if source.id == "scalar":
        return Node("scalar", start, start, end)
    node = Node("list", start, start, end, flow=bool(source.flow_style))
    if source.id == "mapping":
        node.kind = "mapping"
        for key, value in source.value:
            child = _yaml_node(value)
            child.key = str(key.value)
            child.start = key.start_mark.index
            node.children.append(child)
    else:
        node.children = [_yaml_node(element) for element in source.value]
    if not node.flow:
        node.end = node.children[-1].end
    return node
