"""Finds what a model has said of the runtimes' own instructions, and that still holds."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from akm.changes.files import DISK
from akm.config import tilde
from akm.diagnosis.reading import Reading, stored_verdicts
from akm.diagnosis.verdicts import judged_problems
from akm.proposals import Evidence, Proposal
from akm.runtimes import registry
from akm.text import gist
from akm.vault.vault import Vault

_QUOTE_LENGTH = 200


def in_instructions(vault: Vault) -> list[Proposal]:
    """Reads again the instructions on which there are verdicts, and lists each problem once."""
    if not vault.listener.is_user:  # they quote the files of every runtime
        return []
    verdicts = [each for each in stored_verdicts(vault) if each["problem"] != "none"]
    places = dict.fromkeys((each["runtime"], each["folder"]) for each in verdicts)
    if not places:
        return []
    runtimes = {runtime.label: runtime for runtime in registry.select(vault.config, ())}
    found: dict[str, Proposal] = {}
    for label, folder in places:
        if label in runtimes and Path(folder).is_dir():
            for proposal in questions_on(Reading(runtimes[label], Path(folder), vault, DISK)):
                found.setdefault(proposal.id, proposal)
    return list(found.values())


def questions_on(reading: Reading) -> Iterator[Proposal]:
    """Words the judged problems of one reading for the queue, where each must say where it is."""
    for proposal in judged_problems(reading):
        paths = [Path(each.path or "") for each in proposal.evidence]
        # What is only in the vault is judged as notes.
        if not proposal.is_urgent or all(map(reading.is_in_vault, paths)):
            continue
        *others, last = proposal.evidence
        quotes = [f'"{gist.shorten(each.text, _QUOTE_LENGTH)}" ({_place(each)})' for each in others]
        yield replace(
            proposal,
            text=f"{last.text} ({_place(last)})",
            why=": ".join([*quotes, proposal.why]),
            path=None,
            evidence=[Evidence(each.text) for each in proposal.evidence],
            groups=[f"in {tilde(paths[-1])}"],
            is_urgent=proposal.kind == "conflict",
        )


def _place(quote: Evidence) -> str:
    """Names the file and the line of a quote."""
    return f"{tilde(quote.path or '')}:{quote.line}"
