"""What programs can rely on, read from the running code: flags, MCP tools and library signatures."""

import inspect

import click

import akm
from akm.cli.program import akm as root


def commands(command=root, path="akm"):
    """Each command's options with their kinds, and its arguments in order."""
    options = [p for p in command.params if isinstance(p, click.Option)]
    found = {
        path: {
            "options": {
                flag: "flag" if p.is_flag else "required" if p.required else "value"
                for p in options
                for flag in (*p.opts, *p.secondary_opts)
            },
            "arguments": [[p.nargs, p.required] for p in command.params if p not in options],
        }
    }
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            found |= commands(command.get_command(context, name), f"{path} {name}")
    return found


def library():
    """Each name's parameters: their name, whether they go by position, and their default."""
    return {
        name: [
            [
                p.name,
                p.kind is not p.KEYWORD_ONLY,
                "required" if p.default is p.empty else repr(p.default),
            ]
            for p in inspect.signature(getattr(akm, name)).parameters.values()
        ]
        for name in akm.__all__
    }


def promised_keys(schema, prefix=""):
    """The keys that a reply's schema requires or describes, at any depth."""
    if isinstance(schema, list):
        return [key for each in schema for key in promised_keys(each, prefix)]
    if not isinstance(schema, dict):
        return []
    keys = [f"{prefix}{key}!" for key in schema.get("required", [])]
    for key, inner in schema.get("properties", {}).items():
        keys += [f"{prefix}{key}", *promised_keys(inner, f"{prefix}{key}.")]
    others = [schema.get(word) for word in ("items", "allOf", "anyOf", "oneOf")]
    return keys + promised_keys(others, prefix)
