"""The offline classifier's accuracy, on invented text left out of training and on real text."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from akm.routing.classifier import DISCARD, Model, classify, parse_model
from akm.routing.decide import CERTAIN
from training.train import Example, examples, train


@dataclass(frozen=True)
class Scored:
    example: Example
    ranking: list[str]
    confidence: float
    variety: str | None

    def is_right(self, within: int = 1) -> bool:
        return bool({self.example.label, self.example.also} & set(self.ranking[:within]))


def report(real: Path | None) -> None:
    data = examples()
    model = parse_model(train([example for example in data if not example.is_held_out]))
    describe("invented, left out of training", score([e for e in data if e.is_held_out], model))
    if real:
        tuning, held_out = real_parts(real)
        describe("real, the part tuned on", score(tuning))
        describe("real, the part not tuned on", score(held_out))
        describe("real, all", score(tuning + held_out))


def real_parts(path: Path) -> tuple[list[Example], list[Example]]:
    """Split by repository, so that no author's habits are on both sides."""
    parts: tuple[list[Example], list[Example]] = [], []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        side = hashlib.sha256(row["repo"].encode()).digest()[0] % 2
        parts[side].append(Example(row["text"], row["label"], None, row["lang"], row.get("also")))
    return parts


def score(data: list[Example], model: Model | None = None) -> list[Scored]:
    guesses = ((example, classify(example.text, model)) for example in data)
    return [
        Scored(e, list(g.scores), g.scores[g.layer], g.varieties.get(e.label)) for e, g in guesses
    ]


def describe(title: str, scored: list[Scored]) -> None:
    def right(some: list[Scored], within: int = 1) -> str:
        return (
            f"{sum(s.is_right(within) for s in some) / len(some):.0%} of {len(some)}"
            if some
            else "-"
        )

    filed = [s for s in scored if s.confidence >= CERTAIN and s.ranking[0] != DISCARD]
    print(f"\n{title}\n  first: {right(scored)}; among two: {right(scored, 2)}")
    for lang in ("en", "ko"):
        print(f"  {lang}: {right([s for s in scored if s.example.lang == lang])}")
    print(f"  filed on its own: {len(filed) / len(scored):.0%}, and right: {right(filed)}")
    for low, high in ((0, 0.5), (0.5, CERTAIN), (CERTAIN, 0.9), (0.9, 1.01)):
        print(
            f"  confidence from {low}: {right([s for s in scored if low <= s.confidence < high])}"
        )
    if typed := [s.variety == s.example.variety for s in scored if s.variety and s.example.variety]:
        print(f"  type, given the layer: {sum(typed) / len(typed):.0%} of {len(typed)}")
    wrong = Counter(f"{s.example.label} as {s.ranking[0]}" for s in scored if not s.is_right())
    print("  confusions:", ", ".join(f"{name} {count}" for name, count in wrong.most_common(6)))
