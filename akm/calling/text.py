"""The text that a command is to save: an argument, stdin, a file, or a draft in the inbox."""

from dataclasses import replace
from typing import Annotated

from akm.calling.caller import Caller
from akm.errors import AkmError, RefusedError
from akm.parameters import SHELL, Parameter
from akm.progress import warn
from akm.routing.request import Request
from akm.text.decoding import MAX_BYTES, decode
from akm.vault.layers import INBOX
from akm.vault.note import stem_of

# Some runtimes refuse a command with certain texts in it, and let their file tool write any.
Draft = Annotated[
    str | None, Parameter(SHELL, f"Take the text from {INBOX}/NAME.md, and remove that.", "NAME")
]


def with_text(request: Request, draft: str | None, caller: Caller) -> Request:
    if draft is not None and request.text != "-":
        raise AkmError("usage", "Give a text or --draft, not both.")
    if draft is not None:
        note = caller.vault.read(f"{INBOX}/{stem_of(draft.replace(chr(92), '/'))}.md")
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
    if request.text == "-" and (content := caller.terminal.read_stdin()) is not None:
        return replace(request, text=text_in(content, "<stdin>"))
    return request


def text_in(content: bytes, name: str) -> str:
    if len(content) > 2 * MAX_BYTES:
        raise RefusedError("too-large", f"{name} is larger than {MAX_BYTES >> 20} MB. Split it.")
    file = decode(content, name)
    if file.doubt:
        warn(f"{name}: {file.doubt}, undo this and route it again.")
    return file.text
