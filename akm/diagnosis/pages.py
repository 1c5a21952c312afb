"""X-Ray's page and Markdown, and Doctor's report."""

import re
from pathlib import Path

from akm.changes.reports import write_report
from akm.config import state_folder, tilde
from akm.diagnosis.concerns import Concern
from akm.diagnosis.xray import Instruction, View
from akm.secrets import MASK

TIERS = {
    "stable": ("🟪", "stable: identity, skills"),
    "work": ("🟦", "work: project rules"),
    "memory": ("🟩", "memory and user"),
    "runtime": ("🟧", "added by the runtime"),
}


def write_xray(
    out: Path | None, cwd: Path, views: list[View], instructions: list[Instruction]
) -> list[str]:
    shared = {
        "cwd": tilde(cwd),
        "views": views,
        "instructions": instructions,
        "tiers": TIERS,
        "mask": MASK,
    }
    return [
        write_report(
            _folder(out) / f"context-xray.{kind}",
            f"diagnosis/xray.{kind}",
            tilde=tilde,
            fenced=_fenced,
            **shared,
        )
        for kind in ("html", "md")
    ]


def write_doctor(out: Path | None, cwd: Path, concerns: list[Concern]) -> list[str]:
    file = _folder(out) / "context-document-doctor.md"
    return [
        write_report(
            file,
            "diagnosis/doctor.md",
            cwd=tilde(cwd),
            concerns=concerns,
            tilde=tilde,
            fenced=_fenced,
        )
    ]


def _folder(out: Path | None) -> Path:
    """By default not the working folder, where private text could be committed."""
    return out or state_folder() / "reports"


def _fenced(text: str, language: str = "text") -> str:
    """In a fence that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.replace(MASK, f'🟥{MASK}').rstrip()}\n{fence}"
