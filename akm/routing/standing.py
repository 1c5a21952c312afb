"""The origin and audience of a text that is saved. They follow from the way it came in.

A text, its header and an agent's options can lower either, and none of them can raise one.
"""

from dataclasses import replace
from typing import NamedTuple

from akm.errors import AkmError
from akm.routing.decide import Decision
from akm.routing.kinds import PREFERENCE, Kind, kind_at, parse_kind
from akm.routing.request import Request
from akm.runtimes import registry
from akm.vault.audience import (
    GROUP,
    MINE,
    NOBODY,
    OPEN,
    Listener,
    Standing,
    covers,
    in_both,
    joined,
    lowest,
    origin_named,
)
from akm.vault.edit import VaultEdit
from akm.vault.instances import installed, is_assistant, label_of
from akm.vault.note import Note
from akm.vault.standing import AUDIENCE, ORIGIN, address_in, audience_in

_HOW_TO_WORK = ("knowledge", "procedure", "evaluation", "operational-memory", "source")


class Placed(NamedTuple):
    """A text's standing. `advice` tells an agent that it did not get the audience that it asked for."""

    standing: Standing
    advice: list[str]


def standing_for(
    edit: VaultEdit, request: Request, incoming: Note, decision: Decision, project: str
) -> Placed:
    """Works out the standing of a text that the vault's listener saves."""
    if request.standing:
        return Placed(request.standing._replace(project=project), [])
    speaker = edit.vault.listener
    usual = _usual_standing(edit, request, decision, project)
    if request.compiled_from:
        usual = _drawn_from(edit.standing(edit.catalog.find(request.compiled_from)), usual, speaker)
    followed = request.into or request.supersedes
    if followed:
        usual = _following(edit.standing(edit.catalog.find(followed)), usual, speaker)
    return as_asked(lowered_by_header(usual, incoming), request.audience, speaker)


def as_asked(usual: Standing, audience: str | None, speaker: Listener) -> Placed:
    """Applies `--audience`. An agent gets only as much of it as is no wider than the usual one."""
    if not audience:
        return Placed(usual, [])
    asked = parse_audience(audience)
    if speaker.is_user or covers(usual.audience, asked):
        return Placed(usual._replace(audience=asked), [])
    granted = in_both(usual.audience, asked)
    if granted == NOBODY:
        granted = in_both(usual.audience, speaker.name)
    advice = f"It is for {granted}: only the user can widen that, with `akm mv NOTE --audience`."
    return Placed(usual._replace(audience=granted), [advice])


def lowered_by_header(standing: Standing, incoming: Note) -> Standing:
    """Takes from a text's own header what lowers its standing, such as the page it was clipped from."""
    origins = [standing.origin]
    if incoming.get(ORIGIN):
        origins.append(origin_named(incoming.get(ORIGIN)))
    elif incoming.get("akmBy"):
        origins.append("agent")
    if address_in(incoming):
        origins.append("outside")
    audience = standing.audience
    if incoming.get_list(AUDIENCE) and not covers(audience_in(incoming), MINE):
        audience = in_both(audience, audience_in(incoming))
    return standing._replace(origin=lowest(*origins), audience=audience)


def with_standing(request: Request, standing: Standing, text: Note) -> Request:
    """Settles the standing of a text that an import knows the source of. Its header may still lower it."""
    return replace(request, standing=lowered_by_header(standing, text))


def parse_audience(given: str) -> str:
    """Reads a WHO argument. Naming an instance that serves group chats means those chats."""
    labels = {runtime.label.lower() for runtime in registry.all_runtimes()}
    labels |= {each.label for each in installed()}
    shared = {each.label for each in installed() if each.shared and not each.folder}
    names = []
    for word in (word.strip().lower() for word in given.split(",")):
        label = label_of(word.removesuffix(GROUP))
        if word in (MINE, OPEN, NOBODY):
            names.append(word)
        elif label not in labels:
            choices = ", ".join([MINE, OPEN, NOBODY, *sorted(labels)])
            raise AkmError("audience-unknown", f"`{word}` is no audience. Choose from {choices}.")
        elif word.endswith(GROUP) or label in shared:
            names.append(label + GROUP)
        else:
            names.append(label)
    return joined(*names)


def _usual_standing(
    edit: VaultEdit, request: Request, decision: Decision, project: str
) -> Standing:
    """Gives the standing that follows from who saves a text, and from what kind it is."""
    speaker = edit.vault.listener
    kind = decision.kind
    origin = speaker.origin
    is_a_citation = speaker.is_user and request.into  # the user adds to a note, and says where from
    if (request.source and not is_a_citation) or (kind and kind.layer == "source"):
        origin = "outside"
    if request.into:
        target = edit.note(edit.catalog.find(request.into).path)
        project = project or target.project
        kind = kind_at(target.path, target.layer, target.get("akmType"))
    if request.into and request.as_:
        kind = parse_kind(request.as_)
    if stays_with_the_speaker(speaker, request, kind, project):
        return Standing(origin, speaker.name, project)
    return Standing(origin, MINE, project)


def stays_with_the_speaker(
    speaker: Listener, request: Request, kind: Kind | None, project: str
) -> bool:
    """Tells whether a text is a group chat's, a fact of the user's life, or an assistant's own context."""
    if speaker.is_user:
        return False
    is_guessed_from_a_note = not request.as_ and (request.into or request.supersedes)
    is_of_their_life = kind is not None and kind.variety == "user" and not is_guessed_from_a_note
    if speaker.in_group or is_of_their_life:
        return True
    return is_assistant(speaker.instance) and not project and not _is_how_to_work(request, kind)


def _is_how_to_work(request: Request, kind: Kind | None) -> bool:
    """Tells whether an assistant has said that a text is how to work. A guess of the router's is not enough."""
    if kind is None or not (request.as_ or request.source or request.supersedes or request.into):
        return False
    if kind.layer == "context":
        is_guessed = (request.as_ or "").strip().lower() == "context"
        return kind.variety == PREFERENCE and not is_guessed
    return kind.layer in _HOW_TO_WORK


def _drawn_from(source: Standing, new: Standing, speaker: Listener) -> Standing:
    """Limits a compiled note by its source. An agent's summary of a page is still the page's word."""
    if not speaker.is_user:
        new = new._replace(origin=lowest(new.origin, source.origin))
    return _within(source, new)


def _following(old: Standing, new: Standing, speaker: Listener) -> Standing:
    """Limits a text by the note that it replaces or is added to. The user's keeps that note's audience."""
    if speaker.is_user:
        return new._replace(audience=old.audience)
    return _within(old, new)


def _within(old: Standing, new: Standing) -> Standing:
    """Narrows a new text's audience, so that it reaches nobody whom an old one did not reach."""
    audience = in_both(new.audience, old.audience)
    if audience == NOBODY:
        audience = old.audience
    return new._replace(audience=audience)
