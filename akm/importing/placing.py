"""The layer of an entry: by where it came from, and by its text only where that says nothing."""

import re
from dataclasses import replace

from akm.importing.entries import Entry
from akm.importing.hints import kind_by_name
from akm.routing.classifier import DISCARD, classify
from akm.routing.decide import Decision, decide, settled
from akm.routing.examples import Lesson
from akm.routing.header import incoming_note
from akm.routing.kinds import PREFERENCE, Kind
from akm.routing.request import Request
from akm.text.prevention import tells_of_failure
from akm.text.safety import is_order

_BY_ORIGIN = {
    "user": Kind("context", PREFERENCE),
    "failure": Kind("evaluation", "failure-pattern"),
    "rule": Kind("context", "constraint"),
    "project": Kind("context", "domain"),
    "reference": Kind("context", "domain"),
}
# An agent's memory is mostly about its user's own set-up, and holds no originals.
_PRIOR = {"context": 3.0, "operational-memory": 1.5, "output": 0.3, DISCARD: 0.3}
_SURE = 0.45


def decision_for(entry: Entry, lessons: list[Lesson]) -> Decision:
    """Decides what kind an entry is: by its file, the user's rules, its headings, or its words."""
    text = entry.in_context
    if entry.skill:
        return settled(Kind("procedure", "skill"), text, "it is a skill")
    if kind := _BY_ORIGIN.get(entry.file.about):
        return _placed(entry, settled(kind, text, f"its file's kind is {entry.file.about}"))
    guess = decide(Request(text), incoming_note(text), lessons)
    if guess.confidence == 1:  # a rule of the user's
        return guess
    if kind := _by_name(entry):
        return _placed(entry, settled(kind, text, "its heading or its place says so"))
    scores = {
        layer: score * _PRIOR.get(layer, 1)
        for layer, score in classify(text).scores.items()
        if _has_shape_of(layer, entry)
    }
    layer = max(scores, key=scores.__getitem__)
    if layer == DISCARD or scores[layer] < _SURE * sum(scores.values()):
        if entry.file.form == "log" or re.search(r"\d{4}-?\d\d-?\d\d", entry.file.path.stem):
            return settled(Kind("action", "run"), text, "it is the record of a day")
        if layer == DISCARD or entry.file.form == "whole":
            return replace(guess, kind=None)
        layer = "context"
    variety = (
        "failure-pattern" if layer == "evaluation" else "workflow" if layer == "procedure" else ""
    )
    if layer == "context" and not is_order(entry.text):
        variety = "domain"
    return _placed(
        entry, settled(Kind(layer, variety), text, f"in an agent's memory, it reads as {layer}")
    )


def _by_name(entry: Entry) -> Kind | None:
    """Gives the kind that an entry's headings, file name or folders suggest, or None.

    A list that is called knowledge holds all sorts, so only a document goes by that word.
    """
    path, is_document = entry.file.path, entry.file.form == "whole"
    folders = [
        name for name in reversed(path.parent.parts[-2:]) if name not in entry.runtime.home.parts
    ]
    kind = kind_by_name(
        *reversed(entry.passage.headings), path.stem, *(folders if is_document else ())
    )
    if kind is None or kind.layer == "source" or (kind.layer == "knowledge" and not is_document):
        return None
    if kind.layer == "evaluation" and not tells_of_failure(entry.text):
        return Kind("operational-memory", "memory")
    return kind


def _has_shape_of(layer: str, entry: Entry) -> bool:
    """Tells whether an entry has the form that a layer needs, such as a procedure's steps."""
    is_document = entry.file.form == "whole"
    shapes = {
        "procedure": re.search(r"(?m)^\s*(?:2[.)] |```|#+ .*\b2\b)", entry.text),
        "evaluation": tells_of_failure(entry.text[: 200 if is_document else None]),
        "action": entry.day or is_document,
        "output": is_document,
        "operational-memory": not is_document and is_order(entry.text),
        "knowledge": is_document or not is_order(entry.text),
        "source": False,
    }
    return bool(shapes.get(layer, True))


def _placed(entry: Entry, decision: Decision) -> Decision:
    """Adjusts the kind that was decided for an entry to what is known of where it came from.

    A fact is a project's only where that project is known. Otherwise every session may recall it.
    """
    kind = decision.kind
    if kind and kind.variety in ("project", "domain"):
        kind = Kind("context", "project" if len(entry.file.projects) == 1 else "domain")
    elif kind and kind.variety == "handoff":  # an old one would open every session
        kind = Kind("action", "run")
    elif (
        kind
        and kind.variety in (PREFERENCE, "user")
        and entry.file.about != "user"
        and "\n" in entry.text
    ):
        kind = Kind("context", "domain")
    return replace(decision, kind=kind)
