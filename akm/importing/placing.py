"""The kind of an entry that no model has judged: by its file, or else by the offline classifier."""

from dataclasses import replace

from akm.importing.entries import Entry
from akm.routing.decide import Decision, decide, settled
from akm.routing.examples import Lesson
from akm.routing.header import incoming_note
from akm.routing.kinds import PREFERENCE, Kind
from akm.routing.request import Request
from akm.text.safety import is_order

_FACT = Kind("context", "domain")
_RULE = Kind("context", "constraint")
_RECORD = Kind("action", "run")
_BY_ORIGIN = {
    "user": Kind("context", PREFERENCE),
    "failure": Kind("evaluation", "failure-pattern"),
    "rule": _RULE,
    "project": _FACT,
    "reference": _FACT,
}
# An agent's memory holds no originals or deliverables, and a guess must not open every session.
_LAYERS_THAT_MAY_BE_GUESSED = ("knowledge", "procedure", "evaluation", "action")


def decision_for(entry: Entry, lessons: list[Lesson]) -> Decision:
    """Decides what kind an entry is: by its file, the user's own rules, or the classifier."""
    text = entry.in_context
    if entry.skill:
        return settled(Kind("procedure", "skill"), text, "it is a skill")
    if entry.file.about:
        kind = _BY_ORIGIN[entry.file.about]
        return settled(kind, text, f"its file's kind is {entry.file.about}")
    guess = decide(Request(text), incoming_note(text), lessons)
    if guess.confidence == 1:  # a rule of the user's
        return guess
    if entry.file.form == "log":
        return settled(_RECORD, text, "it is the record of a day")
    if guess.kind and guess.kind.variety == "handoff":
        return replace(guess, kind=_RECORD)
    if guess.kind and guess.kind.layer in _LAYERS_THAT_MAY_BE_GUESSED:
        return guess
    if entry.file.form != "whole" and is_order(entry.text):
        return settled(_RULE, text, "it gives an order")
    return settled(_FACT, text, "an agent's memory is mostly about its user's own set-up")
