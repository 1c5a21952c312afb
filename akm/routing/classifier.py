"""The offline classifier: a linear model, read from a text file that `make weights` writes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from akm.routing.features import features, scaled

WEIGHTS = Path(__file__).with_name("weights.tsv")
SCALE = 100  # the file holds whole numbers
BIAS = "bias"
DISCARD = "discard"
_WORTH_NAMING = 0.05  # the least that a feature adds to the winner, to be named as evidence
_NAMED = 4

# The columns, each `layer` or `layer/variety`, and for each feature its rarity and then its weights
# as `column:weight`. A row is parsed only when a text has that feature.
Model = tuple[list[str], Mapping[str, str]]


@dataclass(frozen=True)
class Guess:
    """What the classifier thinks of a text. `scores` are calibrated probabilities, best first."""

    scores: dict[str, float]
    varieties: dict[str, str]
    evidence: list[str]

    @property
    def layer(self) -> str:
        """The name of the most probable layer."""
        return next(iter(self.scores))


def classify(text: str, model: Model | None = None) -> Guess:
    """Scores each layer for a text, and picks the likeliest variety within each."""
    columns, table = model or _shipped()
    totals = [0.0] * len(columns)
    shares: dict[str, dict[int, float]] = {}
    found = features(text)
    rows = {name: table[name].split() for name in (BIAS, *found) if name in table}
    rarity = {name: int(row[0]) / SCALE for name, row in rows.items()}
    for name, value in {BIAS: 1.0, **scaled(found, rarity)}.items():
        for cell in rows[name][1:]:
            column, _, weight = cell.partition(":")
            share = value * int(weight) / SCALE
            totals[int(column)] += share
            shares.setdefault(name, {})[int(column)] = share

    ranked = sorted(zip(columns, totals, strict=True), key=lambda entry: -entry[1])
    layers = {name: total for name, total in ranked if "/" not in name}
    best, highest = next(iter(layers.items()))
    powers = {name: math.exp(total - highest) for name, total in layers.items()}
    scores = {name: power / sum(powers.values()) for name, power in powers.items()}
    varieties = dict(name.split("/") for name, _ in reversed(ranked) if "/" in name)
    support = {name: share.get(columns.index(best), 0) for name, share in shares.items()}
    return Guess(scores, varieties, _readable(support))


def parse_model(text: str) -> Model:
    """Splits the text of a weights file into its column names and each feature's unparsed row."""
    header, *lines = text.splitlines()
    return header.split(), dict(line.split("\t") for line in lines)


@cache
def _shipped() -> Model:
    """Loads, once, the classifier's weights that ship with akm."""
    return parse_model(WEIGHTS.read_text(encoding="utf-8"))


def _readable(support: dict[str, float]) -> list[str]:
    """Picks the strongest features for the winner, of those that mean something to a person."""
    phrases = []
    for name in sorted(support, key=lambda name: -support[name]):
        family, _, value = name.partition(":")
        if support[name] <= _WORTH_NAMING or value.startswith(("opens", "-")):
            continue
        if family in ("signal", "shape"):
            phrases.append(value.removeprefix("many "))
        elif family in ("word", "label") and len(value) > 1 and not value.endswith("-"):
            phrases.append(f'"{value}"')
    return list(dict.fromkeys(phrases))[:_NAMED]
