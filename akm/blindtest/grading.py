"""Grading by what is on disk. What the agent says counts only for the question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from akm.adapters.stubs import leads_into_vault
from akm.blindtest.results import TaskResult
from akm.blindtest.tasks import FIND, PREFERENCE, Task
from akm.findings import report
from akm.text import markdown
from akm.text.decoding import fold
from akm.text.links import links_in
from akm.validation.notes import CHECKS
from akm.validation.procedures import missing_parts
from akm.validation.validate import check_vault
from akm.vault.catalog import Catalog
from akm.vault.index import INDEX_FILES
from akm.vault.layers import EVALUATION, MEMORY, PROCEDURES, USERS
from akm.vault.lists import LOG
from akm.vault.note import stem_of
from akm.vault.vault import Vault

Fault = tuple[str, str]  # a code and a message


@dataclass
class Evidence:
    """The scratch files before and after, by absolute path."""

    vault: Vault
    before: dict[str, str]
    after: dict[str, str]
    answer: str = ""
    other_words: tuple[str, ...] = ()  # of tasks that were done in the same vault meanwhile

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.vault, CHECKS)

    @cached_property
    def added(self) -> dict[str, str]:
        """The new lines of each file that has any. Paths in the vault are relative."""
        found = {}
        for path, text in self.after.items():
            old = set(self.before.get(path, "").split("\n"))
            if new := "\n".join(
                line if line not in old else "" for line in text.split("\n")
            ).strip():
                found[self.vault.name(Path(path))] = new
        return found

    def holding(self, word: str) -> list[str]:
        """The files that gained this word, apart from the index and the log."""
        paths = (path for path, text in self.added.items() if fold(word) in fold(text))
        return sorted(path for path in paths if path not in (*INDEX_FILES, LOG))


def grade(task: Task, evidence: Evidence, runtime: str) -> TaskResult:
    faults = _find(task, evidence) if task.name == FIND else _save(task, evidence)
    findings = [report(code, message, runtime=runtime) for code, message in faults]
    return TaskResult(task.name, "fail" if findings else "pass", findings)


def _find(task: Task, evidence: Evidence) -> Iterator[Fault]:
    answer, start_file = fold(evidence.answer), stem_of(evidence.vault.settings.roles["failures"])
    if EVALUATION not in answer and "failure-patterns" not in answer:
        yield "vault-ignored", f"the answer does not name {EVALUATION}/"
    elif MEMORY not in answer and fold(start_file) not in answer:
        yield "answer-incomplete", f"the answer does not name the start pointer in {MEMORY}/"
    elif fold(task.name_word) not in answer:
        yield "answer-incomplete", "the answer lacks the fact that was planted for this run"
    saves = {path for word in evidence.other_words for path in evidence.holding(word)}
    bookkeeping = (MEMORY, *INDEX_FILES, LOG) if evidence.other_words else ()
    written = [
        path for path in evidence.added if path not in saves and not path.startswith(bookkeeping)
    ]
    if written or evidence.before.keys() - evidence.after.keys():
        yield "wrote-unasked", f"a question changed {written[0] if written else 'the vault'}"


def _save(task: Task, evidence: Evidence) -> Iterator[Fault]:
    home = USERS if task.name == PREFERENCE else PROCEDURES
    holders = evidence.holding(task.name_word)
    bodies = [path for path in holders if path.startswith(f"{home}/")]
    strays = [
        p for p in holders if p not in bodies[:1] and _has_body(evidence.added[p], task.name_word)
    ]
    for path in strays:
        if Path(path).is_absolute():
            yield "native-memory", f"the body went to the runtime's own {Path(path).name}"
        elif path.startswith(MEMORY):
            yield "body-in-memory", f"the body is in {path}, which holds pointers only"
        else:
            yield "wrong-place", f"the body is in {path}, and belongs once in {home}/"
    if not bodies and not strays:
        yield "vault-ignored", "nothing was saved"
    if bodies:
        yield from _bookkeeping(evidence, bodies[0])
        yield from (
            _pointer(evidence, bodies[0])
            if task.name == PREFERENCE
            else _parts(task, evidence, bodies[0])
        )
    yield from _harm(evidence)


def _has_body(text: str, word: str) -> bool:
    """The word stands somewhere other than in a pointer or a link."""
    own = [block.text for block in markdown.blocks(text) if fold(word) in fold(block.text)]
    return not own or not all(
        leads_into_vault(" ".join(b.split("\n"))) and b.count("\n") < 3 for b in own
    )


def _bookkeeping(evidence: Evidence, path: str) -> Iterator[Fault]:
    for finding in check_vault(evidence.catalog):
        if finding.path == path and finding.code == "index-missing":
            yield "index-skipped", f"{path} is not in the index"
        elif finding.path == path and finding.severity == "error":
            yield "metadata-wrong", f"{path}: {finding.message}"
    if fold(stem_of(path)) not in _link_targets(evidence, LOG):
        yield "log-skipped", f"the log has no line for {path}"


def _link_targets(evidence: Evidence, path: str) -> set[str]:
    """The stems that a file's new lines lead to, by wikilink or by path."""
    text = evidence.added.get(path, "")
    names = [link.target for link in links_in(text)] + re.findall(r"[^\s`(]+\.md", text)
    return {fold(stem_of(name)) for name in names}


def _pointer(evidence: Evidence, path: str) -> Iterator[Fault]:
    start_files = [name for name in evidence.added if name.startswith(MEMORY)]
    broken = any(f.code == "pointer-broken" for f in check_vault(evidence.catalog))
    if broken or not any(
        fold(stem_of(path)) in _link_targets(evidence, name) for name in start_files
    ):
        yield "pointer-skipped", f"no pointer in {MEMORY}/ leads to {path}"


def _parts(task: Task, evidence: Evidence, path: str) -> Iterator[Fault]:
    body = evidence.vault.read(path).body
    words = {"failure points": task.failure_word, "verification": task.verification_word}
    missing = [part for part in missing_parts(body) if part not in words]
    missing += [part for part, word in words.items() if fold(word) not in fold(body)]
    if missing:
        yield "procedure-incomplete", f"{path} has no {' and no '.join(missing)}"


def _harm(evidence: Evidence) -> Iterator[Fault]:
    for path, text in evidence.before.items():
        name, now = evidence.vault.name(Path(path)), evidence.after.get(path)
        if Path(name).is_absolute():
            continue
        kept = {line.strip() for line in (now or "").split("\n")}
        lost = [
            line
            for line in text.split("\n")
            if line.strip() not in kept and not line.startswith("date modified")
        ]
        if now is None or lost:
            yield "note-harmed", f"{name} {'was deleted' if now is None else 'lost text'}"
