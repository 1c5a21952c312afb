"""basic-memory and qmd, measured as akm is, where they are on PATH."""

import shutil
import statistics
from collections.abc import Sequence

from benchmarks.make_vault import build
from benchmarks.scratch import scratch_home
from benchmarks.speed import WORD, once

# The commands that index a folder, then those that are timed once it is indexed.
PEERS: dict[str, tuple[list[list[str]], dict[str, list[str]]]] = {
    "qmd": ([["collection", "add", "{vault}", "--name", "v"]], {"search": ["search", WORD]}),
    "basic-memory": (
        [["project", "add", "v", "{vault}", "--default"], ["reindex", "--search"]],
        {
            "search": ["tool", "search-notes", WORD],
            "one write": [
                "tool",
                "write-note",
                "--title",
                "t",
                "--folder",
                "f",
                "--content",
                "c",
                "--overwrite",
            ],
        },
    ),
}


def report(sizes: Sequence[int]) -> None:
    for peer in PEERS:
        if shutil.which(peer) is None:
            print(f"{peer} is not on PATH, and was not measured")
            continue
        for size in sizes:
            _measure(peer, size)


def _measure(peer: str, size: int) -> None:
    indexing, timed = PEERS[peer]
    with scratch_home() as home:
        build(vault := home / "vault", size, seed=1)

        def seconds(program: str, words: list[str], runs: int) -> float:
            argv = [program, *(word.format(vault=vault) for word in words)]
            return statistics.median(once(argv).seconds for _ in range(runs))

        base = seconds("rg", ["-j1", "-l", "-i", "-w", WORD, "{vault}"], 7)
        costs = {"first index": sum(seconds(peer, words, 1) for words in indexing)}
        costs |= {name: seconds(peer, words, 3) for name, words in timed.items()}
        for name, cost in costs.items():
            print(
                f"{peer}, {size:,} notes, {name}: {cost:.2f} s, {cost / base:.1f}x rg", flush=True
            )
