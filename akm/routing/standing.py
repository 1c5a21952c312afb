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
    Origin,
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
    """`advice` tells an agent that it did not get the audience that it asked for."""

    standing: Standing
    advice: list[str]


def standing_for(
    edit: VaultEdit, request: Request, incoming: Note, decision: Decision, project: str
) -> Placed:
    """Works out the standing of a text that the vault's listener saves."""
    if request.standing:
        return Placed(request.standing._replace(project=project), [])
    speaker = edit.vault.listener
    is_source = request.source or (decision.kind and decision.kind.layer == "source")
    origin: Origin = "outside" if is_source else speaker.origin
    kind = decision.kind
    if request.into:
        target = edit.note(edit.catalog.find(request.into).path)
        kind = (
            parse_kind(request.as_)
            if request.as_
            else kind_at(target.path, target.layer, target.get("akmType"))
        )
        project = project or target.project
    usual = Standing(origin, _usual_audience(speaker, request, kind, project), project)
    for reference in filter(None, [request.compiled_from, request.into, request.supersedes]):
        other = edit.standing(edit.catalog.find(reference))
        usual = _following(usual, other, speaker, rests_on_it=reference == request.compiled_from)
    standing = lowered_by_header(usual, incoming)
    if not request.audience:
        return Placed(standing, [])
    asked = parse_audience(request.audience)
    if speaker.is_user or covers(standing.audience, asked):
        return Placed(standing._replace(audience=asked), [])
    granted = in_both(standing.audience, asked)
    granted = in_both(standing.audience, speaker.name) if granted == NOBODY else granted
    advice = f"It is for {granted}: only the user can widen that, with `akm mv NOTE --audience`."
    return Placed(standing._replace(audience=granted), [advice])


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
    """For an import, which knows where a text is from. Its header may still lower that."""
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


def _usual_audience(speaker: Listener, request: Request, kind: Kind | None, project: str) -> str:
    if speaker.is_user:
        return MINE
    is_of_their_life = kind is not None and kind.variety == "user" and not request.supersedes
    if speaker.in_group or is_of_their_life or (request.as_ or "").lower() == "user":
        return speaker.name
    if project or not is_assistant(speaker.instance):
        return MINE
    return MINE if _is_how_to_work(request, kind) else speaker.name


def _is_how_to_work(request: Request, kind: Kind | None) -> bool:
    """Whether an assistant has said so itself. A guess of the router's widens nothing."""
    if kind is None or not (request.as_ or request.source or request.supersedes or request.into):
        return False
    if kind.layer == "context":
        is_guessed = (request.as_ or "").strip().lower() == "context"
        return kind.variety in (PREFERENCE, "constraint") and not is_guessed
    return kind.layer in _HOW_TO_WORK


def _following(new: Standing, old: Standing, speaker: Listener, *, rests_on_it: bool) -> Standing:
    """What replaces a note, or is drawn from it, reaches nobody whom that note did not reach."""
    if rests_on_it and not speaker.is_user:  # an agent's summary of a page is still the page's word
        new = new._replace(origin=lowest(new.origin, old.origin))
    if speaker.is_user and not rests_on_it:
        return new._replace(audience=old.audience)
    audience = in_both(new.audience, old.audience)
    return new._replace(audience=old.audience if audience == NOBODY else audience)
