"""Building a command from the declaration of an operation."""

import inspect
from typing import Any, BinaryIO

import click

from akm.cli.session import (
    TAKES_TEXT,
    Session,
    common_options,
    instance_option,
    not_an_option,
    pass_session,
    shared_option,
    writing_options,
)
from akm.operations import operation_named
from akm.operations.operation import Group, Operation
from akm.parameters import Callers, Declared, declared


def command_for(name: str, caller: Callers) -> click.Command:
    """With only the options that this caller may pass."""
    operation = operation_named(name)
    if not isinstance(operation, Group):
        return _command(name, operation, caller)
    actions = [
        _command(*each, caller) for each in operation.actions.items() if caller in each[1].callers
    ]
    group = _Actions(name, actions, help=_help(operation.help, caller))
    group.usual = operation.usual
    return common_options(group)


class _Actions(click.Group):
    usual = ""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        is_unnamed = args[0] not in self.commands and self.usual in self.commands
        return super().resolve_command(ctx, [self.usual, *args] if is_unnamed else args)


def _command(name: str, operation: type[Operation], caller: Callers) -> click.Command:
    @pass_session
    def run(session: Session, /, **arguments: Any) -> None:
        for reply in operation(**arguments).run(session):
            session.status |= reply.failed
            session.reply(reply.lines, *reply.results, receipt=reply.receipt)

    fields = declared(operation, caller)
    takes_text = any(each.parameter.form in ("words", "piped") for each in fields)
    command = click.Command(
        name,
        TAKES_TEXT if takes_text else None,
        run,
        list(map(_parameter, fields)),
        _help(operation.__doc__ or "", caller),
    )
    if caller is Callers.AGENT:
        command = instance_option(command)
    if caller is Callers.AGENT and all(each.name != "shared" for each in fields):
        command = shared_option(command)
    return (writing_options if caller in operation.writers else common_options)(command)


def _parameter(field: Declared) -> click.Parameter:
    form, help_text, metavar = field.parameter.form, field.parameter.help, field.parameter.metavar
    if form == "words":
        return click.Argument(
            [field.field], nargs=-1, required=True, callback=lambda _, __, words: " ".join(words)
        )
    if form == "piped":
        return click.Argument([field.field], default="-", callback=not_an_option)
    if form == "argument":
        return click.Argument([field.field], required=field.required, metavar=metavar)
    names = [f"--{field.name.replace('_', '-')}", field.field]
    if field.kind is bool:
        return click.Option(names, is_flag=True, help=help_text)
    usual = (
        {"required": True} if field.required else {"default": field.default, "show_default": True}
    )
    return click.Option(names, type=_type(field), metavar=metavar, help=help_text, **usual)


def _type(field: Declared) -> Any:
    if field.choices:
        return click.Choice(field.choices, case_sensitive=False)
    if field.parameter.bounds:
        return click.IntRange(*field.parameter.bounds)
    return click.File("rb") if field.kind is BinaryIO else field.kind


def _help(docstring: str, caller: Callers) -> str:
    """The examples use options that only the user has. `\\b` keeps click from wrapping them."""
    sentence, _, examples = inspect.cleandoc(docstring).partition("\n\n")
    return f"{sentence}\n\n\b\n{examples}" if examples and caller is Callers.USER else sentence
