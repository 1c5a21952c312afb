"""Adding a setting to the text of a config file, and removing it, with every other byte kept."""

import json
import re
from typing import Any

from akm.adapters.spans import Node, json_spans, yaml_spans
from akm.runtimes.configs import Setting, as_list, dig


def with_setting(text: str, setting: Setting) -> str:
    """The caller checks the result by parsing it: some layouts cannot take the setting."""
    value = [setting.value] if setting.element else setting.value
    if setting.syntax == "toml":
        return _toml_with(text, setting)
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


def without_setting(text: str, setting: Setting, data: Any, depth: int) -> str:
    """Remove the key at `depth` of the setting's path, or past that its element of the list."""
    keys = setting.keys[:depth]
    place = as_list(dig(data, *keys)).index(setting.value) if depth > len(setting.keys) else None
    if setting.syntax == "toml":
        import tomlkit

        document: Any = tomlkit.parse(text)
        *parents, last = keys if place is None else [*keys, place]
        table = document
        for key in parents:
            table = table[key]
        del table[last]
        return tomlkit.dumps(document)
    parent = node = yaml_spans(text) if setting.syntax == "yaml" else json_spans(text)
    for key in keys:
        parent, node = node, node and node.child(key)
    if node and place is not None:
        parent, node = node, node.children[place]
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


def _toml_with(text: str, setting: Setting) -> str:
    import tomlkit

    document: Any = tomlkit.parse(text)
    *parents, last = setting.keys
    table = document
    for key in parents:
        if key not in table:
            value = [setting.value] if setting.element else setting.value
            section = f"[{'.'.join(parents)}]\n{last} = {_dump(value)}\n"
            return f"{_ended(text)}\n{section}" if text else section
        table = table[key]
    if setting.element and last in table:
        table[last].append(setting.value)
    else:
        table[last] = [setting.value] if setting.element else setting.value
    return tomlkit.dumps(document)


def _nested(keys: list[str], value: Any) -> Any:
    for key in reversed(keys):
        value = {key: value}
    return value


def _dump(value: Any, indent: str | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)


def _ended(text: str) -> str:
    return text.removesuffix("\n") + "\n" if text else ""
