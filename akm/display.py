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
_PER_CODE = 20
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

DRY_RUN = "Dry run: nothing was changed."


def style(text: object, *, fg: str | None = None, bold: bool = False, dim: bool = False) -> str:
    codes = [_FOREGROUNDS.get(fg or ""), bold and 1, dim and 2]
    return "".join(f"{_ESCAPE}[{code}m" for code in codes if code) + f"{text}{_ESCAPE}[0m"


def finding_lines(findings: Sequence[Finding]) -> Iterator[str]:
    """`path:line: code message`, grouped by code, with the command that mends each."""
    for code, grouped in groupby(findings, key=lambda finding: finding.code):
        group = list(grouped)
        shown = group[:_PER_CODE]
        for finding, following in zip(shown, [*shown[1:], None], strict=True):
            place = tilde(finding.path) if finding.path else finding.runtime or "akm"
            line = f":{finding.line or 1}" if finding.path else ""
            styled = style(code, fg=_COLOURS[finding.severity])
            runtime = f" ({finding.runtime})" if finding.runtime and finding.path else ""
            yield f"{place}{line}: {styled} {finding.message}{runtime}"
            if finding.fix and (following is None or following.fix != finding.fix):
                yield style(f"    fix: {finding.fix}", dim=True)
        if len(shown) < len(group):
            yield f"… and {len(group) - len(shown):,} more {code}; --json has them all"


def diff_lines(diff: str) -> list[str]:
    """Colours the lines of a unified diff."""
    return [style(line, fg=_DIFF_COLOURS.get(line[:1])) for line in diff.split("\n")[:-1]]


def tally(findings: Sequence[Finding]) -> str:
    counts = {name: sum(f.severity == name for f in findings) for name in ("error", "warning")}
    return ", ".join(counted(count, name) for name, count in counts.items()).capitalize() + "."


def command(*words: str) -> str:
    """A call of akm, quoted for a shell."""
    return shlex.join(["akm", *words])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}" if count else f"no {noun}s"


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Plain columns that survive a pipe, and line up with Korean in them."""
    cells = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        padded = (
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)
        )
        yield style("  ".join(padded).rstrip(), bold=not number)


def _cell(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "-", True: "yes", False: "no"}[value]
    return str(value)


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in STYLE.sub("", text))


def instance_label(runtime: str, instance: str | None) -> str:
    return f"{runtime}:{instance}" if instance else runtime


def last_run_line(run: Mapping[str, object] | None) -> str:
    if run is None:
        return "The daily audit has not run yet; see `akm schedule`."
    return f"Last daily audit: {run.get('time')}, {run.get('result')}. {run.get('message') or ''}".strip()
