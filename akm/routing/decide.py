"""Choosing the layer, from the best evidence at hand."""

from dataclasses import dataclass, field, replace

from akm.routing.classifier import DISCARD, Guess, classify
from akm.routing.examples import Lesson, matching_rule, nearest_example
from akm.routing.header import known_fields
from akm.routing.kinds import Kind, kind_named, parse_kind
from akm.routing.request import Candidate, Request
from akm.vault.layers import LAYERS
from akm.vault.note import Note
from akm.vault.standing import address_in

CERTAIN = 0.75  # the classifier files on its own from here
_ALIKE = 0.25  # a corrected example counts from here
_SAME = 0.4  # and from here it overrules the classifier
_WEIGHT_OF_ALIKE = 0.6  # the share of the score that such an example gives to its layer
_WEIGHT_OF_SAME = 0.8
_CANDIDATES = 3


@dataclass(frozen=True)
class Decision:
    """What the router takes a text for, and why.

    With no `kind`, nothing is sure enough. Only what was `chosen`, and not guessed, may get a pin.
    """

    kind: Kind | None
    confidence: float
    reasons: list[str]
    candidates: list[Candidate] = field(default_factory=list)
    chosen: bool = False
    project: str | None = None


def decide(request: Request, incoming: Note, lessons: list[Lesson]) -> Decision:
    """Chooses a text's kind: by the options, else its header, else the user's rules, else a guess."""
    text = incoming.body
    if request.as_:
        reason = f"asked for with --as {request.as_}"
        return settled(parse_kind(request.as_), text, reason, chosen=True)
    if request.source:
        return settled(Kind("source"), text, "--source names its origin")
    named = _named_in_header(incoming)
    if named:
        return settled(named, text, "its frontmatter names the layer")
    if address_in(incoming):
        return settled(Kind("source"), text, "its frontmatter names the page it was clipped from")
    if request.project:
        return settled(Kind("context", "project"), text, "--project names its project")
    rule = matching_rule(lessons, text)
    if rule:
        decision = settled(rule.kind, text, f'your rule for "{rule.text}"')
        return replace(decision, project=rule.project)
    return _guessed(text, lessons)


def settled(kind: Kind, text: str, reason: str, *, chosen: bool = False) -> Decision:
    """Makes the decision for a text whose layer is certain."""
    return Decision(_completed(kind, text), 1.0, [reason], [Candidate(kind.layer, 1.0)], chosen)


def _guessed(text: str, lessons: list[Lesson]) -> Decision:
    """Asks the classifier, and weighs its answer with the most similar text that the user refiled."""
    guess = classify(text)
    scores = guess.scores
    kind = Kind(guess.layer)
    reason = f"it reads as {guess.layer}"
    if guess.evidence:
        reason += f": {', '.join(guess.evidence)}"
    example, likeness = nearest_example(lessons, text) or (None, 0)
    if example and likeness >= _ALIKE:
        weight = _WEIGHT_OF_SAME if likeness >= _SAME else _WEIGHT_OF_ALIKE
        kind = example.kind
        scores = {name: score * (1 - weight) for name, score in scores.items()}
        scores[kind.layer] = scores.get(kind.layer, 0) + weight
        reason = f"it is like one that you filed as {kind.name}"
    ranked = sorted(scores.items(), key=lambda entry: -entry[1])
    candidates = [Candidate(name, round(score, 3)) for name, score in ranked[:_CANDIDATES]]
    confidence = candidates[0].score
    if confidence < CERTAIN or kind.layer == DISCARD:
        return Decision(None, confidence, [reason], candidates)
    return Decision(_completed(kind, text, guess), confidence, [reason], candidates)


def _completed(kind: Kind, text: str, guess: Guess | None = None) -> Kind:
    """Picks the variety of a kind of which only the layer is known."""
    if kind.variety:
        return kind
    types = LAYERS[kind.layer].types
    if len(types) == 1 and kind.layer != "context":
        return Kind(kind.layer, types[0])
    return Kind(kind.layer, (guess or classify(text)).varieties[kind.layer])


def _named_in_header(note: Note) -> Kind | None:
    """Reads the kind from a note's `akmType`, or from its `akmLayer` where the two do not fit."""
    fields = known_fields(note)
    by_layer = kind_named(str(fields.get("akmLayer")))
    by_type = kind_named(str(fields.get("akmType")))
    if by_type and (by_layer is None or by_type.layer == by_layer.layer):
        return by_type
    return by_layer
