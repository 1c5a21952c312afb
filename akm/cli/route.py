import json
import sys
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, BinaryIO

import click

from akm.changes.transaction import Receipt
from akm.cli.choosing import choose_kind
from akm.cli.session import TAKES_TEXT, Session, not_an_option, pass_session, writing_options
from akm.cli.terminal import style
from akm.errors import AkmError, RefusedError
from akm.progress import warn
from akm.routing.request import Request, Routed
from akm.routing.route import Settle, refused, route, unsure
from akm.text.decoding import MAX_BYTES, decode

_BATCH_KEYS = {
    f.name.rstrip("_"): f.name for f in fields(Request) if f.name not in ("file", "origins")
}


@click.command("route", context_settings=TAKES_TEXT)
@click.argument("text", required=False, callback=not_an_option)
@click.option("--file", type=click.File("rb"), help="Read the text from this file.")
@click.option("--batch", type=click.File("rb"), help='JSON Lines: {"text": …} and options as keys.')
@click.option(
    "--as", "as_", metavar="LAYER|TYPE", help="What it is: preference, a layer or a type."
)
@click.option("--title", help="Names the note.")
@click.option("--description", help="One sentence that helps to find it.")
@click.option("--project", metavar="NAME", help="The project that it is true of.")
@click.option("--source", metavar="URL", help="Where this original came from.")
@click.option("--compiled-from", metavar="NOTE", help="The source that it was compiled from.")
@click.option("--into", metavar="NOTE", help="Append it to this note.")
@click.option("--supersedes", metavar="NOTE", help="Replace this note or item, and archive that.")
@click.option("--pin", is_flag=True, help="Add a pointer that every session reads.")
@click.option("--ask", metavar="RUNTIME", help="When unsure, ask this runtime.")
@writing_options
@pass_session
def command(
    session: Session,
    /,
    text: str | None,
    file: BinaryIO | None = None,
    batch: BinaryIO | None = None,
    ask: str | None = None,
    **options: Any,
) -> None:
    """File a text in the layer where it belongs.

    \b
    akm route --as preference "Use metric units."
    akm route --as procedure --file release.md
    pbpaste | akm route - --source https://example.com/post
    """
    if sum(given is not None for given in (text, file, batch)) > 1:
        raise click.UsageError("Give one of TEXT, --file and --batch.")
    vault = session.vault
    requests = list(_batch(batch, options)) if batch else [_single(text, file, options)]
    settle = _settler(session, ask, requests)
    for request in requests:
        try:
            if isinstance(request, AkmError):
                raise request
            routed, receipt = route(vault, request, session.consent, settle)
        except AkmError as error:
            if not batch and not isinstance(error, RefusedError):
                raise
            routed, receipt = refused(error), Receipt(dry_run=session.dry_run)
        session.status = max(session.status, routed.outcome == "refused")
        session.reply(routed_lines(routed), routed, receipt=receipt)


def routed_lines(routed: Routed) -> Iterator[str]:
    if routed.outcome == "refused":
        yield f"Refused. {routed.reasons[0]}"
        return
    verbs = {
        "filed": "Filed in",
        "appended": "Added to",
        "duplicate": "Already in",
        "inbox": "Unsure; kept in",
    }
    yield (
        f"{verbs[routed.outcome]} {style(routed.path, bold=True)}"
        + (f"#^{routed.item}" if routed.item else "")
    )
    scores = ", ".join(f"{c.layer} {c.score:.0%}" for c in routed.candidates if 0.05 <= c.score < 1)
    yield f"  why: {'; '.join(routed.reasons)}" + (f" ({scores})" if scores else "")
    if routed.pointer:
        yield f"  pointer: {routed.pointer}"
    for similar in routed.similar:
        yield f"  similar: {similar.path}. To join them, undo this, then {similar.into}"
        yield f"           or, to replace it: {similar.supersedes}"
    yield from (f"  {advice}" for advice in routed.advice)


def _settler(
    session: Session, ask: str | None, requests: list[Request | AkmError]
) -> Settle | None:
    if ask:
        from akm.routing.ask import Asker

        asker = Asker(session.vault, ask)
        asker.prepare(
            unsure(session.vault, [each for each in requests if isinstance(each, Request)])
        )
        return asker.answered
    return choose_kind if session.interactive and len(requests) == 1 and not session.yes else None


def _single(text: str | None, file: BinaryIO | None, options: dict[str, Any]) -> Request | AkmError:
    if text not in (None, "-"):
        return Request(text or "", **options)
    if file is None and text is None and sys.stdin.isatty():
        raise click.UsageError("Give the text as an argument, on stdin or with --file.")
    name = getattr(file, "name", "<stdin>")
    content = (file or sys.stdin.buffer).read(2 * MAX_BYTES + 1)
    if len(content) > 2 * MAX_BYTES:
        return RefusedError("too-large", f"{name} is larger than {MAX_BYTES >> 20} MB. Split it.")
    try:
        origin = str(Path(name).absolute()) if Path(str(name)).is_file() else None
        return Request(_text(content, name), file=origin, **options)
    except RefusedError as refusal:
        return refusal


def _text(content: bytes, name: str) -> str:
    file = decode(content, name)
    if file.doubt:
        warn(f"{name}: {file.doubt}, undo this and route it again.")
    return file.text


def _batch(batch: BinaryIO, options: dict[str, Any]) -> Iterator[Request | AkmError]:
    for number, line in enumerate(_text(batch.read(), batch.name).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = {key.replace("-", "_"): value for key, value in json.loads(line).items()}
            if unknown := sorted(row.keys() - _BATCH_KEYS.keys()):
                message = f"{batch.name}:{number} has the unknown key {', '.join(unknown)}. "
                yield RefusedError("batch-invalid", f"{message}Use {', '.join(_BATCH_KEYS)}.")
                continue
            given = {_BATCH_KEYS[key]: value for key, value in row.items() if value is not None}
            if not all(isinstance(v, bool if k == "pin" else str) for k, v in given.items()):
                raise ValueError
            yield replace(Request(given["text"], **options), **given)
        except (ValueError, KeyError, AttributeError, RecursionError):
            shape = 'Write {"text": "…"}, with options as text and pin as true or false.'
            yield RefusedError("batch-invalid", f"{batch.name}:{number} cannot be read. {shape}")
