"""Copy detection, on planted copies and on look-alikes that are none."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from akm.adapters.import_record import ImportRecord
from akm.drift.copies import find_copies
from akm.drift.native import NativeText
from akm.runtimes.memory import MemoryFile
from akm.runtimes.registry import select_one
from akm.vault.catalog import Catalog
from benchmarks.scratch import rows, scratch_home, vault_of_notes

Case = tuple[str, str, str | None]  # kind, text, and the note that it copies


def cases() -> Iterator[Case]:
    for row in rows("copies"):
        yield row["kind"], row["text"], row["note"] if row["copy"] else None
    for note in rows("notes"):
        prose = re.sub(r"(?m)^(#+|-|\d+\.) ", "", note["body"])
        yield "reflowed", textwrap.fill(prose, 55, break_long_words=False), note["id"]
        if len(sections := re.split(r"(?m)^(?=## )", note["body"])) > 2:
            yield "one section", sections[-1], note["id"]
        yield "pointer", f"- {note['title']}: {note['description']} [[{note['id']}]]", None


def report() -> None:
    with scratch_home() as home:
        vault = vault_of_notes(home)
        catalog, runtime = Catalog(vault), select_one("claude-code")
        totals, flagged, copies = Counter[str](), Counter[str](), set()
        for kind, text, original in cases():
            native = NativeText(
                runtime, MemoryFile(Path("MEMORY.md")), f"# Memory\n\n{text}\n", True
            )
            found = {
                vault.read(copy.body.path).get("id")
                for copy in find_copies(catalog, native, ImportRecord())
            }
            totals[kind] += 1
            flagged[kind] += original in found if original else bool(found)
            copies |= {kind} if original else set()
    for kind, total in totals.items():
        print(
            f"{kind:12} {'copy' if kind in copies else 'no copy':8} flagged {flagged[kind]} of {total}"
        )
    hits, planted = (sum(counts[kind] for kind in copies) for counts in (flagged, totals))
    print(
        f"recall {hits / planted:.1%} of {planted}; "
        f"precision {hits / flagged.total():.1%}, beside {totals.total() - planted} look-alikes"
    )
