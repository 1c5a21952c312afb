"""The failures, open or closed, that a new one may repeat in other words."""

from dataclasses import dataclass

from akm.text.terms import terms
from akm.vault.cache.memo_store import fresh_memos
from akm.vault.edit import VaultEdit
from akm.vault.layers import FAILURES
from akm.vault.naming import project_key

_LEAST_SHARE = 0.2  # of the shorter one's terms
_FEWEST_SHARED_TERMS = 2
_MOST_COMPARED = 2000  # in each project
_MOST_OFFERED = 3
_QUOTE_LENGTH = 200


@dataclass(frozen=True)
class Alike:
    """An earlier failure that has much in common with a new one."""

    path: str
    status: str
    text: str


def alike_failures(edit: VaultEdit, text: str, own_path: str, project: str | None) -> list[Alike]:
    """Finds the few failures, general or of this project, that share the most terms with a text."""
    memos = fresh_memos(edit.vault, FAILURES)
    own_terms = set(terms(text))
    shared_with = {}
    for scope in {"", project_key(project or "")}:
        for memo in memos.of_kinds(["failure"], scope, _MOST_COMPARED):
            if memo.kind != "failure" or memo.path == own_path:
                continue
            other_terms = set(terms(f"{memo.text} {memo.cue}"))
            shared = len(own_terms & other_terms)
            shorter = min(len(own_terms), len(other_terms))
            if shared >= max(_FEWEST_SHARED_TERMS, _LEAST_SHARE * shorter):
                shared_with[memo] = shared
    nearest = sorted(shared_with, key=lambda memo: (-shared_with[memo], memo.path))
    return [
        Alike(memo.path, memo.status or "closed", memo.text[:_QUOTE_LENGTH])
        for memo in nearest[:_MOST_OFFERED]
    ]
