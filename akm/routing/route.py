"""`akm route`: check, decide, file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError, RefusedError
from akm.routing.archive import find_body, retire
from akm.routing.decide import Decision, decide, settled
from akm.routing.examples import keep_example, lessons_in
from akm.routing.filing import Filing
from akm.routing.header import header_fault, incoming_note
from akm.routing.kinds import PREFERENCE, Kind, kind_at
from akm.routing.neighbours import with_neighbours
from akm.routing.request import Request, Routed
from akm.routing.scope import bind_repository, scoped
from akm.text.decoding import MAX_BYTES, printable, with_lf
from akm.text.secrets import refuse_secrets
from akm.vault import pins
from akm.vault.cache.bodies import BODIES
from akm.vault.cache.fulltext import FULLTEXT
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.layers import MEMORY, USERS
from akm.vault.lists import EXAMPLES
from akm.vault.note import Note
from akm.vault.vault import Vault

# Gets a text that nothing was sure of, with the guess. It is called with no lock held.
Settle = Callable[[str, Decision], Decision]


def route(
    vault: Vault, request: Request, consent: Consent, settle: Settle | None = None
) -> tuple[Routed, Receipt]:
    try:
        request = admitted(request)
    except RefusedError as refusal:
        return refused(refusal), Receipt(dry_run=consent.dry_run)
    incoming = incoming_note(request.text)
    follows_a_note = request.into or (request.supersedes and not request.as_)
    guess = decision = (
        Decision(None, 1.0, ["asked for with --into"])
        if follows_a_note
        else decide(request, incoming, lessons_in(vault.read(EXAMPLES).text))
    )
    if settle and decision.kind is None and not follows_a_note:
        decision = settle(incoming.body, decision)

    decision = decision if incoming.get("akmProject") else scoped(request, decision)

    def plan(edit: VaultEdit) -> Routed:
        if request.draft:
            edit.delete(request.draft)
        if request.supersedes:
            return _supersede(edit, request, incoming, None if follows_a_note else decision)
        routed = Filing(edit, request, incoming, decision).file()
        if routed.outcome == "duplicate" or request.into:
            return routed
        if decision.kind and decision.chosen and guess.kind is None:
            keep_example(edit, incoming.body, decision.kind)
        if routed.project:
            bind_repository(edit, request, routed.project)
        return with_neighbours(edit, routed, incoming.body)

    return edit_vault(vault, consent, plan, FULLTEXT, BODIES)


def supersede(edit: VaultEdit, reference: str, text: str) -> Routed:
    return _supersede(
        edit, admitted(Request(text, supersedes=reference)), incoming_note(text), None
    )


def unsure(vault: Vault, requests: list[Request]) -> list[str]:
    """The texts that `route` would give to `settle`."""
    lessons, texts = lessons_in(vault.read(EXAMPLES).text), []
    for request in (each for each in requests if not each.into and not each.supersedes):
        with suppress(AkmError):
            incoming = incoming_note(admitted(request).text)
            texts += [] if decide(request, incoming, lessons).kind else [incoming.body]
    return texts


def refused(refusal: AkmError) -> Routed:
    return Routed("refused", reasons=[refusal.message])


def admitted(request: Request) -> Request:
    """With LF line ends. Refused if it is empty, too large, not text, or holds a secret."""
    if request.into and request.supersedes:
        raise AkmError("usage", "Give --into or --supersedes, not both.")
    text = with_lf(request.text).removeprefix("\ufeff")
    options = [
        value for value in vars(replace(request, text="")).values() if isinstance(value, str)
    ]
    if not text.strip():
        raise RefusedError(
            "empty", "The text is empty. Give it as an argument, on stdin or with --file."
        )
    if len(text.encode(errors="replace")) > MAX_BYTES:
        raise RefusedError("too-large", f"The text is larger than {MAX_BYTES >> 20} MB. Split it.")
    if any("\0" in each or printable(each) != each for each in (text, *options)):
        raise RefusedError("binary", "The text has bytes that are not text. Save it as UTF-8.")
    refuse_secrets("the text", text)
    refuse_secrets("the options", *options)
    if fault := header_fault(text):
        raise RefusedError("frontmatter-invalid", f"The text was not saved: {fault}.")
    return replace(request, text=text)


def _supersede(
    edit: VaultEdit, request: Request, incoming: Note, decision: Decision | None
) -> Routed:
    """The new text takes the old one's kind, project and pointer, unless it is told otherwise."""
    old = find_body(edit, request.supersedes or "")
    note = edit.note(old.path)
    item = note.item(old.item or "")
    if decision is None:
        kind = kind_at(old.path, note.layer, note.get("akmType"))
        if kind is None:
            raise AkmError("usage", f"{old.path} has no layer yet. Add --as.")
        kind = (
            Kind("context", PREFERENCE)
            if item and (old.path.startswith(USERS) or item.remark.kind == PREFERENCE)
            else kind
        )
        reason = f"it replaces {old}"
        decision = settled(kind, incoming.body, reason, chosen=old.path.startswith(MEMORY))
    was_pinned = bool(pins.pins_of(edit, old) or (item and item.remark.pinned))
    request = replace(
        request,
        pin=request.pin or was_pinned,
        when=request.when or (item.remark.cue if item else note.get("akmWhen")) or None,
        project=request.project or note.get("akmProject") or None,
    )
    filing = Filing(edit, request, incoming, decision, {"akmSupersedes": edit.link(old)})
    routed = filing.file()
    new = Address.of_item(routed.path or "", routed.item)
    if new.path == old.path and new.anchor and not old.anchor:
        message = f"{old.path} holds many items. Name the one to replace: {note.stem}#^ID; `akm show` has the ids."
        raise AkmError("usage", message)
    if new != old:
        retire(edit, old, new)
        if was_pinned and not routed.pointer and not new.path.startswith(MEMORY):
            pins.pin(edit, new, filing.description)  # the old pointer has made room
    return routed
