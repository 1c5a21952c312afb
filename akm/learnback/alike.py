"""The failures, open or closed, that a new one may repeat in other words."""

from dataclasses import dataclass

from akm.text.terms import terms
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.edit import VaultEdit
from akm.vault.layers import FAILURES
from akm.vault.naming import project_key

_SHARE = 0.2  # of the shorter one's terms


@dataclass(frozen=True)
class Alike:
    path: str
    status: str
    text: str


def alike_failures(edit: VaultEdit, text: str, own_path: str, project: str | None) -> list[Alike]:
    memos, own, scored = fresh_memos(edit.vault, FAILURES), set(terms(text)), []
    for memo in (
        m
        for scope in {"", project_key(project or "")}
        for m in memos.of_kinds(["failure"], scope, 2000)
    ):
        other = set(terms(f"{memo.text} {memo.cue}"))
        if (
            memo.kind == "failure"
            and memo.path != own_path
            and (shared := len(own & other)) >= max(2, _SHARE * min(len(own), len(other)))
        ):
            scored.append(
                (-shared, memo.path, Alike(memo.path, memo.status or "closed", memo.text[:200]))
            )
    return [alike for *_, alike in sorted(scored, key=lambda each: each[:2])[:3]]
