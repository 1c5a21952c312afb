"""Doctor, on planted problems and harmless look-alikes that were written without sight of it."""

import json
from collections import Counter
from typing import Any

from akm.diagnosis.doctor import examine
from akm.diagnosis.report import ReportRow
from akm.runtimes.registry import select_one
from benchmarks.scratch import rows, scratch_home, write


def reported_for(case: dict[str, Any]) -> list[ReportRow]:
    """Laid out for Hermes, which has a global file, a project file, memory and chats."""
    with scratch_home() as home:
        project = home / "shopfront"
        (project / ".git").mkdir(parents=True)
        write(home / ".hermes/SOUL.md", case.get("global") or "# Identity\n")
        write(home / ".hermes/memories/MEMORY.md", case.get("memory") or "")
        write(
            home / ".hermes/config.yaml",
            json.dumps({"platforms": {"slack": {"enabled": case.get("chat")}}}),
        )
        write(project / "AGENTS.md", case.get("project") or "")
        for name in case.get("exists") or []:
            (home / name[2:] if name.startswith("~/") else project / name).mkdir(
                parents=True, exist_ok=True
            )
        return [
            c for c in examine([select_one("hermes")], project, None) if c.disposition != "keep"
        ]


def report() -> None:
    for name in ("doctor-tuning", "doctor"):
        counts = Counter[str]()
        for case in rows(name):
            reported = reported_for(case)
            real = [c for c in reported if case["problem"] and c.code == case["kind"]]
            group = "problems" if case["problem"] else "look-alikes"
            counts.update([group, f"{group} {case['lang']}"])
            counts.update(["found", f"found {case['lang']}"] if real else [])
            counts["held look-alikes"] += not case["problem"] and any(
                c.disposition == "hold" for c in reported
            )
            counts["candidates"] += sum(c.disposition == "candidate" for c in reported)
            counts["real candidates"] += sum(c.disposition == "candidate" for c in real)
        print(f"{name}: " + ", ".join(f"{key} {count}" for key, count in sorted(counts.items())))
