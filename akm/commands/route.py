import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from akm.calling.caller import Caller
from akm.calling.operation import Operation, Reply
from akm.calling.surroundings import around
from akm.calling.text import Draft, text_in, with_text
from akm.changes.transaction import Receipt
from akm.display import style
from akm.errors import AkmError, RefusedError
from akm.parameters import ANYONE, USER, Parameter, declared
from akm.recall.sayings import Sayings
from akm.routing.request import Request, Routed, RouteOptions
from akm.routing.route import Settle, refused, route
from akm.text.decoding import MAX_BYTES, decode
from akm.vault.audience import MINE


@dataclass(frozen=True, kw_only=True)
class Route(RouteOptions, Operation):
    """File a text in the layer where it belongs.

    akm route --as preference "Use metric units."
    akm route --as procedure --file release.md
    pbpaste | akm route - --source https://example.com/post
    """

    draft: Draft = None
    file: Annotated[BinaryIO | None, Parameter(USER, "Read the text from this file.")] = None
    batch: Annotated[
        BinaryIO | None, Parameter(USER, 'JSON Lines: {"text": …} and options as keys.')
    ] = None
    ask: Annotated[str | None, Parameter(USER, "When unsure, ask this runtime.", "RUNTIME")] = None

    callers = ANYONE
    writers = ANYONE
    advice = (
        "Use it to save anything lasting, say what that is with `as`, and give a cue with `when`."
    )

    def run(self, caller: Caller) -> Iterator[Reply]:
        if (self.text != "-") + sum(map(bool, (self.file, self.batch, self.draft))) > 1:
            raise AkmError("usage", "Give one of TEXT, --file, --draft and --batch.")
        vault = caller.vault
        given = self.request(caller.identity.runtime, around(caller))
        requests = list(_batch(given, self.batch)) if self.batch else [self._single(given, caller)]
        settle = self._settler(caller, [each for each in requests if isinstance(each, Request)])
        for request in requests:
            try:
                if isinstance(request, AkmError):
                    raise request
                routed, receipt = route(vault, request, caller.consent, settle)
            except AkmError as error:
                if not self.batch and not isinstance(error, RefusedError):
                    raise
                routed, receipt = refused(error), Receipt(dry_run=caller.dry_run)
            is_saved = receipt.change and routed.layer and not vault.listener.in_group
            if is_saved and isinstance(request, Request):
                is_rule = routed.layer in ("context", "operational-memory", "evaluation")
                with suppress(OSError):  # a sandbox may not let it write the state folder
                    Sayings(vault.root).answer(request.text, request.by, is_rule=is_rule)
            if receipt.change and isinstance(request, Request) and request.supersedes:
                from akm.guards.states import withdrawn_advice

                routed = replace(routed, advice=[*routed.advice, *withdrawn_advice(vault)])
            yield Reply(routed_lines(routed), (routed,), receipt, routed.outcome == "refused")

    def _settler(self, caller: Caller, requests: list[Request]) -> Settle | None:
        if not self.ask:
            if not caller.may_ask or len(requests) != 1:
                return None
            from akm.calling.choosing import choose_kind

            return partial(choose_kind, caller.terminal)
        from akm.routing.ask import Asker, unsure_subjects

        asker = Asker(caller.vault, self.ask)
        asker.prepare(unsure_subjects(caller.vault, requests))
        return asker.answered

    def _single(self, given: Request, caller: Caller) -> Request | AkmError:
        try:
            if self.file is None:
                return with_text(given, self.draft, caller)
            path, content = Path(self.file.name), self.file.read(2 * MAX_BYTES + 1)
            origin = str(path.absolute()) if path.is_file() else None
            return replace(given, text=text_in(content, self.file.name), file=origin)
        except RefusedError as refusal:
            return refusal


def _batch(given: Request, batch: BinaryIO) -> Iterator[Request | AkmError]:
    for number, line in enumerate(decode(batch.read(), batch.name).text.split("\n"), 1):
        try:
            yield from [replace(given, **_options_in(line))] if line.strip() else []
        except ValueError as error:
            yield RefusedError("batch-invalid", f"{batch.name}:{number} {error}")


def _options_in(line: str) -> dict[str, Any]:
    keys = {each.name: each for each in declared(RouteOptions, USER)}
    shape = 'cannot be read. Write {"text": "…"}, with options as text and flags as true or false.'
    try:
        row = {key.replace("-", "_"): value for key, value in json.loads(line).items()}
    except (ValueError, AttributeError, RecursionError):
        raise ValueError(shape) from None
    if unknown := sorted(row.keys() - keys.keys()):
        raise ValueError(f"has the unknown key {', '.join(unknown)}. Use {', '.join(keys)}.")
    given = {key: value for key, value in row.items() if value is not None}
    if "text" not in given or not all(isinstance(v, keys[k].kind) for k, v in given.items()):
        raise ValueError(shape)
    return {keys[key].field: value for key, value in given.items()}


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
    is_proposal = routed.outcome == "inbox" and routed.confidence == 1
    yield (
        f"{'Proposed in' if is_proposal else verbs[routed.outcome]} {style(routed.path, bold=True)}"
        + (f"#^{routed.item}" if routed.item else "")
    )
    scores = ", ".join(f"{c.layer} {c.score:.0%}" for c in routed.candidates if 0.05 <= c.score < 1)
    yield f"  why: {'; '.join(routed.reasons)}" + (f" ({scores})" if scores else "")
    if routed.project:
        yield f"  project: {routed.project}"
    if routed.audience != MINE:
        yield f"  for: {routed.audience}"
    if routed.origin == "outside" and routed.layer != "source":
        yield "  from outside: other sessions get none of its words until the user approves it"
    if routed.pointer:
        yield f"  pointer: {routed.pointer}"
    for similar in routed.similar:
        yield f'  similar: "{similar.text}"'
        yield f"           To join them, undo this, then {similar.into}"
        yield f"           or, to retire that text: {similar.supersedes}"
    yield from (f'  conflicts with: "{older.text}"' for older in routed.conflicts[:-1])
    yield from (f"  {advice}" for advice in routed.advice)


COMMAND = Route
