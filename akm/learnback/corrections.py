"""The corrections that wait for the user. None enters the vault unless they keep it.

A correction is the list of the sayings of one matter, oldest first. It has the id of the first.
"""

import re
from dataclasses import replace

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.recall.sayings import SAVED, Saying, Sayings
from akm.routing.decide import decide
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.neighbours import with_neighbours
from akm.routing.request import Request, Routed
from akm.routing.route import admitted
from akm.text.conflicts import disagreement
from akm.text.matter import matter_of, swaps_a_word
from akm.text.neighbours import Neighbours
from akm.text.similarity import overlap
from akm.vault.audience import Standing
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.instances import is_assistant
from akm.vault.vault import Vault

_OVERLAP_OF_ONE_MATTER = 0.6
_OF_THIS_PROJECT = (
    r"\b(?:this|our) (?:whole )?(?:project|repo\w*|codebase|app)\b"
    r"|(?:이|우리) ?(?:프로젝트|레포|저장소)"
)


def unsettled_corrections(vault: Vault) -> list[list[Saying]]:
    """Lists the corrections that nobody has saved since they were last said.

    What a scan found only once is not worth the user's time, and is left out.
    """
    unsaved = [sayings for sayings in _by_matter(vault) if not sayings[-1].settled]
    return [sayings for sayings in unsaved if times_said(sayings) > 1 or sayings[0].heard]


def times_said(sayings: list[Saying]) -> int:
    """Counts how often these were typed. A resumed session copies its past, which counts once."""
    moments: set[tuple[str, str, float]] = set()
    for saying in sayings:
        moments.update((saying.runtime, saying.text, moment) for moment in saying.times)
    return len(moments)


def sayings_named(vault: Vault, name: str) -> list[Saying]:
    """Finds the sayings of the correction that has this id."""
    for sayings in _by_matter(vault):
        if any(saying.id == name for saying in sayings):
            return sayings
    raise AkmError(
        "correction-not-found", f"No correction has the id {name}. See `akm corrections list`."
    )


def keep(vault: Vault, name: str, request: Request, consent: Consent) -> tuple[Routed, Receipt]:
    """Saves a correction in the vault, as a change of its own."""
    return edit_vault(vault, consent, lambda edit: plan_keeping(edit, name, request), outside=True)


def plan_keeping(edit: VaultEdit, name: str, request: Request) -> Routed:
    """Plans the saving of a correction, in its latest wording unless `request` has a text.

    The correction waits again if the change is undone.
    """
    sayings = sayings_named(edit.vault, name)
    latest = sayings[-1]
    text = request.text or latest.text
    project = request.project
    if not project and re.search(_OF_THIS_PROJECT, text.lower()):
        project = latest.project
    as_type = request.as_ or "preference"
    request = admitted(replace(request, text=text, as_=as_type, project=project or None))
    incoming = incoming_note(request.text)
    routed = Filing(edit, request, incoming, decide(request, incoming, [])).file()
    for saying in sayings:
        Sayings(edit.vault.root).save(replace(saying, settled=SAVED), edit.changes)
    if routed.outcome == "duplicate":
        return routed
    return with_neighbours(edit, routed, request.text)


def dismiss(vault: Vault, name: str, consent: Consent) -> None:
    """Deletes a correction's words for good, so that it is never listed again."""
    sayings = sayings_named(vault, name)
    if not consent.dry_run:
        Sayings(vault.root).dismiss(saying.digest for saying in sayings)


def _by_matter(vault: Vault) -> list[list[Saying]]:
    """Groups the sayings that say the same, or that repeat the same rule."""
    groups: list[list[Saying]] = []
    earlier = Neighbours[tuple[set[str], list[Saying]]]()
    for saying in _heard_sayings(vault):
        keys = _keys_of(saying)
        for other_keys, group in earlier.near(keys):
            is_near = overlap(keys, other_keys) >= _OVERLAP_OF_ONE_MATTER
            if saying.rule in other_keys or (is_near and _say_the_same(group[-1], saying)):
                break
        else:
            group = []
            groups.append(group)
        group.append(saying)
        earlier.add((keys, group), keys)
    return groups


def _keys_of(saying: Saying) -> set[str]:
    """Lists what a saying is compared by: its main terms and the rule it repeats, or else its digest."""
    keys = set(matter_of(saying.text))
    if saying.rule:
        keys.add(saying.rule)
    return keys or {saying.digest}


def _heard_sayings(vault: Vault) -> list[Saying]:
    """Lists the sayings that the vault's listener may hear.

    An agent is told only what was typed to its own runtime, and an assistant's profiles nothing.
    """
    sayings = Sayings(vault.root).all()
    listener = vault.listener
    if listener.is_user:
        return sayings
    if listener.in_group or is_assistant(listener.instance):
        return []
    own = (saying for saying in sayings if saying.runtime == listener.instance)
    return [saying for saying in own if listener.hears(Standing(project=saying.project))]


def _say_the_same(first: Saying, second: Saying) -> bool:
    """Tells whether two sayings with many words in common are neither opposites nor about two things."""
    return not disagreement(first.text, second.text) and not swaps_a_word(first.text, second.text)
