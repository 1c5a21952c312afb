"""Times whole processes, as ratios to ripgrep reading the same generated vault.

A command that starts with no cache uses all the cores, so its target is in wall time. The other
targets are in CPU time.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.make_vault import build
from benchmarks.scratch import rows, scratch_home, write

AKM = str(Path(sys.executable).with_name("akm"))
WORD = "rollback"
PROMPT = (
    "The rollback of the database migration hit a timeout on the server. 배포 설정을 확인해 줘."
)
TARGETS = {
    "route": 5,
    "validate, no cache": 50,
    "validate, one note changed": 3,
    "audit, four runtimes": 6,
    "search": 2.5,
    "brief": 1.5,
    "first search": 50,
    "start hook": None,
    "prompt hook": 1.2,
}
WITHOUT_CACHE = ("validate, no cache", "first search")
_TARGETS_NOTES = 10_000  # the size of vault for which the targets hold
_NUMBERS = count()


@dataclass(frozen=True)
class Cost:
    """What one run took. `seconds` is CPU time, and `megabytes` is of its largest process."""

    seconds: float
    wall_seconds: float
    megabytes: float


def once(argv: Sequence[object], given: object = None) -> Cost:
    """Runs a command once, and measures it together with all the processes that it starts."""
    quiet = subprocess.DEVNULL
    with tempfile.TemporaryFile() as event:
        event.write(
            json.dumps(given or {"session_id": f"s{next(_NUMBERS)}", "prompt": PROMPT}).encode()
        )
        event.seek(0)
        started = time.perf_counter()
        child = subprocess.Popen(
            [str(word) for word in argv], stdin=event, stdout=quiet, stderr=quiet
        )
    _, status, usage = os.wait4(child.pid, 0)
    wall_seconds = time.perf_counter() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"{argv} ended with status {child.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss / 1024)


def beside(
    prepare: Callable[[], Sequence[object]],
    yardstick: Sequence[object],
    runs: int,
    given: object = None,
) -> tuple[Cost, Cost]:
    """Returns the usual cost of a command, and of its yardstick.

    The two take turns, so that a slow minute of the machine slows both.
    """
    own = []
    other = []
    for _ in range(runs):
        own.append(once(prepare(), given))
        other.append(once(yardstick))
    return _usual(own), _usual(other)


def _usual(costs: list[Cost]) -> Cost:
    """Takes the median of the times, and the most memory."""
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.wall_seconds for cost in costs),
        max(cost.megabytes for cost in costs),
    )


def report(sizes: Sequence[int]) -> None:
    for size in sizes:
        with scratch_home() as home:
            _measure(home, size)
    with scratch_home() as home:
        build(home / "notes", 1000, seed=2)
        for note in (home / "notes").rglob("*.md"):  # without the header, each is classified
            note.write_text(note.read_text("utf-8").rpartition("---\n")[2], encoding="utf-8")
        once([AKM, "init"])
        print(
            f"\nimport of 1,000 notes: {once([AKM, 'import', home / 'notes', '--yes']).seconds:.1f} s (at most 30)"
        )


def _measure(home: Path, size: int) -> None:
    vault = home / "vault"
    set_up(home, vault, size)
    note = next((vault / "20-knowledge/concepts").iterdir())
    runs = 15
    cold_runs = 5
    if size > _TARGETS_NOTES:
        runs = 5
        cold_runs = 1

    def cold(*words: str) -> list[str]:
        shutil.rmtree(vault / ".akm")
        return [AKM, *words]

    def hook(event: str) -> list[object]:
        return [AKM, "hook", event, "--runtime", "claude-code", "--vault", vault]

    def after_an_edit() -> list[str]:
        write(note, note.read_text("utf-8") + "More.\n")
        return [AKM, "validate"]

    commands: dict[str, tuple[Callable[[], Sequence[object]], int]] = {
        "validate, no cache": (lambda: cold("validate"), cold_runs),
        "first search": (lambda: cold("search", WORD), cold_runs),
        "search": (lambda: [AKM, "search", WORD], runs),
        "brief": (lambda: [AKM, "brief"], runs),
        "start hook": (lambda: hook("start"), runs),
        "prompt hook": (lambda: hook("prompt"), runs),
        "validate, one note changed": (after_an_edit, runs),
        "route": (
            lambda: [
                AKM,
                "route",
                f"A rollback is a way to undo release {next(_NUMBERS)}, by restoring the one before.",
            ],
            runs,
        ),
        "audit, four runtimes": (lambda: [AKM, "audit"], runs),
    }
    print(f"\n{size:,} notes")
    for name, (prepare, times) in commands.items():
        if name == "start hook":
            once([AKM, "recall", WORD])  # takes in the whole vault, which the hook does bit by bit
        if name not in WITHOUT_CACHE:
            once(prepare())
        cost, base = beside(prepare, ["rg", "-j1", "-l", "-i", "-w", WORD, vault], times)
        print(_line(name, cost, base, size), flush=True)


def _line(name: str, cost: Cost, base: Cost, size: int) -> str:
    """Words one measurement, with its target where there is one."""
    line = (
        f"  {name:28}{cost.seconds:7.2f} s {cost.megabytes:4.0f} MB "
        f"{cost.seconds / base.seconds:6.1f}x rg ({base.seconds:.3f} s)"
    )
    if name in WITHOUT_CACHE:
        ratio = cost.wall_seconds / base.wall_seconds
        line += f"; wall {cost.wall_seconds:.2f} s, {ratio:.1f}x"
    if size == _TARGETS_NOTES and TARGETS[name]:
        line += f" at most {TARGETS[name]}x"
    return line


def set_up(home: Path, vault: Path, size: int) -> None:
    """All notes in git, and four runtimes, each with 2 KB of memory and a skill of its own."""
    build(vault, size, seed=1)
    texts = iter(f"{note['body']}\n" for note in rows("notes"))
    places = {
        ".claude": ("CLAUDE.md", "projects/-shop/memory/MEMORY.md"),
        ".codex": ("AGENTS.md", "memories/MEMORY.md"),
        ".hermes": ("SOUL.md", "memories/MEMORY.md"),
        ".openclaw/workspace": ("AGENTS.md", "MEMORY.md"),
    }
    for folder, (entry, memory) in places.items():
        write(home / folder / entry, next(texts))
        write(home / folder / memory, "\n".join(next(texts) for _ in range(4)))
        write(home / folder / "skills/own/SKILL.md", f"---\ndescription: Mine.\n---\n{next(texts)}")
    git = [
        "git",
        "-C",
        vault,
        "-c",
        "user.name=b",
        "-c",
        "user.email=b@example.com",
        "-c",
        "gc.auto=0",
    ]
    time.sleep(1)  # or git takes every file for one that may still be changing
    for argv in (
        [AKM, "init", vault],
        [AKM, "adapters", "install"],
        [*git, "add", "."],
        [*git, "commit", "-m", "Notes"],
    ):
        once(argv)
