"""Building click's commands from their declarations."""

from typing import Any, NoReturn

import click

from akm.calling.operation import Command, Door, Group, Operation, help_of
from akm.cli.options import agent_options, common_options, parameter_for, writing_options
from akm.cli.suggestions import suggest_action, suggest_command
from akm.commands import NAMES, command_named, commands_for
from akm.parameters import Callers, declared

_FORMS_OF_TEXT = ("text", "piped", "words")


class Commands(click.Group):
    """All the commands behind one door. Each is imported and built only when it is needed."""

    door = Callers.USER

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Names the commands that this kind of caller may run, which for the user is all."""
        if self.door is Callers.USER:
            return list(NAMES)
        return list(commands_for(self.door))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Builds the named command. Returns None if it is unknown or not for this caller."""
        if cmd_name not in NAMES:
            return None
        command = command_named(cmd_name)
        if self.door not in command.callers:
            return None
        return build(cmd_name, command, self.door)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Finds the command that the first word names, or refuses the word with a suggestion."""
        if _is_unknown(self, ctx, args[0]):
            _refuse(ctx, args[0], suggest_command(args[0], self.door))
        return super().resolve_command(ctx, args)


class _Actions(click.Group):
    """The subcommands of a `Group`. The name of the `usual` one may be left out."""

    usual = ""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Finds the action that the first word names, or else the usual one, or else refuses."""
        if args[0] not in self.commands and self.usual in self.commands:
            args = [self.usual, *args]
        if _is_unknown(self, ctx, args[0]):
            _refuse(ctx, args[0], suggest_action(args[0], ctx.command_path, self.commands))
        return super().resolve_command(ctx, args)


def _is_unknown(group: click.Group, context: click.Context, word: str) -> bool:
    """Tells whether a word is none of a group's commands. The shell's completion may try any."""
    return not context.resilient_parsing and group.get_command(context, word) is None


def _refuse(context: click.Context, word: str, suggestion: str) -> NoReturn:
    """Raises the error for a word that is no command."""
    message = f"There is no command `{context.command_path} {word}`. {suggestion}"
    raise click.UsageError(message.strip(), context)


def build(name: str, command: Command, door: Callers) -> click.Command:
    """Builds a command with only the actions and options that may pass through this door."""
    if isinstance(command, Door):
        commands = Commands(name, params=common_options(), help=_help(command, door))
        commands.door = command.opens_to
        return commands
    if isinstance(command, Group):
        return _build_group(name, command, door)
    return _build_operation(name, command, door)


def _build_group(name: str, group: Group, door: Callers) -> click.Command:
    """Builds the click group for a command with actions, with those that this caller may use."""
    alone = group.alone
    if alone and door not in alone.callers:
        alone = None

    def run_alone() -> None:
        context = click.get_current_context()
        if alone and context.invoked_subcommand is None:
            context.obj.run(alone(), door)

    actions = group.actions_for(door)
    built = _Actions(
        name,
        commands=[_build_operation(each, actions[each], door) for each in actions],
        invoke_without_command=alone is not None,
        callback=run_alone,
        params=common_options(),
        help=_help(group, door),
    )
    built.usual = group.usual
    return built


def _build_operation(name: str, operation: type[Operation], door: Callers) -> click.Command:
    """Builds the click command that runs an operation, with its own and the shared options."""

    def run(**arguments: Any) -> None:
        click.get_current_context().obj.run(operation(**arguments), door)

    fields = declared(operation, door)
    parameters = [parameter_for(field) for field in fields]
    if door is Callers.AGENT:
        parameters += agent_options(fields)
    if door in operation.writers:
        parameters += writing_options()
    parameters += common_options()
    # A note may start with `- ` or `---`, and a query with `-x`.
    takes_text = any(field.parameter.form in _FORMS_OF_TEXT for field in fields)
    return click.Command(
        name,
        context_settings={"ignore_unknown_options": takes_text},
        callback=run,
        params=parameters,
        help=_help(operation, door),
    )


def _help(command: Command, door: Callers) -> str:
    """Writes a command's help. Only the user gets the examples, which use the user's options."""
    sentence, examples = help_of(command)
    if not examples or door is not Callers.USER:
        return sentence
    return f"{sentence}\n\n\b\n{examples}"  # \b keeps click from wrapping the lines
