"""The commands that agents may call, one file each. The command line and MCP are built from them.

A file offers its command as `OPERATION`, and is imported only when that command runs.
"""

from importlib import import_module

from akm.operations.operation import Group, Operation

NAMES = (
    "brief",
    "recall",
    "search",
    "show",
    "list",
    "route",
    "cues",
    "handoff",
    "validate",
    "compile",
    "verify",
    "learn",
    "guard",
)


def operation_named(name: str) -> type[Operation] | Group:
    found: type[Operation] | Group = import_module(f"akm.operations.{name}").OPERATION
    return found
