"""Filing an entry of a runtime's memory whose text is new to the vault."""

from dataclasses import replace

from akm.importing.entries import Entry
from akm.importing.job import MemoryJob
from akm.importing.placing import decision_for
from akm.routing.decide import Decision, settled
from akm.routing.filing import Filing
from akm.routing.header import incoming_note
from akm.routing.kinds import PREFERENCE, Kind
from akm.routing.request import Request
from akm.text import markdown
from akm.text.decoding import fold
from akm.text.frontmatter import render
from akm.vault.catalog import Address

_LONGEST_ITEM = 1000  # characters; a longer text is better found by a title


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
    if routed.outcome != "duplicate":
        job.addresses[entry] = routed.address
    if routed.path and routed.outcome in ("filed", "appended"):
        return Address.of_item(routed.path, routed.item)
    return None


def _decision(job: MemoryJob, group: list[Entry]) -> Decision:
    """Decides the layer of a group's text. Only what counts as chosen may get a pin."""
    first = group[0]
    if first.placement:
        may_pin = job.is_approved or bool(first.earlier and first.earlier.had_a_pin)
        chosen = may_pin and not first.placement.topic
        return settled(first.placement.kind, first.text, "a model judged so", chosen=chosen)
    about_the_user = (entry for entry in group if entry.file.about == "user")
    entry = next(about_the_user, group[0])
    guess = decision_for(entry, job.lessons)
    if job.choices.staging or _doubt_about(entry):
        return replace(guess, kind=None)
    return replace(guess, chosen=job.is_approved)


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
    request = Request(
        entry.text,
        project=job.project_of(entry),
        by=entry.runtime.name,
        day=entry.day or "",
        imported=True,
        standing=job.standing_of(group),
    )
    request = _with_what_is_known(request, entry)
    if _is_an_item(entry, decision.kind):
        return Filing(job.edit, request, incoming_note(entry.as_item), decision)
    origins = [each.file_origin for each in group]
    if entry.earlier:
        origins += entry.earlier.origins
    request = replace(
        request,
        title=entry.title,
        description=entry.summary,
        origins=tuple(dict.fromkeys(origins)),
    )
    text = job.siblings.relinked(entry, entry.in_context)
    if request.day:
        text = render({"date created": request.day}) + text
    filing = Filing(job.edit, request, incoming_note(text), decision)
    if entry.file.form == "whole" and not entry.skill:
        _keep_its_name(job, entry, filing)
    return filing


def _with_what_is_known(request: Request, entry: Entry) -> Request:
    """Adds a model's cue and topic to a request. What an earlier body of the text had comes first."""
    if entry.placement:
        request = replace(request, when=entry.placement.cue, topic=entry.placement.topic)
    earlier = entry.earlier
    if earlier is None:
        return request
    cue = earlier.cue or request.when
    day = request.day or earlier.day
    topic = earlier.topic or request.topic
    return replace(request, when=cue, topic=topic, day=day, pin=earlier.was_pinned_by_hand)


def _is_an_item(entry: Entry, kind: Kind | None) -> bool:
    """Tells whether an entry becomes a bullet in a list, as a preference that is no page or section does."""
    if kind is None or kind.variety not in (PREFERENCE, "user") or entry.file.form == "whole":
        return False
    if entry.placement is None:
        return kind.variety == PREFERENCE
    if markdown.HEADING.match(entry.text) or len(entry.as_item) > _LONGEST_ITEM:
        return False
    return kind.variety == PREFERENCE or "\n" not in entry.text


def _keep_its_name(job: MemoryJob, entry: Entry, filing: Filing) -> None:
    """Keeps a whole file's name: as the note's own if its neighbours link to it, and else as an alias."""
    filing.stem = job.siblings.stem_for(entry)
    name = entry.file.path.stem
    if not filing.stem and not job.edit.is_taken(fold(name)):
        filing.extra_fields["aliases"] = [name]
