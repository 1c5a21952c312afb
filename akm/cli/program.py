"""The `akm` program. A command's module is imported only when that command runs."""

import os
from importlib import import_module

import click

from akm import operations
from akm.cli.operations import command_for
from akm.cli.session import Session, common_options
from akm.errors import AkmError, RefusedError
from akm.parameters import Callers
from akm.progress import reporter, warner
from akm.replies import as_object, dumps

SECTIONS = {
    "Set up": ("setup", "init", "adapters", "import", "skills", "schedule"),
    "File and tidy": ("route", "inbox", "mv", "archive", "undo", "cues", "handoff", "project"),
    "Find": ("brief", "recall", "search", "show", "list", "graph"),
    "Check": ("status", "validate", "audit", "blind-test", "check"),
    "Diagnose and mend": ("xray", "doctor", "why"),
    "Correct it once": ("corrections", "learn", "guard"),
    "Keep it worth reading": ("review", "compile", "verify"),
    "Share": ("sync", "export"),
    "For agents": ("agent", "mcp"),
}
_NAMES = [name for names in SECTIONS.values() for name in names]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _NAMES

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _NAMES:
            return None
        if cmd_name in operations.NAMES:
            return command_for(cmd_name, Callers.USER)
        module = {"import": "import_"}.get(cmd_name, cmd_name.replace("-", "_"))
        command: click.Command = import_module(f"akm.cli.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(n, c.get_short_help_str(64)) for n, c in commands if c])


@click.group(cls=_Commands)
@click.version_option(package_name="akm", message="akm %(version)s")
@common_options
def akm() -> None:
    """One vault for all your AI agents: one body, pointers everywhere else.

    \b
    akm setup
    akm route --as preference "Answer in Korean."
    akm search "how do we deploy"
    """


def run(arguments: list[str]) -> int:
    session = Session(json="--json" in arguments)
    reporter.set(session.progress)
    warner.set(session.warn)
    try:
        akm.main(arguments, "akm", standalone_mode=False, obj=session, windows_expand_args=False)
    except AkmError as error:
        return _fail(
            session, error.code, error.message, 1 if isinstance(error, RefusedError) else 2
        )
    except click.exceptions.NoArgsIsHelpError as error:
        if session.json:
            return _fail(session, "usage", "Name a command. See `akm --help`.", 2)
        error.show()
        return 2
    except click.ClickException as error:
        where = (
            error.ctx.command_path if isinstance(error, click.UsageError) and error.ctx else "akm"
        )
        return _fail(session, "usage", f"{error.format_message()} See `{where} --help`.", 2)
    except click.Abort:
        return _fail(session, "interrupted", "Interrupted. No change was left half done.", 130)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = "Check the path, its permissions and the free space, and try again."
        message = f"{place}{os.strerror(error.errno) if error.errno else error}. {remedy}"
        return _fail(session, "file-error", message, 2)
    return session.status


def _fail(session: Session, code: str, message: str, status: int) -> int:
    if session.json:
        click.echo(dumps(as_object({"error": {"code": code, "message": message}})))
    else:
        session.warn(f"akm: {message}")
    return status
