"""Doctor's early warnings on size. `drift/budgets.py` reports what is over its cap already.

A finding of the severity `info` is often harmless, and only `akm doctor --all` shows it.
"""

import re
from collections.abc import Iterator

from akm.adapters.block import blanked
from akm.diagnosis.reading import Reading
from akm.findings import Finding, report

_NEARLY_FULL = 0.9  # of a cap
_SOUL_LINES = 60
_LOG_CHARACTERS = 20_000
_DATED_LINES = 30  # a file with more is a log
_DATED = re.compile(r"\W*\d{4}-\d\d-\d\d")


def check_growing_memory(reading: Reading) -> Iterator[Finding]:
    """Reports each memory file that is nearly full, and each day's log that is very long."""
    for native in reading.runtime_files.memory:
        file = native.file
        size = len(native.text)
        if file.cap and size > _NEARLY_FULL * file.cap:
            message = f"it has {size:,} of the {file.cap:,} characters that it may have"
            yield report("over-budget", message, file.path)
        elif file.form == "log" and size > _LOG_CHARACTERS:
            message = f"this day's log has {size:,} characters; distil it with `akm import`"
            yield report("over-budget", message, file.path, severity="info")


def check_growing_parts(reading: Reading) -> Iterator[Finding]:
    """Reports each loaded file that is near its cap, is a long identity, or has become a log."""
    for part in reading.parts:
        if part.path is None:
            continue
        lines = blanked(part.written, part.path).strip().split("\n")
        dated_lines = [line for line in lines if _DATED.match(line)]
        if part.cap and len(part.text) > _NEARLY_FULL * part.cap:
            message = f"it is near its cap of {part.cap:,}"
            yield report("over-budget", message, part.path, severity="info")
        elif part.path.name == "SOUL.md" and len(lines) > _SOUL_LINES:
            message = (
                f"it has {len(lines)} lines; "
                f"past {_SOUL_LINES}, an identity holds rules that belong elsewhere"
            )
            yield report("over-budget", message, part.path, severity="info")
        elif len(dated_lines) > _DATED_LINES:
            message = "it has grown into a log, which every session pays for"
            yield report("over-budget", message, part.path)
