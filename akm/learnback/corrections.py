"""The corrections that wait for the user. None enters the vault unless they keep it.

A correction is the list of the sayings with one wording, oldest first. It has the id of the first.
The record of a repeated rule is kept or dismissed by its id in the same way.
"""

import re
from dataclasses import replace

from akm.changes.transaction import Consent, Receipt
from akm.errors import AkmError
from akm.learnback.repeat_record import RepeatRecord, repeat_records
from akm.recall.lasting_phrases import correction_in
from akm.recall.sayings import SAVED, Saying, Sayings
from akm.routing.decide import decide
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.neighbours import with_neighbours
from akm.routing.request import Request, Routed
from akm.routing.route import admitted
from akm.vault.audience import MINE, Standing, in_both
from akm.vault.cache.memos import Memo
from akm.vault.catalog import Catalog
from akm.vault.edit import VaultEdit, edit_vault
from akm.vault.instances import is_assistant
from akm.vault.said_again import retold_of
from akm.vault.set_aside import key_of, set_aside
from akm.vault.vault import Vault

_OF_THIS_PROJECT = (
    r"\b(?:this|our) (?:whole )?(?:project|repo\w*|codebase|app)\b"
    r"|(?:이|우리) ?(?:프로젝트|레포|저장소)"
)


def unsettled_corrections(vault: Vault) -> list[list[Saying]]:
    """Lists the corrections that nobody has saved, nor reflected on, since they were last said."""
    unreflected = {saying.key for saying in Sayings(vault.root).unreflected()}
    unsaved = [sayings for sayings in _by_wording(vault) if not sayings[-1].settled]
    return [each for each in unsaved if each[-1].key in unreflected and _is_worth_asking(each)]


def last_words(record: RepeatRecord, catalog: Catalog) -> str:
    """Gives the words in which the user last repeated a record's rule, if they are kept."""
    address = record.address(catalog)
    if address is None:
        return ""
    moments = {repeat.moment for repeat in record.repeats}
    own = [each for each in retold_of(catalog.vault, address, catalog) if each.moment in moments]
    if not own:
        return ""
    return max(own).quote


def times_said(sayings: list[Saying]) -> int:
    """Counts how often these were typed. A resumed session copies its past, which counts once."""
    moments: set[tuple[str, str, float]] = set()
    for saying in sayings:
        moments.update((saying.runtime, saying.text, moment) for moment in saying.times)
    return len(moments)


def sayings_named(vault: Vault, name: str) -> list[Saying]:
    """Finds the sayings of the correction that has this id."""
    for sayings in _by_wording(vault):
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
    record = _record_named(edit.vault, name)
    if record:
        sayings = []
        rule = record.rule(edit.catalog)
        text = request.text or last_words(record, edit.catalog)
        request = _beside(rule, request)
        set_aside(edit, [key_of("correction", name)])
    else:
        sayings = sayings_named(edit.vault, name)
        text = request.text or sayings[-1].text
        if not request.project and re.search(_OF_THIS_PROJECT, text.lower()):
            request = replace(request, project=sayings[-1].project)
    as_type = request.as_ or "preference"
    request = admitted(replace(request, text=text, as_=as_type, project=request.project or None))
    incoming = incoming_note(request.text)
    routed = Filing(edit, request, incoming, decide(request, incoming, [])).file()
    for saying in sayings:
        Sayings(edit.vault.root).save(replace(saying, settled=SAVED), edit.changes)
    if routed.outcome == "duplicate":
        return routed
    return with_neighbours(edit, routed, request.text)


def dismiss(vault: Vault, name: str, consent: Consent) -> None:
    """Deletes a correction's words for good, so that it is never listed again."""
    if _record_named(vault, name):
        edit_vault(vault, consent, lambda edit: _plan_dismissal(edit, name))
        return
    sayings = sayings_named(vault, name)
    if not consent.dry_run:
        Sayings(vault.root).dismiss(saying.digest for saying in sayings)


def _plan_dismissal(edit: VaultEdit, name: str) -> None:
    """Plans that a repeated rule is listed no more. Its record stays."""
    set_aside(edit, [key_of("correction", name)])
    edit.changes.summary = f"Dismiss the correction {name}"


def _record_named(vault: Vault, name: str) -> RepeatRecord | None:
    """Finds the record of a repeated rule that has this id."""
    return next((record for record in repeat_records(vault) if record.id == name), None)


def _beside(rule: Memo | None, request: Request) -> Request:
    """Gives the words of a repeat the project and the audience of their rule."""
    if rule is None:
        return request
    standing = Standing("user", in_both(rule.audience, MINE))
    return replace(request, project=request.project or rule.project, standing=standing)


def _is_worth_asking(sayings: list[Saying]) -> bool:
    """Tells whether a correction should be listed. One that a scan found once must be explicit."""
    first = sayings[0]
    return times_said(sayings) > 1 or bool(first.heard or correction_in(first.text))


def _by_wording(vault: Vault) -> list[list[Saying]]:
    """Groups the sayings that have the same words, whatever their case and punctuation."""
    groups: dict[str, list[Saying]] = {}
    for saying in _heard_sayings(vault):
        groups.setdefault(saying.digest, []).append(saying)
    return list(groups.values())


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
