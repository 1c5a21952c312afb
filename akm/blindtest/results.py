"""The outcome of a blind test, and its note in `70-evaluation/audits/`."""

import hashlib
import re
import shlex
from dataclasses import dataclass, field
from datetime import date
from fnmatch import fnmatch
from itertools import accumulate
from typing import Literal

from akm.blindtest.tasks import BASIC, FULL
from akm.findings import Cause, Finding
from akm.secrets import mask
from akm.text import gist
from akm.text.frontmatter import render
from akm.vault.catalog import Address, Catalog
from akm.vault.edit import VaultEdit
from akm.vault.layers import LAYERS, SYSTEM
from akm.vault.vault import Vault

Verdict = Literal["pass", "partial", "fail", "not_checked"]

RULES = [f"{SYSTEM}/{name}.md" for name in ("ROUTER", "SCHEMA", "LOOP", "SECURITY", "VERIFICATION")]

CHECK = "blind-test run "

_AUDITS = LAYERS["evaluation"].folder_for("audit")
_SIGNS: dict[Cause, str] = {
    "schema": r"frontmatter|metadata|field|trustlevel|akmtype|header|머리말|메타데이터|필드",
    "router": r"folder|layer|classif|router|where to|\btype\b|file name|폴더|레이어|분류|어디에|이름",
}


@dataclass(frozen=True)
class TaskResult:
    name: str
    verdict: Verdict
    findings: list[Finding]


@dataclass(frozen=True)
class Doubt:
    """A place where the agent had to guess, with the command that opens Learn Back on it."""

    text: str
    cause: Cause
    command: str


@dataclass(frozen=True)
class Outcome:
    """`tasks` are those of the worst run."""

    runtime: str
    verdict: Verdict
    tasks: list[TaskResult]
    reason: str | None = None
    runs: int = 1
    passes: int = 0
    control: bool = False
    guesses: list[Doubt] = field(default_factory=list)
    version: str | None = None
    model: str | None = None
    tokens: int | None = None
    cost: float | None = None
    block_hash: str = ""
    rules_hash: str = ""
    suite: str = BASIC
    then: str | None = None


@dataclass(frozen=True)
class Result:
    """What audit and report need of a past test."""

    runtime: str
    verdict: str
    time: str
    day: date
    version: str
    block: str
    rules: str
    suite: str
    then: str
    tasks: dict[str, str]


def checks_of(result: Outcome | Result) -> list[str]:
    """The commands that a pass of this test answers for. The last is its own."""
    options = [
        f"{CHECK}{result.runtime}",
        "--suite full" * (result.suite == FULL),
        result.then and f"--then {result.then}",
    ]
    return list(accumulate(filter(None, options), "{} {}".format))


def reason_of(tasks: list[TaskResult]) -> str | None:
    return next((f.message for t in tasks for f in t.findings if t.verdict == "not_checked"), None)


def verdict_of(tasks: list[TaskResult]) -> Verdict:
    verdicts = {task.verdict for task in tasks}
    if "fail" in verdicts:
        return "partial" if "pass" in verdicts else "fail"
    return "pass" if verdicts == {"pass"} else "not_checked"


def guesses_in(answer: str) -> list[Doubt]:
    found = []
    lines = [line for line in answer.splitlines() if re.match(r"\s*(?:[-*]|\d+[.)]) ", line)]
    for line in (lines or [answer])[:10]:
        text = gist.shorten(gist.plain(mask(line)), 300)
        if len(text) > 8:  # not "none"
            signs = (cause for cause, sign in _SIGNS.items() if re.search(sign, text.lower()))
            cause: Cause = next(signs, "adapter")
            found.append(
                Doubt(text, cause, shlex.join(["akm", "learn", "open", text, "--cause", cause]))
            )
    return found


def text_hash(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:12]


def rules_hash(vault: Vault) -> str:
    return text_hash("\n".join(vault.read(path).body for path in RULES))


def past_results(catalog: Catalog) -> list[Result]:
    """Newest first, without controls."""
    entries = [n for n in catalog.notes(type="audit") if fnmatch(n.path, f"{_AUDITS}/*blind-test*")]
    notes = (catalog.vault.read_listed(entry.path) for entry in entries)
    results = [
        Result(
            *(note.get("akmRuntime"), note.get("akmVerdict"), note.get("akmTime"), day),
            *(note.get("akmVersion"), note.get("akmBlockHash"), note.get("akmRulesHash")),
            *(note.get("akmSuite") or BASIC, note.get("akmThen")),
            dict(re.findall(r"(?m)^- ([\w-]+): (pass|fail|not_checked)$", note.body)),
        )
        for note in notes
        if (day := note.get_date("date created")) and not note.get("akmControl")
    ]
    return sorted(results, key=lambda result: result.time, reverse=True)


def write_result(edit: VaultEdit, outcome: Outcome, findings: str) -> str:
    title = f"Blind test of {outcome.runtime}{', without its adapter' * outcome.control}: {outcome.verdict}"
    fields = edit.fields(f"{title}.", "audit", "unverified") | {
        "akmRuntime": outcome.runtime,
        "akmVerdict": outcome.verdict,
        "akmTime": edit.now,
        "akmVersion": outcome.version,
        "akmModel": outcome.model,
        "akmBlockHash": outcome.block_hash,
        "akmRulesHash": outcome.rules_hash,
        "akmSuite": outcome.suite,
        "akmThen": outcome.then,
        "akmControl": "true" if outcome.control else None,
    }
    tasks = "\n".join(f"- {task.name}: {task.verdict}" for task in outcome.tasks)
    guesses = "\n".join(f"- {g.text} ({g.cause})\n  `{g.command}`" for g in outcome.guesses)
    parts = {"Tasks": tasks, "Findings": findings, "Where it had to guess": guesses}
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in parts.items() if text)
    path = edit.new_path(_AUDITS, f"{edit.today} blind-test {outcome.runtime}")
    edit.create(
        path,
        f"{render(fields)}\n# {title}\n\n{outcome.passes} of {outcome.runs} runs passed.\n{body}",
    )
    edit.log(f"Blind test, {outcome.verdict}", Address(path))
    return path
