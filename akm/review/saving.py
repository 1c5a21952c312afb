"""Filing a text that a model has worded, whether reflection was sure of it or the user accepted it."""

from akm.proposals import Save
from akm.routing.decide import settled
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import parse_kind
from akm.routing.request import Request, Routed
from akm.routing.route import admitted
from akm.routing.supersede import supersede
from akm.text.remark import BY_AN_ENTRY_FILE
from akm.vault.audience import Standing
from akm.vault.edit import VaultEdit


def save(edit: VaultEdit, step: Save) -> Routed:
    """Plans the text of a step into the vault, and archives the one that it replaces."""
    kind = parse_kind(step.as_type)
    request = Request(
        step.text,
        project=step.project or None,
        when=step.cue or None,
        topic=step.topic or None,
        supersedes=step.supersedes or None,
        title=None if kind.layer == "context" else step.title or None,  # an item has no title
        by=step.by,
        day=step.day,
        quote=step.quote,
        standing=Standing(step.origin, step.audience),
    )
    request = admitted(request)
    incoming = incoming_note(request.text)
    # Only the user's word may get a pin. A pin would repeat a rule to the runtime whose file has it.
    may_pin = step.origin == "user" and not step.by.endswith(BY_AN_ENTRY_FILE)
    decision = settled(kind, step.text, "a model judged so", chosen=may_pin)
    if step.supersedes:
        return supersede(edit, request, incoming, decision)
    return Filing(edit, request, incoming, decision).file()
