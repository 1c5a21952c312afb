"""Rebuild the list of everyday terms, which recall takes for weak evidence: `make weights`."""

import json
from collections import Counter
from pathlib import Path

from akm.recall.ranking import COMMON_TERMS, STEERS
from akm.text.terms import terms

_LEAST = 4
# The examples are notes, and people talk otherwise. So each of the model-written turns, which only
# steer an agent, counts as this many texts in a thousand.
_WEIGHT_OF_A_TURN = 20


def main() -> None:
    files = sorted(Path(__file__).with_name("examples").glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    counts = Counter(term for row in rows for term in set(terms(row["text"])))
    per_language = len(rows) / 2
    common = {t: round(1000 * n / per_language) for t, n in counts.most_common() if n >= _LEAST}
    marks = {}
    for turn in Path(__file__).with_name("everyday_turns.txt").read_text("utf-8").splitlines():
        for term in set(terms(turn)):
            common[term] = common.get(term, 0) + _WEIGHT_OF_A_TURN
            marks[term] = f"\t{STEERS}"
    table = [f"{term}\t{count}{marks.get(term, '')}\n" for term, count in sorted(common.items())]
    COMMON_TERMS.write_text("".join(table), "utf-8")


if __name__ == "__main__":
    main()
