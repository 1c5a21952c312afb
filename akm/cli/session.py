"""One run of the program: the options that all commands share, and the way out to the user."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from akm.cli.terminal import echo
from akm.display import style
from akm.errors import AkmError
from akm.operations.operation import Caller
from akm.parameters import Callers
from akm.replies import as_object, dumps
from akm.text.decoding import MAX_BYTES

if TYPE_CHECKING:
    from akm.changes.transaction import Consent, Receipt
    from akm.routing.route import Settle
    from akm.vault.vault import Vault

F = TypeVar("F", bound=Callable[..., Any])

FOLDER = click.Path(file_okay=False, path_type=Path)
# A note may start with `- ` or `---`, and a query with `-x`.
TAKES_TEXT = {"ignore_unknown_options": True}


class Session(Caller):
    def __init__(self, *, json: bool) -> None:
        super().__init__(Callers.USER)
        self.json = json
        self.status = 0

    @property
    def vault_if_any(self) -> "Vault | None":
        """For commands that are of use before `akm init` too."""
        try:
            return self.whole_vault
        except AkmError as error:
            if error.code != "no-vault":
                raise
            return None

    @property
    def interactive(self) -> bool:
        at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
        return at_terminal and not self.json and self.who is Callers.USER

    @property
    def consent(self) -> "Consent":
        from akm.changes.transaction import Consent

        return Consent(self.dry_run, self.yes, self._confirm if self.interactive else None)

    @property
    def chooser(self) -> "Settle | None":
        if not self.interactive or self.yes:
            return None
        from akm.cli.choosing import choose_kind

        return choose_kind

    def piped(self) -> bytes:
        if sys.stdin.isatty():
            raise AkmError("usage", "Give the text as an argument, on stdin or with --file.")
        return sys.stdin.buffer.read(2 * MAX_BYTES + 1)

    def reply(
        self, text: Iterable[str], *results: object, receipt: "Receipt | None" = None
    ) -> None:
        """Print the results as JSON, or else the lines of `text`."""
        if self.json:
            click.echo(dumps(as_object(*results, *([receipt] if receipt else []))))
            return
        for line in (*text, *(_receipt_lines(receipt) if receipt else [])):
            echo(line)

    def warn(self, message: str) -> None:
        echo(message, err=True)

    def progress(self, items: Sequence[Any], label: str) -> Iterable[Any]:
        if not sys.stderr.isatty():
            self.warn(f"{label} ({len(items):,})…")
            return items
        from rich.console import Console
        from rich.progress import track

        return track(items, label, console=Console(stderr=True), transient=True)

    def _confirm(self, questions: list[str], diff: str) -> bool:
        self.warn("\n".join([*_diff_lines(diff), "", *questions]))
        return click.confirm("Go ahead?", err=True)


pass_session = click.make_pass_decorator(Session)


def common_options(function: F) -> F:
    function = _stored("--json", "json", is_flag=True, help="Print one JSON object.")(function)
    return _stored("--vault", "vault_folder", type=FOLDER, metavar="DIR", help="The vault to use.")(
        function
    )


def writing_options(function: F) -> F:
    function = common_options(function)
    function = _stored("--yes", "yes", is_flag=True, help="Approve without being asked.")(function)
    return _stored("--dry-run", "dry_run", is_flag=True, help="Show the diff; change nothing.")(
        function
    )


def instance_option(function: F) -> F:
    help_text = "Who you are, for a runtime whose shell does not tell."
    return _stored("--instance", "claimed", metavar="RUNTIME", help=help_text)(function)


def shared_option(function: F) -> F:
    return _stored("--shared", "shared", is_flag=True, help="For a group chat.")(function)


def cwd_option(function: F) -> F:
    folder = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
    return click.option(
        "--cwd", type=folder, default=".", metavar="DIR", help="Where the session would start."
    )(function)


def folder_options(function: F) -> F:
    help_text = "Where the report goes. Default: akm's state folder."
    return cwd_option(click.option("--out", type=FOLDER, metavar="DIR", help=help_text)(function))


def not_an_option(ctx: click.Context, _: click.Parameter, value: Any) -> Any:
    """For commands that take text: a misspelt option must not be taken for it."""
    for word in value if isinstance(value, tuple) else [value or ""]:
        if option := re.fullmatch(r"(--[a-z][a-z-]*)(=\S*)?", word):
            raise click.NoSuchOption(option[1], ctx=ctx)
    return value


def _stored(flag: str, attribute: str, **options: Any) -> Callable[[F], F]:
    def store(ctx: click.Context, _: click.Parameter, value: object) -> None:
        if value and ctx.obj:
            setattr(ctx.obj, attribute, value)

    return click.option(flag, expose_value=False, callback=store, **options)


def _receipt_lines(receipt: "Receipt") -> list[str]:
    if receipt.dry_run:
        return [*_diff_lines(receipt.diff or ""), "Dry run: nothing was changed."]
    if not receipt.change:
        return []
    uncommitted = [f"Not committed: {receipt.uncommitted}."] if receipt.uncommitted else []
    return [*uncommitted, style(f"To take it back: akm undo {receipt.change}", dim=True)]


def _diff_lines(diff: str) -> list[str]:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    return [style(line, fg=colours.get(line[:1])) for line in diff.split("\n")[:-1]]
