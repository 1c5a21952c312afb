"""Filing an entry of a runtime's memory whose text is new to the vault."""

from dataclasses import replace

from akm.importing.entries import Entry
from akm.importing.job import MemoryJob
from akm.importing.placing import decision_for
from akm.routing.ask import Described
from akm.routing.decide import Decision
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import PREFERENCE
from akm.routing.request import Request
from akm.text.decoding import fold
from akm.text.frontmatter import render
from akm.vault.catalog import Address


def file_entry(job: MemoryJob, group: list[Entry]) -> Address | None:
    """Files the text that a group of entries share. Returns its address if it went into a layer."""
    entry = group[0]
    planned = job.planned[entry]
    decision = _decision(job, group)
    if planned.reason:  # its earlier note could not be updated, so the user must join the two
        decision = replace(decision, kind=None)
    routed = _filing(job, group, decision).file()
    planned.record_filing(routed)
    planned.reason = planned.reason or _doubt_about(entry)
    if routed.path and routed.outcome in ("filed", "appended"):
        return Address.of_item(routed.path, routed.item)
    return None


def _decision(job: MemoryJob, group: list[Entry]) -> Decision:
    """Decides the layer of a group's text. It counts as chosen, because the user approves the plan."""
    about_the_user = (entry for entry in group if entry.file.about == "user")
    entry = next(about_the_user, group[0])
    guess = decision_for(entry, job.lessons)
    if job.choices.staging or _doubt_about(entry):
        return replace(guess, kind=None)
    if guess.kind is None and job.asker:
        guess = job.asker.answered(entry.in_context, guess)
    return replace(guess, chosen=True)


def _doubt_about(entry: Entry) -> str | None:
    """Says why a person must judge an entry, if one must."""
    if entry.is_edited_stub:
        return "it was a pointer to a note, and has been edited; work the change into that note"
    if len(entry.file.projects) > 1:
        return f"it could belong to {' or '.join(entry.file.projects)}"
    return None


def _filing(job: MemoryJob, group: list[Entry], decision: Decision) -> Filing:
    """Prepares to file a group's text: as an item if it is one preference, and else as a note."""
    entry = group[0]
    described = Described()
    if job.asker:
        described = job.asker.described(entry.in_context)
    request = Request(
        entry.text,
        project=job.project_of(entry),
        when=described.when,
        by=entry.runtime.name,
        day=entry.day or "",
        imported=True,
        standing=job.standing_of(group),
    )
    if decision.kind and decision.kind.variety == PREFERENCE and entry.file.form != "whole":
        return Filing(job.edit, request, incoming_note(entry.as_item), decision)
    request = replace(
        request,
        title=described.title or entry.title,
        description=entry.summary,
        origins=tuple(dict.fromkeys(each.file_origin for each in group)),
    )
    text = job.siblings.relinked(entry, entry.in_context)
    if entry.day:
        text = render({"date created": entry.day}) + text
    filing = Filing(job.edit, request, incoming_note(text), decision)
    if entry.file.form == "whole" and not entry.skill:
        _keep_its_name(job, entry, filing)
    return filing


def _keep_its_name(job: MemoryJob, entry: Entry, filing: Filing) -> None:
    """Keeps a whole file's name: as the note's own if its neighbours link to it, and else as an alias."""
    filing.stem = job.siblings.stem_for(entry)
    name = entry.file.path.stem
    if not filing.stem and not job.edit.is_taken(fold(name)):
        filing.extra_fields["aliases"] = [name]
