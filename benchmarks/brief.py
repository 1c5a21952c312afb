"""How much of a lived-in vault each project's brief names, in full or by a line of its own."""

import random
from typing import Any

from akm.recall.brief import brief
from akm.vault.audience import ANY_AGENT
from benchmarks.recall import lived_in
from benchmarks.scratch import rows, scratch_home

_MEMORIES = 220
_SEED = 1


def sample() -> list[dict[str, Any]]:
    """Draws the memories of the vault. They are the same on every run."""
    return random.Random(_SEED).sample(rows("memories"), _MEMORIES)


def report() -> None:
    memories = sample()
    with scratch_home() as home:
        vault, places = lived_in(home / "akm", memories)
        for project in sorted({memory["project"] for memory in memories} - {None}):
            choice = brief(vault, ANY_AGENT.working_on((project,)))
            in_full = {memo.address for memo in choice.given}
            named = in_full | {memo.address for memo in choice.mapped}
            own = {places[each["id"]] for each in memories if each["project"] == project}
            general = {places[each["id"]] for each in memories if each["project"] is None}
            foreign = set(places.values()) - own - general
            print(
                f"{project}: own {_share(own, named)}, {len(own & in_full)} in full; "
                f"general {_share(general, named)}, {len(general & in_full)} in full; "
                f"{len(foreign & named)} of other projects; {len(choice.briefing.text):,} characters"
            )


def _share(wanted: set[str], named: set[str]) -> str:
    """Says how many of the wanted notes are named."""
    count = len(wanted & named)
    return f"{count}/{len(wanted)} ({count / len(wanted):.0%})"
