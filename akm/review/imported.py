"""Imported notes that a model would not keep. They stay until the user agrees."""

from collections.abc import Iterator

from akm.proposals import Choice, Dismiss, Proposal
from akm.review.choices import LEAVE, archiving
from akm.review.contents import Contents
from akm.review.stored import stored_proposals
from akm.text.safety import is_vital
from akm.text.similarity import body_key
from akm.vault.catalog import Address
from akm.vault.standing import standing_of


def junk_proposal(address: Address, text: str, why: str) -> Proposal:
    """Asks whether to archive an imported note. One that reads as a safety rule is in no group."""
    groups = ["imported, and not worth keeping"]
    if is_vital(text):
        groups = []
    return Proposal(
        kind="junk",
        subject=str(address),
        text=text,
        why=f"it was imported, and {why}",
        choices=[archiving(str(address)), Choice(LEAVE.key, "keep it", Dismiss())],
        path=address.path,
        item=address.item,
        groups=groups,
        details={"words": body_key(text)},
    )


def junk(contents: Contents) -> Iterator[Proposal]:
    """Finds the stored proposals of this kind whose note is still as it was judged."""
    vault = contents.vault
    for proposal in stored_proposals(vault.root):
        if proposal.kind != "junk" or not proposal.path:
            continue
        note = vault.read(proposal.path)
        item = note.item(proposal.item)
        words = item.text if item else note.body
        is_unchanged = body_key(words) == proposal.details.get("words")
        if is_unchanged and vault.listener.hears(standing_of(note, proposal.item)):
            yield proposal
