"""Adding a setting to the text of a config file, and removing it, with every other byte kept."""

import json
import re
from collections.abc import Callable
from functools import partial, reduce
from operator import getitem
from typing import Any

from akm.adapters.spans import Node, json_spans, yaml_spans
from akm.runtimes.configs import Place, Setting, Syntax


def ways_to_add(text: str, setting: Setting) -> list[Callable[[], str]]:
    """The caller takes the first whose result parses as it should: layouts differ."""
    if setting.syntax == "toml":
        return [partial(_toml_with, text, setting, inline=inline) for inline in (False, True)]
    return [partial(_with, text, setting)]


def spelled(setting: Setting) -> str:
    """Its value, as a person would paste it into that file."""
    if setting.syntax == "toml" and setting.is_entry:
        return str(_inline(setting.value).as_string())
    return str(setting.value) if setting.syntax == "text" else _dump(setting.value)


def _with(text: str, setting: Setting) -> str:
    value = [setting.value] if setting.element else setting.value
    is_yaml = setting.syntax == "yaml"
    node = yaml_spans(text) if is_yaml else json_spans(text) if text.strip() else None
    keys = list(setting.keys)
    if node is None and not is_yaml:
        return _dump(_nested(keys, value), "  ") + "\n"
    if node is None:
        return _ended(text) + f"{keys[0]}: {_dump(_nested(keys[1:], value))}\n"
    while keys and (child := node.child(keys[0])):
        node, keys = child, keys[1:]
    if node.kind == "scalar":  # a key with no value
        written = _dump(_nested(keys, value))
        gap = " " if node.value_start == node.end else ""
        return text[: node.value_start] + gap + written + text[node.end :]
    key, inner = (keys[0], _nested(keys[1:], value)) if keys else (None, setting.value)
    return _in_brackets(text, node, key, inner) if node.flow else _indented(text, node, key, inner)


def without_value(text: str, syntax: Syntax, place: Place) -> str:
    if syntax == "toml":
        import tomlkit

        document: Any = tomlkit.parse(text)
        del reduce(getitem, place[:-1], document)[place[-1]]
        return tomlkit.dumps(document)
    parent = node = yaml_spans(text) if syntax == "yaml" else json_spans(text)
    for step in place:
        parent = node
        node = node and (node.children[step] if isinstance(step, int) else node.child(step))
    return _cut(text, parent, node) if parent and node else text


def _in_brackets(text: str, node: Node, key: str | None, value: Any) -> str:
    label = f"{_dump(key)}: " if key else ""
    if not node.children:
        return text[: node.value_start + 1] + label + _dump(value) + text[node.value_start + 1 :]
    last = node.children[-1]
    indent = text[text.rfind("\n", 0, last.start) + 1 : last.start]
    if indent.strip() or last.start == 0:
        return f"{text[: last.end]}, {label}{_dump(value)}{text[last.end :]}"
    step = re.search(r"\n([ \t]+)\S", text)
    written = (label + _dump(value, step[1] if step else None)).replace("\n", f"\n{indent}")
    return f"{text[: last.end]},\n{indent}{written}{text[last.end :]}"


def _indented(text: str, node: Node, key: str | None, value: Any) -> str:
    """A line of its own before the first child: the end of a YAML block is hard to tell."""
    first = node.children[0].start if key else text.rfind("-", 0, node.children[0].start)
    start = text.rfind("\n", 0, first) + 1
    line = f"{key}: {_dump(value)}\n" if key else f"- {_dump(value)}\n"
    if first == start and key:
        return _ended(text) + line
    return text[:start] + " " * (first - start) + line + text[start:]


def _cut(text: str, parent: Node, node: Node) -> str:
    place = parent.children.index(node)
    if not parent.flow:
        start = text.rfind("\n", 0, node.start) + 1
        end = text.find("\n", node.end - 1) + 1 or len(text)
        return text[:start] + text[end:]
    if place and (comma := re.match(r"\s*,", text[parent.children[place - 1].end : node.start])):
        between = parent.children[place - 1].end
        return text[:between] + text[between + comma.end() : node.start].rstrip() + text[node.end :]
    after = re.match(r"\s*,\s*", text[node.end :])
    return text[: node.start] + text[node.end + (after.end() if after else 0) :]


def _toml_with(text: str, setting: Setting, *, inline: bool) -> str:
    """A table that is missing becomes a section at the end, or else an `inline` value."""
    import tomlkit

    document: Any = tomlkit.parse(text)
    table, keys = document, list(setting.keys)
    while len(keys) > 1 and keys[0] in table:
        table = table[keys.pop(0)]
    value = [setting.value] if setting.element else setting.value
    if not inline and (len(keys) > 1 or setting.is_entry):
        section = tomlkit.dumps(_nested(setting.keys, value))
        return f"{_ended(text)}\n{section}" if text else section
    if setting.element and len(keys) == 1 and keys[0] in table:
        table[keys[0]].append(setting.value)
    else:
        table[keys[0]] = _inline(_nested(keys[1:], value))
    return tomlkit.dumps(document)


def _inline(value: Any) -> Any:
    import tomlkit

    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def _nested(keys: list[str], value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value}
    return value


def _dump(value: Any, indent: str | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _ended(text: str) -> str:
    return text.removesuffix("\n") + "\n" if text else ""
