"""Findings, tables and emphasis, as lines of text. Only `cli/` prints them."""

import re
import shlex
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from akm.config import tilde
from akm.findings import Finding

_ESCAPE = "\ufdd0"  # a noncharacter, which stands for the escape code until a line is printed
STYLE = re.compile(rf"{_ESCAPE}(\[\d{{1,2}}m)")
_FOREGROUNDS = {"red": 31, "green": 32, "yellow": 33, "blue": 34, "magenta": 35, "cyan": 36}
_COLOURS = {"error": "red", "warning": "yellow", "info": "blue"}
_RESET = 0
_BOLD = 1
_DIM = 2
_PER_CODE = 20
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

DRY_RUN = "Dry run: nothing was changed."


def style(text: object, *, fg: str | None = None, bold: bool = False, dim: bool = False) -> str:
    """Marks a text with a colour or an emphasis, which shows only when a terminal prints it."""
    codes = []
    if fg in _FOREGROUNDS:
        codes.append(_FOREGROUNDS[fg])
    if bold:
        codes.append(_BOLD)
    if dim:
        codes.append(_DIM)
    start = "".join(f"{_ESCAPE}[{code}m" for code in codes)
    return f"{start}{text}{_ESCAPE}[{_RESET}m"


def finding_lines(findings: Sequence[Finding]) -> Iterator[str]:
    """Writes findings as `path:line: code message`, with the command that mends them.

    Only the first few of each code are shown, and a fix that several share is shown once.
    """
    for code, grouped in groupby(findings, key=lambda finding: finding.code):
        group = list(grouped)
        shown = group[:_PER_CODE]
        for fix, with_this_fix in groupby(shown, key=lambda finding: finding.fix):
            yield from map(_finding_line, with_this_fix)
            if fix:
                yield style(f"    fix: {fix}", dim=True)
        if len(shown) < len(group):
            yield f"… and {len(group) - len(shown):,} more {code}; --json has them all"


def _finding_line(finding: Finding) -> str:
    """Spells a finding as one line: its file and line or its runtime, its code and its message."""
    problem = f"{style(finding.code, fg=_COLOURS[finding.severity])} {finding.message}"
    if not finding.path:
        return f"{finding.runtime or 'akm'}: {problem}"
    line = f"{tilde(finding.path)}:{finding.line or 1}: {problem}"
    if finding.runtime:
        line += f" ({finding.runtime})"
    return line


def diff_lines(diff: str) -> list[str]:
    """Colours the lines of a unified diff."""
    return [style(line, fg=_DIFF_COLOURS.get(line[:1])) for line in diff.split("\n")[:-1]]


def tally(findings: Sequence[Finding]) -> str:
    """Counts the errors and the warnings in one sentence."""
    severities = [finding.severity for finding in findings]
    errors = counted(severities.count("error"), "error")
    warnings = counted(severities.count("warning"), "warning")
    return f"{errors.capitalize()}, {warnings}."


def command(*words: str) -> str:
    """Writes a call of akm, quoted for a shell."""
    return shlex.join(["akm", *words])


def counted(count: int, noun: str) -> str:
    """Writes a number with its noun: "no files", "1 file" or "1,200 files"."""
    if count == 0:
        return f"no {noun}s"
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}s"


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Lays out plain columns that survive a pipe, and that line up with Korean in them."""
    body = [list(map(_cell, row)) for row in rows]
    columns = zip(header, *body, strict=True)
    widths = [max(map(_width, column)) for column in columns]
    yield style(_padded(header, widths), bold=True)
    for row in body:
        yield _padded(row, widths)


def _padded(cells: Sequence[str], widths: list[int]) -> str:
    """Joins the cells of a row, each filled with blanks to the width of its column."""
    padded = [
        cell + " " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)
    ]
    return "  ".join(padded).rstrip()


def _cell(value: object) -> str:
    """Writes a value for a table, with words for None, True and False."""
    if value is None or isinstance(value, bool):
        return {None: "-", True: "yes", False: "no"}[value]
    return str(value)


def _width(text: str) -> int:
    """Counts the cells that a text takes on a screen, where a Hangul syllable takes two."""
    visible = STYLE.sub("", text)
    wide = [character for character in visible if unicodedata.east_asian_width(character) in "WF"]
    return len(visible) + len(wide)


def instance_label(runtime: str, instance: str | None) -> str:
    """Writes the name of a runtime's instance as it is typed, such as `hermes:home`."""
    if instance:
        return f"{runtime}:{instance}"
    return runtime


def last_run_line(run: Mapping[str, object] | None) -> str:
    """Says when the daily audit last ran, and with what result."""
    if run is None:
        return "The daily audit has not run yet; see `akm schedule`."
    return f"Last daily audit: {run.get('time')}, {run.get('result')}. {run.get('message') or ''}".strip()
