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
    """Lists edits that may add a setting. The caller takes the first whose result parses rightly."""
    if setting.syntax == "toml":
        return [partial(_toml_with, text, setting, inline=inline) for inline in (False, True)]
    return [partial(_json_or_yaml_with, text, setting)]


def spelled(setting: Setting) -> str:
    """Spells a setting's value as a person would paste it into its file."""
    if setting.syntax == "toml" and setting.is_entry:
        return str(_inline(setting.value).as_string())
    if setting.syntax == "text":
        return str(setting.value)
    return _dump(setting.value)


def without_value(text: str, syntax: Syntax, place: Place) -> str:
    """Returns a config file's text without the value at one place."""
    if syntax == "toml":
        import tomlkit

        document: Any = tomlkit.parse(text)
        del reduce(getitem, place[:-1], document)[place[-1]]
        return tomlkit.dumps(document)
    node = _root_node(text, syntax)
    parent = node
    for step in place:
        if node is None:
            return text
        parent = node
        if isinstance(step, int):
            node = parent.children[step]
        else:
            node = parent.child(step)
    if parent is None or node is None:
        return text
    return _without_child(text, parent, node)


def _root_node(text: str, syntax: Syntax) -> Node | None:
    """Finds where the document's values stand. Returns None for a document with no value."""
    if syntax == "yaml":
        return yaml_spans(text)
    if text.strip():
        return json_spans(text)
    return None


def _whole_value(setting: Setting) -> Any:
    """Returns what a setting's key holds when akm has to create that key."""
    if setting.element:
        return [setting.value]
    return setting.value


def _json_or_yaml_with(text: str, setting: Setting) -> str:
    """Adds a setting below the deepest of its keys that the text has already."""
    value = _whole_value(setting)
    keys = list(setting.keys)
    node = _root_node(text, setting.syntax)
    if node is None and setting.syntax != "yaml":
        return _dump(_nested(keys, value), "  ") + "\n"
    if node is None:
        return _with_line_end(text) + f"{keys[0]}: {_dump(_nested(keys[1:], value))}\n"
    while keys:
        child = node.child(keys[0])
        if child is None:
            break
        node = child
        del keys[0]
    if node.kind == "scalar":  # a key with no value
        written = _dump(_nested(keys, value))
        if node.value_start == node.end:
            written = f" {written}"
        return text[: node.value_start] + written + text[node.end :]
    key = None
    inner = setting.value
    if keys:
        key = keys[0]
        inner = _nested(keys[1:], value)
    if node.flow:
        return _with_child_in_brackets(text, node, key, inner)
    return _with_indented_child(text, node, key, inner)


def _with_child_in_brackets(text: str, node: Node, key: str | None, value: Any) -> str:
    """Adds a last member to `{…}` or `[…]`, laid out like the member before it."""
    label = ""
    if key:
        label = f"{_dump(key)}: "
    if not node.children:
        return text[: node.value_start + 1] + label + _dump(value) + text[node.value_start + 1 :]
    last = node.children[-1]
    indent = text[text.rfind("\n", 0, last.start) + 1 : last.start]
    if indent.strip() or last.start == 0:
        return f"{text[: last.end]}, {label}{_dump(value)}{text[last.end :]}"
    written = (label + _dump(value, _indent_step(text))).replace("\n", f"\n{indent}")
    return f"{text[: last.end]},\n{indent}{written}{text[last.end :]}"


def _indent_step(text: str) -> str | None:
    """Returns the white space before the first indented line."""
    indented = re.search(r"\n([ \t]+)\S", text)
    if indented is None:
        return None
    return indented[1]


def _with_indented_child(text: str, node: Node, key: str | None, value: Any) -> str:
    """Adds a line before the first child of a YAML block, because its end is hard to tell."""
    if key:
        first = node.children[0].start
        line = f"{key}: {_dump(value)}\n"
    else:
        first = text.rfind("-", 0, node.children[0].start)
        line = f"- {_dump(value)}\n"
    start = text.rfind("\n", 0, first) + 1
    if first == start and key:
        return _with_line_end(text) + line
    return text[:start] + " " * (first - start) + line + text[start:]


def _without_child(text: str, parent: Node, node: Node) -> str:
    """Cuts one member out of a mapping or a list, with its line or its comma."""
    if not parent.flow:
        start = text.rfind("\n", 0, node.start) + 1
        line_end = text.find("\n", node.end - 1)
        if line_end < 0:
            return text[:start]
        return text[:start] + text[line_end + 1 :]
    position = parent.children.index(node)
    if position > 0:
        previous_end = parent.children[position - 1].end
        between = text[previous_end : node.start]
        comma = re.match(r"\s*,", between)
        if comma:
            return text[:previous_end] + between[comma.end() :].rstrip() + text[node.end :]
    return text[: node.start] + re.sub(r"\A\s*,\s*", "", text[node.end :])


def _toml_with(text: str, setting: Setting, *, inline: bool) -> str:
    """Adds a setting to TOML. A missing table becomes a last section, or else an `inline` value."""
    import tomlkit

    document: Any = tomlkit.parse(text)
    table = document
    keys = list(setting.keys)
    while len(keys) > 1 and keys[0] in table:
        table = table[keys.pop(0)]
    value = _whole_value(setting)
    if not inline and (len(keys) > 1 or setting.is_entry):
        section = tomlkit.dumps(_nested(setting.keys, value))
        if not text:
            return section
        return f"{_with_line_end(text)}\n{section}"
    if setting.element and len(keys) == 1 and keys[0] in table:
        table[keys[0]].append(setting.value)
    else:
        table[keys[0]] = _inline(_nested(keys[1:], value))
    return tomlkit.dumps(document)


def _inline(value: Any) -> Any:
    """Turns each dict in a value into an inline TOML table."""
    import tomlkit

    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


def _nested(keys: list[str], value: Any) -> Any:
    """Wraps a value in one dict for each key, the first key outermost."""
    for key in reversed(keys):
        value = {key: value}
    return value


def _dump(value: Any, indent: str | None = None) -> str:
    """Writes a value as JSON text, without escaping the characters outside ASCII."""
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _with_line_end(text: str) -> str:
    """Adds a newline to a text that is not empty and does not end in one."""
    if text and not text.endswith("\n"):
        return text + "\n"
    return text
