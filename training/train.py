"""Rebuild the classifier's weights from `training/examples/`: `make weights`."""

import json
import math
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from akm.routing.classifier import BIAS, SCALE, WEIGHTS
from akm.routing.features import features, scaled

_WORD_FAMILIES = ("word", "pair", "label", "start", "end")
_LEAST_EXAMPLES = 3  # a rarer feature is noise
_LOOSENESS = 10.0  # the inverse of the regularisation
_LEAST_LAYER_WEIGHT = 0.04
_LEAST_VARIETY_WEIGHT = 0.3
_HELD_OUT_SHARE = 10


@dataclass(frozen=True)
class Example:
    text: str
    label: str
    variety: str | None
    lang: str
    also: str | None

    @property
    def is_held_out(self) -> bool:
        """The benchmark trains without these, and scores on them."""
        return zlib.crc32(self.text.encode()) % _HELD_OUT_SHARE == 0


def examples() -> list[Example]:
    files = sorted(Path(__file__).with_name("examples").glob("*.jsonl"))
    rows = (json.loads(line) for file in files for line in file.read_text("utf-8").splitlines())
    return [Example(r["text"], r["label"], r.get("type"), r["lang"], r.get("also")) for r in rows]


def train(data: list[Example]) -> str:
    """The text of a weights file: one model for the layer, and one within each layer."""
    seen = [features(example.text) for example in data]
    counts = Counter(name for each in seen for name in each)
    vectoriser = DictVectorizer()
    rarity = {
        name: _rarity(name, count, len(data))
        for name, count in counts.items()
        if count >= _LEAST_EXAMPLES
    }
    matrix = vectoriser.fit_transform([scaled(each, rarity) for each in seen])
    # Layers count alike, and long examples for more: real passages are longer than invented ones.
    sizes = Counter(example.label for example in data)
    emphasis = [len(data) / len(sizes) / sizes[e.label] * (len(e.text) / 250) ** 0.4 for e in data]
    columns = _fit(matrix, [e.label for e in data], _LEAST_LAYER_WEIGHT, emphasis)
    for layer in sorted({example.label for example in data}):
        rows = [i for i, example in enumerate(data) if example.label == layer and example.variety]
        varieties = [f"{layer}/{data[i].variety}" for i in rows]
        if len(set(varieties)) > 2:
            columns |= _fit(matrix[rows], varieties, _LEAST_VARIETY_WEIGHT)

    table = np.rint(np.array(list(columns.values())).T * SCALE).astype(int)
    lines = [" ".join(columns)]
    for name, row in zip([*vectoriser.feature_names_, BIAS], table, strict=True):
        cells = (f"{column}:{weight}" for column, weight in enumerate(row) if weight)
        lines.append(" ".join([f"{name}\t{round(rarity.get(name, 1) * SCALE)}", *cells]))
    return "\n".join(lines) + "\n"


def _rarity(name: str, count: int, total: int) -> float:
    return float((math.log(total / count) / 4) ** 1.3) if name.startswith(_WORD_FAMILIES) else 1.0


def _fit(
    matrix: Any, labels: list[str], least: float, emphasis: list[float] | None = None
) -> dict[str, Any]:
    """Each label's weights, with its bias last. Those below `least` are dropped."""
    model = LogisticRegression(C=_LOOSENESS, max_iter=1000).fit(matrix, labels, emphasis)
    kept = np.where(np.abs(model.coef_) >= least, model.coef_, 0)
    return dict(zip(model.classes_, np.column_stack([kept, model.intercept_]), strict=True))


if __name__ == "__main__":
    WEIGHTS.write_text(train(examples()), encoding="utf-8", newline="\n")
    print(f"Wrote {WEIGHTS.name}, {WEIGHTS.stat().st_size // 1024} KB")
