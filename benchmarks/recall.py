"""Recall, on a lived-in vault. Even prompts were tuned on, and odd ones were not."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any

import akm
from akm.changes.transaction import Consent
from akm.config import Config
from akm.recall.recall import best_for
from akm.setup.initialise import initialise
from akm.text.remark import cue_of
from akm.vault.audience import ANY_AGENT
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.opening import open_vault
from akm.vault.vault import Vault
from benchmarks.make_vault import build
from benchmarks.scratch import rows, scratch_home

Prompt = dict[str, Any]


def lived_in(root: Path, memories: list[dict[str, Any]]) -> tuple[Vault, dict[str, str]]:
    """Each memory saved as an agent would. Returns the address of each, by its id."""
    initialise(Config(), root, Consent(yes=True), language="en", user="me", default=True)
    places = {}
    for memory in memories:
        routed, _ = akm.route(
            memory["text"],
            vault=root,
            as_=memory["as"],
            project=memory["project"],
            topic=memory["topic"],
            when=cue_of(memory["when"], memory["requests"]),
        )
        places[memory["id"]] = f"{routed.path}#^{routed.item}" if routed.item else str(routed.path)
    return open_vault(Config(), root), places


def report(obsidian: tuple[Path, Path] | None, turns_file: Path | None) -> None:
    memories, prompts = rows("memories"), rows("prompts")
    turns = _turns_in(turns_file, memories)
    with scratch_home() as home:
        vault, places = lived_in(home / "akm", memories)
        for name, half in (("tuned on", prompts[::2]), ("not tuned on", prompts[1::2])):
            _score(f"{len(memories)} memories, {name}", vault, half, lambda p: [places[p["wants"]]])
        _score(f"{len(memories)} memories, real turns", vault, turns, lambda _: [])
        build(home / "more", 20_000, seed=3)
        shutil.copytree(home / "more", vault.root / "20-knowledge/more")
        count = fresh_memos(vault).count()
        _score(
            f"{count:,} with filler, not tuned on",
            vault,
            prompts[1::2],
            lambda p: [places[p["wants"]]],
        )
        few, some = lived_in(home / "few", memories[::16])
        asked = [p for p in prompts if p["wants"] is None or p["wants"] in some]
        _score(f"{len(some)} memories, all prompts", few, asked, lambda p: [some[p["wants"]]])
        _score(f"{len(some)} memories, real turns", few, turns, lambda _: [])
    if obsidian:
        _real_notes(*obsidian, turns)


def _turns_in(file: Path | None, memories: list[dict[str, Any]]) -> list[Prompt]:
    """Reads real turns as prompts that want nothing, and deals them out to the projects."""
    if file is None:
        return []
    projects = sorted({memory["project"] for memory in memories} - {None})
    lines = file.read_text("utf-8").strip().split("\n")
    return [
        {"kind": "nothing", "text": json.loads(line)["text"], "project": project, "wants": None}
        for line, project in zip(lines, cycle(projects))
    ]


def _real_notes(notes: Path, file: Path, turns: list[Prompt]) -> None:
    prompts = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    with scratch_home() as home:
        vault, _ = lived_in(home / "akm", [])
        shutil.copytree(notes, vault.root / "20-knowledge/real")
        for name, half in (("tuned on", prompts[::2]), ("not tuned on", prompts[1::2])):
            label = f"real notes, {name}"
            _score(label, vault, half, lambda p: [f"20-knowledge/real/{w}" for w in p["wants"]])
        _score("real notes, real turns", vault, turns, lambda _: [])


def _score(
    label: str, vault: Vault, prompts: list[Prompt], wanted: Callable[[Prompt], list[str]]
) -> None:
    memos, right, asked = fresh_memos(vault), Counter[str](), Counter[str]()
    for prompt in prompts:
        heard = memos.heard_by(ANY_AGENT.working_on((prompt.get("project") or "",)))
        found = [each.memo.address for each in best_for(heard, vault.root, prompt["text"])]
        language = "ko" if re.search("[가-힣]", prompt["text"]) else "en"
        kinds = [prompt["kind"], f"nothing in {language}"]
        if prompt["wants"]:
            kinds = [prompt["kind"], "delivered", f"delivered in {language}"]
        asked.update(kinds)
        if not set(found).isdisjoint(wanted(prompt)) if prompt["wants"] else not found:
            right.update(kinds)
    if asked:
        print_shares(label, right, asked)


def print_shares(label: str, right: Counter[str], asked: Counter[str]) -> None:
    """Prints how many cases of each kind went right."""
    print(
        f"{label}: "
        + ", ".join(
            f"{kind} {right[kind]}/{n} ({right[kind] / n:.0%})" for kind, n in sorted(asked.items())
        )
    )
