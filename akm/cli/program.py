"""The `akm` program: its first page of help, and how it reports an error."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import click

from akm.calling.operation import help_of
from akm.cli.building import Commands
from akm.cli.options import common_options
from akm.cli.session import COULD_NOT_RUN, FAILED, INTERRUPTED, Session
from akm.cli.terminal import say, show_progress
from akm.commands import EVERYDAY, NAMES, SECTIONS, command_named
from akm.config import state_folder, tilde
from akm.errors import AkmError, RefusedError
from akm.progress import reporter, warner
from akm.replies import dumps, error_object


class _Program(Commands):
    """The top of the command line. Its help has the everyday commands, unless all are asked for."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Writes the everyday commands into the help, or all of them for `--help-all`."""
        if ctx.meta.get("help_all"):
            _write_sections(SECTIONS, formatter)
            return
        _write_sections(EVERYDAY, formatter)
        formatter.write_paragraph()
        formatter.write_text(
            f"`akm --help-all` lists all {len(NAMES)} commands. `akm COMMAND --help` explains one."
        )


def _write_sections(sections: Mapping[str, Sequence[str]], formatter: click.HelpFormatter) -> None:
    """Lists commands under their headings, each with its sentence."""
    width = max(len(name) for names in sections.values() for name in names)
    for title, names in sections.items():
        rows = [(name.ljust(width), help_of(command_named(name)).sentence) for name in names]
        with formatter.section(title):
            formatter.write_dl(rows)


def _show_all_help(context: click.Context, _option: click.Parameter, is_given: bool) -> None:
    """Prints the help with every command and exits, if `--help-all` was given."""
    if is_given and not context.resilient_parsing:
        context.meta["help_all"] = True
        click.echo(context.get_help())
        context.exit()


@click.group(cls=_Program, params=common_options())
@click.version_option(package_name="akm", message="akm %(version)s")
@click.option(
    "--help-all",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_all_help,
    help="List every command and exit.",
)
def akm() -> None:
    """One vault of Markdown notes that all your AI agents read and add to.

    \b
    akm setup
    akm route --as preference "Answer in Korean."
    akm search "how do we deploy"
    """


def run(arguments: list[str]) -> int:
    """Runs one command line, and returns its exit status. An error is printed, never raised."""
    session = Session(json="--json" in arguments)
    reporter.set(show_progress)
    warner.set(cache(say))  # so that each warning is said only once
    try:
        akm.main(arguments, "akm", standalone_mode=False, obj=session, windows_expand_args=False)
    except RefusedError as error:
        return _fail(session, error.code, error.message, FAILED)
    except AkmError as error:
        return _fail(session, error.code, error.message)
    except click.exceptions.NoArgsIsHelpError as error:
        if session.json:
            return _fail(session, "usage", "Name a command. See `akm --help`.")
        error.show()
        return COULD_NOT_RUN
    except click.ClickException as error:
        return _fail(session, "usage", _usage_message(error))
    except click.Abort:
        message = "Interrupted. No change was left half done."
        return _fail(session, "interrupted", message, INTERRUPTED)
    except OSError as error:
        return _fail(session, "file-error", _file_message(error))
    except MemoryError:
        message = "There is not enough memory for this. Split the input, and try again."
        return _fail(session, "too-large", message)
    return session.status


def _usage_message(error: click.ClickException) -> str:
    """Says what was wrong with the arguments, and which page of help to read."""
    command = "akm"
    if isinstance(error, click.UsageError) and error.ctx:
        command = error.ctx.command_path
    return f"{error.format_message()} See `{command} --help`."


def _file_message(error: OSError) -> str:
    """Says which file could not be read or written, why, and what to check."""
    problem = str(error)
    if error.errno:
        problem = os.strerror(error.errno)
    if error.filename and Path(error.filename).is_relative_to(state_folder()):
        problem = f"akm cannot use its state folder, {tilde(state_folder())}: {problem}"
    elif error.filename:
        problem = f"{error.filename}: {problem}"
    return f"{problem}. Check the path, its permissions and the free space, and try again."


def _fail(session: Session, code: str, message: str, status: int = COULD_NOT_RUN) -> int:
    """Prints an error as JSON or as a line, and returns the exit status."""
    if session.json:
        click.echo(dumps(error_object(code, message)))
    else:
        say(f"akm: {message}")
    return status
