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


@dataclass(frozen=True)
class Decision:
    """With no `kind`, nothing is sure enough. Only what was `chosen` may write to memory."""

    kind: Kind | None
    confidence: float
    reasons: list[str]
    candidates: list[Candidate] = field(default_factory=list)
    chosen: bool = False
    project: str | None = None


def decide(request: Request, incoming: Note, lessons: list[Lesson]) -> Decision:
    text, fields = incoming.body, known_fields(incoming)
    if request.as_:
        return settled(
            parse_kind(request.as_), text, f"asked for with --as {request.as_}", chosen=True
        )
    if request.source:
        return settled(Kind("source"), text, "--source names its origin")
    if named := _named_in(fields.get("akmLayer"), fields.get("akmType")):
        return settled(named, text, "its frontmatter names the layer")
    if address_in(incoming):
        return settled(Kind("source"), text, "its frontmatter names the page it was clipped from")
    if request.project:
        return settled(Kind("context", "project"), text, "--project names its project")
    if rule := matching_rule(lessons, text):
        decision = settled(rule.kind, text, f'your rule for "{rule.text}"')
        return replace(decision, project=rule.project)
    return _guessed(text, lessons)


def settled(kind: Kind, text: str, reason: str, *, chosen: bool = False) -> Decision:
    return Decision(_completed(kind, text), 1.0, [reason], [Candidate(kind.layer, 1.0)], chosen)


def _guessed(text: str, lessons: list[Lesson]) -> Decision:
    guess = classify(text)
    scores, kind = guess.scores, Kind(guess.layer)
    reasons = [
        f"it reads as {guess.layer}" + (f": {', '.join(guess.evidence)}" if guess.evidence else "")
    ]
    if (nearest := nearest_example(lessons, text)) and nearest[1] >= _ALIKE:
        example, likeness = nearest
        share = 0.8 if likeness >= _SAME else 0.6
        scores = {name: score * (1 - share) for name, score in scores.items()}
        scores[example.kind.layer] = scores.get(example.kind.layer, 0) + share
        kind = example.kind
        reasons = [f"it is like one that you filed as {kind.name}"]
    ranked = sorted(scores.items(), key=lambda entry: -entry[1])
    candidates = [Candidate(name, round(score, 3)) for name, score in ranked[:3]]
    confidence = candidates[0].score
    if confidence < CERTAIN or kind.layer == DISCARD:
        return Decision(None, confidence, reasons, candidates)
    return Decision(_completed(kind, text, guess), confidence, reasons, candidates)


def _completed(kind: Kind, text: str, guess: Guess | None = None) -> Kind:
    """With the variety picked, where only the layer is known."""
    types = LAYERS[kind.layer].types
    if kind.variety:
        return kind
    if len(types) == 1 and kind.layer != "context":
        return Kind(kind.layer, types[0])
    return Kind(kind.layer, (guess or classify(text)).varieties[kind.layer])


def _named_in(layer: object, note_type: object) -> Kind | None:
    by_layer, by_type = kind_named(str(layer)), kind_named(str(note_type))
    return by_type if by_type and (not by_layer or by_type.layer == by_layer.layer) else by_layer
