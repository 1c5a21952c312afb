"""`akm route`: check, decide, file."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from akm.changes.changeset import ChangeSet
from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError, RefusedError
from akm.routing.decide import Decision, decide
from akm.routing.examples import keep_example, lessons_in
from akm.routing.filing import Filing
from akm.routing.header import header_fault, incoming_note
from akm.routing.neighbours import with_neighbours
from akm.routing.request import Request, Routed
from akm.routing.scope import bind_repository, scoped
from akm.routing.supersede import supersede
from akm.routing.ties import project_for
from akm.secrets import refuse_secrets
from akm.text.decoding import MAX_BYTES, printable, with_lf
from akm.vault.audience import THE_USER, Listener
from akm.vault.cache.bodies import BODIES
from akm.vault.cache.fulltext import FULLTEXT
from akm.vault.catalog import Address
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.lists import EXAMPLES
from akm.vault.naming import project_key
from akm.vault.project_names import known_projects, refuse_a_slip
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

    named = request.project or incoming.get("akmProject")
    vault = vault.heard_by(_working_on_it(vault, request, named))

    def plan(edit: VaultEdit) -> Routed:
        placed = decision if incoming.get("akmProject") else scoped(edit, request, decision)
        if request.draft:
            edit.delete(request.draft)
        project = named or placed.project
        is_new = bool(
            project and project_key(project) not in known_projects(edit.vault.heard_by(THE_USER))
        )
        if request.supersedes:
            routed = supersede(edit, request, incoming, None if follows_a_note else placed)
        else:
            routed = Filing(edit, request, incoming, placed).file()
        if project and routed.project:
            bind_repository(edit, request, routed.project, is_new=is_new)
        if routed.outcome == "duplicate" or request.into or request.supersedes:
            return routed
        if placed.kind and placed.chosen and guess.kind is None:
            standing = edit.standing(Address.of_item(routed.path or "", routed.item))
            keep_example(edit, incoming.body, placed.kind, standing)
        return with_neighbours(edit, routed, incoming.body)

    return edit_vault(vault, consent, plan, FULLTEXT, BODIES)


def _working_on_it(vault: Vault, request: Request, named: str) -> Listener:
    """The caller, as one who also works on the project that the text is going to."""
    listener, around = vault.listener, request.around
    repository = around.repository if around else None
    if named:
        refuse_a_slip(vault, named, meant=[repository.title] if repository else [])
    elif around and repository and not around.project and listener.projects is not None:
        named = project_for(VaultEdit(vault, ChangeSet(vault.decode)), repository)
    return listener.also_on(named) if named else listener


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
