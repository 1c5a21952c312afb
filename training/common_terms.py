"""Rebuild the list of everyday terms, which recall takes for weak evidence: `make weights`."""

import json
from collections import Counter
from pathlib import Path

from akm.recall.ranking import COMMON_TERMS
from akm.text.terms import terms

_LEAST = 4


def main() -> None:
    files = sorted(Path(__file__).with_name("examples").glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
    counts = Counter(term for row in rows for term in set(terms(row["text"])))
    per_language = len(rows) / 2
    common = {t: round(1000 * n / per_language) for t, n in counts.most_common() if n >= _LEAST}
    COMMON_TERMS.write_text("".join(f"{t}\t{n}\n" for t, n in sorted(common.items())), "utf-8")


if __name__ == "__main__":
    main()
