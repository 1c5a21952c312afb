"""Spotting lasting corrections among what people type: JSON Lines with `text`, `lang` and `lasting`."""

import json
from pathlib import Path
from typing import Any

from akm.recall.lasting_phrases import correction_in
from benchmarks.scratch import rows


def report(real: Path | None) -> None:
    _score("invented, tuned on", rows("corrections"))
    if real:
        _score(real.name, [json.loads(line) for line in real.read_text("utf-8").splitlines()])


def _score(label: str, turns: list[dict[str, Any]]) -> None:
    for lang in ("en", "ko"):
        for name, lasting in (("caught", True), ("false alarms", False)):
            own = [turn for turn in turns if (turn["lang"], turn["lasting"]) == (lang, lasting)]
            print(
                f"{label}, {lang}: {name} {sum(bool(correction_in(turn['text'])) for turn in own)} of {len(own)}"
            )
