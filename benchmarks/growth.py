"""Ten times the input, where the work could grow faster than that; and memory for attachments."""

import json
import os
import random
import subprocess
from collections.abc import Callable
from pathlib import Path

from benchmarks.scratch import scratch_home, write
from benchmarks.speed import AKM, once

Command = list[object]


def _folders(home: Path, count: int) -> Command:
    for n in range(count):
        links = f"![c](cover.png) [n](../d{(n + 1) % count}/index.md)"
        write(home / f"s/d{n}/index.md", f"# T{n}\n\nA thing {n} is a bird. {links}\n")
        write(home / f"s/d{n}/cover.png", f"\0{n}")
    return ["import", home / "s", "--yes"]


def _lines(home: Path, count: int) -> Command:
    text = write(home / "lines.md", "".join(f"line number {n}\n" for n in range(count)))
    once([AKM, "route", "--as", "concept", "--title", "hub", "Hub."])
    added = subprocess.check_output([AKM, "route", "--into", "hub", "--file", text, "--json"])
    once([AKM, "route", "--into", "hub", "later"])
    return ["undo", json.loads(added)["change"]]


def _rules(home: Path, count: int) -> Command:
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(450)]
    rules = (
        f"- {chance.choice(['Always', 'Never'])} use {' '.join(chance.choices(words, k=5))} in tests.\n"
        for _ in range(count)
    )
    write(home / ".claude/CLAUDE.md", "".join(rules))
    return ["doctor", "claude-code", "--cwd", home]


def _syllables(home: Path, count: int) -> Command:
    once([AKM, "route", "--file", write(home / ".claude/CLAUDE.md", "가" * count + "\n")])
    once([AKM, "adapters", "install", "claude-code"])
    return ["audit"]


CASES: dict[str, tuple[Callable[[Path, int], Command], int]] = {
    "import, folders": (_folders, 200),
    "undo, lines": (_lines, 5000),
    "doctor, rules": (_rules, 200),
    "audit, one syllable repeated": (_syllables, 3000),
}


def report() -> None:
    for name, (prepare, size) in CASES.items():
        seconds = []
        for count in (size, 10 * size):
            with scratch_home() as home:
                once([AKM, "init"])
                seconds.append(once([AKM, *prepare(home, count)]).seconds)
        small, large = seconds
        print(
            f"{name}: {small:.1f} s at {size:,}, {large:.1f} s at ten times: {large / small:.1f}x (at most 12)"
        )
    with scratch_home() as home:
        once([AKM, "init"])
        write(home / "s/a.md", "".join(f"![[p{n}.jpg]]\n" for n in range(100)))
        for n in range(100):
            (home / f"s/p{n}.jpg").write_bytes(os.urandom(5 << 20))
        cost = once([AKM, "import", home / "s", "--yes"])
        print(f"import of 500 MB of attachments: {cost.megabytes:.0f} MB (at most 400)")
