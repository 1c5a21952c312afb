"""The text that a command is given: an argument, stdin, a file, or a draft in the inbox."""

from dataclasses import replace
from typing import Annotated, BinaryIO

from akm.calling.caller import Caller
from akm.calling.reading import read_input
from akm.errors import AkmError, RefusedError
from akm.parameters import SHELL, Parameter
from akm.progress import warn
from akm.routing.request import Request
from akm.text.decoding import decode
from akm.vault.layers import INBOX
from akm.vault.note import stem_of
from akm.vault.vault import Vault

# Some runtimes refuse a command with certain texts in it, and let their file tool write any.
Draft = Annotated[
    str | None, Parameter(SHELL, f"Take the text from {INBOX}/NAME.md, and remove that.", "NAME")
]


def with_text(request: Request, draft: str | None, caller: Caller) -> Request:
    """Fills in a request's text from a draft or from stdin, unless it was given as an argument."""
    if request.text != "-":
        if draft is not None:
            raise AkmError("usage", "Give a text or --draft, not both.")
        return request
    if draft is not None:
        return _with_draft(request, draft, caller.vault)
    stdin = caller.terminal.stdin()
    if stdin is None:
        return request
    return replace(request, text=text_in(stdin, "<stdin>"))


def text_in(stream: BinaryIO, name: str) -> str:
    """Reads a text that is to be saved, and warns if its encoding had to be guessed."""
    file = decode(read_input(stream, name), name)
    if file.doubt:
        warn(f"{name}: {file.doubt}, undo this and route it again.")
    return file.text


def _with_draft(request: Request, name: str, vault: Vault) -> Request:
    """Takes the request's text from a file in the inbox. Of a path, only the file's name counts."""
    stem = stem_of(name.replace("\\", "/"))
    note = vault.read(f"{INBOX}/{stem}.md")
    if not note.text:
        problem = note.unreadable or "it is missing or empty"
        raise AkmError(
            "note-not-found", f"{note.path} is no draft: {problem}. Write the text there first."
        )
    if note.secrets:
        raise RefusedError(
            "secret",
            f"{note.path} holds {note.secrets[0].kind}, and was not filed. Take that out of the file.",
        )
    return replace(request, text=note.text, draft=note.path)
